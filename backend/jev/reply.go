package jev

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Answer is Jev's answer to one question. What the provider left out is nil:
// no probability is ever made up.
type Answer struct {
	Type          Kind               `json:"type"`
	Noul          *float64           `json:"noul,omitempty"`
	Choice        string             `json:"choice,omitempty"`
	Score         *float64           `json:"score,omitempty"`
	Confidence    *float64           `json:"confidence,omitempty"`
	Probabilities map[string]float64 `json:"probabilities,omitempty"`
	Legend        map[string]any     `json:"legend,omitempty"`
}

// Usage is what the provider counted for a request.
type Usage struct {
	InputTokens  uint32 `json:"input_tokens"`
	OutputTokens uint32 `json:"output_tokens"`
}

// Cloudflare documents a bare reply and sends it inside two envelopes.
const maxEnvelopes = 2

func readReply(backend string, body []byte, asked []question, key string) (Result, *Failure) {
	reply, err := parseObject(body)
	if err != nil {
		return Result{}, invalidReply.because(err)
	}
	for opened := 0; ; opened++ {
		if failure := envelopeFailure(backend, reply); failure != nil {
			return Result{}, failure
		}
		inner := reply.Get("result")
		if backend != Cloudflare || opened == maxEnvelopes || !inner.IsObject() {
			break
		}
		reply = inner
	}
	result, err := readResult(reply, asked)
	if err == nil && quotes(result, key) {
		err = errors.New("it quotes the key")
	}
	if err != nil {
		return Result{}, invalidReply.because(err)
	}
	return result, nil
}

func envelopeFailure(backend string, layer gjson.Result) *Failure {
	if success := layer.Get("success"); success.Exists() && success.Type != gjson.True || hasContent(layer.Get("errors")) {
		return readRefusal(backend, http.StatusOK, layer).failure()
	}
	if state := layer.Get("state"); backend == Cloudflare && state.Exists() && state.Str != "Completed" {
		return unfinished.failure()
	}
	return nil
}

// quotes looks for the key in the only text of a result that the provider
// chooses. A few characters can be there by chance, and are no secret.
func quotes(r Result, key string) bool {
	const shortestSecret = 12
	text := r.Model
	for _, a := range r.Answers {
		text += fmt.Sprint(a.Legend)
	}
	return len(key) >= shortestSecret && strings.Contains(text, key)
}

func readResult(reply gjson.Result, asked []question) (Result, error) {
	result := Result{Model: reply.Get("model").Str, Answers: map[string]Answer{}}
	answers := reply.Get("answers").Map()
	if len(answers) != len(asked) {
		return Result{}, fmt.Errorf("it holds %d answers for %d questions", len(answers), len(asked))
	}
	if modelID.Check(result.Model) != nil {
		return Result{}, errors.New("it names no model")
	}
	if usage := reply.Get("usage"); !absent(usage) && json.Unmarshal([]byte(usage.Raw), &result.Usage) != nil {
		return Result{}, errors.New("its usage is not a count of tokens")
	}
	for i, q := range asked {
		answer, err := q.read(answers[q.name])
		if err != nil {
			return Result{}, fmt.Errorf("answer %d %w", i+1, err)
		}
		result.Answers[q.name] = answer
	}
	return result, nil
}

// read takes the members that belong to the question's kind, and no others.
func (q question) read(given gjson.Result) (Answer, error) {
	a := Answer{Type: Kind(given.Get("type").Str)}
	if a.Type != q.kind {
		return a, errors.New("is missing or of the wrong type")
	}
	confidence := given.Get("confidence")
	switch q.kind {
	case Noul:
		if a.Noul = within(given.Get("noul"), 1); a.Noul == nil || !absent(confidence) {
			return a, errors.New("is not one probability from 0 to 1")
		}
		return a, nil
	case Choice:
		a.Choice = given.Get("choice").Str
		if !slices.ContainsFunc(q.options, func(o option) bool { return o.key == a.Choice }) {
			return a, errors.New("chooses a label that was not offered")
		}
	case Score:
		if a.Score = within(given.Get("score"), float64(len(q.options)-1)); a.Score == nil {
			return a, errors.New("has no score within the levels")
		}
		if legend := given.Get("legend"); !absent(legend) {
			if !q.covers(legend.Map()) {
				return a, errors.New("has a legend for other levels")
			}
			a.Legend, _ = legend.Value().(map[string]any)
		}
	}
	if a.Confidence = within(confidence, 1); a.Confidence == nil && !absent(confidence) {
		return a, errors.New("has a confidence outside 0 to 1")
	}
	var err error
	if probabilities := given.Get("probabilities"); !absent(probabilities) {
		a.Probabilities, err = q.distribution(probabilities.Map())
	}
	return a, err
}

// within returns a number from 0 to most, and nil for anything else.
func within(value gjson.Result, most float64) *float64 {
	if value.Type != gjson.Number || value.Num < 0 || value.Num > most {
		return nil
	}
	return new(value.Num)
}

// covers reports whether members has exactly one entry for each option.
func (q question) covers(members map[string]gjson.Result) bool {
	return len(members) == len(q.options) &&
		!slices.ContainsFunc(q.options, func(o option) bool { return !members[o.key].Exists() })
}

func (q question) distribution(members map[string]gjson.Result) (map[string]float64, error) {
	if !q.covers(members) {
		return nil, errors.New("has probabilities for other options")
	}
	probabilities, sum := map[string]float64{}, 0.0
	for key, value := range members {
		p := within(value, 1)
		if p == nil {
			return nil, errors.New("has a probability outside 0 to 1")
		}
		probabilities[key] = *p
		sum += *p
	}
	// The provider rounds each probability to two decimals.
	if slack := 0.005*float64(len(members)) + 1e-9; math.Abs(sum-1) > slack {
		return nil, errors.New("has probabilities that do not add up to 1")
	}
	return probabilities, nil
}
