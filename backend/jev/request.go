package jev

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxRequestBytes bounds a request, and so a file that holds one.
const MaxRequestBytes = 1 << 20

const (
	maxQuestions = 128
	maxOptions   = 255
	maxLevels    = 10
)

// Kind is the type of a question and of its answer.
type Kind string

// The kinds of question.
const (
	Noul   Kind = "noul"   // the probability of yes
	Choice Kind = "choice" // one of several labels
	Score  Kind = "score"  // a place on ordered levels
)

// request is a validated question set. State and questions go out as the
// caller wrote them, since their order is part of what the model reads.
type request struct {
	preset    string
	state     json.RawMessage
	questions json.RawMessage
	asked     []question
}

type question struct {
	name    string
	kind    Kind
	options []option // a choice's labels or a score's levels
}

type option struct {
	key   string // how the reply refers to it
	label string // how a person does
}

// parseRequest reads the arguments of jev_evaluate. Its errors point at a
// question by position, because they must not quote the request.
func parseRequest(args []byte) (request, error) {
	object, err := parseObject(args)
	if err != nil {
		return request{}, err
	}
	state, preset, questions := object.Get("state"), object.Get("preset"), object.Get("questions")
	if !hasContent(state) {
		return request{}, errors.New("state must be text, an object or a list, and not empty")
	}
	if leftOut(preset) == leftOut(questions) {
		return request{}, errors.New("give exactly one of preset and questions")
	}
	if !leftOut(preset) {
		found, ok := presetNamed(preset.Str)
		if !ok {
			return request{}, errors.New("preset must be one of " + strings.Join(presetNames(), ", "))
		}
		questions = gjson.Parse(found.Questions)
	}
	asked, err := parseQuestions(questions)
	return request{preset: preset.Str, state: []byte(state.Raw), questions: []byte(questions.Raw), asked: asked}, err
}

// hasContent reports whether a value is text, an object or a list with something in it.
func hasContent(value gjson.Result) bool {
	if value.Type == gjson.JSON {
		for range value.ForEach {
			return true
		}
	}
	return value.Type == gjson.String && strings.TrimSpace(value.Str) != ""
}

// leftOut also accepts "" and {}, which models send for an argument they do not use.
func leftOut(value gjson.Result) bool {
	return absent(value) || (value.Type == gjson.String || value.Type == gjson.JSON) && !hasContent(value)
}

func parseQuestions(questions gjson.Result) ([]question, error) {
	if !questions.IsObject() {
		return nil, errors.New("questions must be an object that maps names to questions")
	}
	var asked []question
	for name, body := range questions.ForEach {
		if len(asked) == maxQuestions {
			return nil, fmt.Errorf("one request holds at most %d questions", maxQuestions)
		}
		q, err := parseQuestion(name.Str, body)
		if err != nil {
			return nil, fmt.Errorf("question %d: %w", len(asked)+1, err)
		}
		asked = append(asked, q)
	}
	return asked, nil
}

var criteriaReaders = map[Kind]func(criteria gjson.Result) ([]option, error){
	Noul:   noulCriteria,
	Choice: choiceCriteria,
	Score:  scoreCriteria,
}

func parseQuestion(name string, body gjson.Result) (question, error) {
	kind := Kind(body.Get("type").Str)
	readCriteria := criteriaReaders[kind]
	switch {
	case strings.TrimSpace(name) == "":
		return question{}, errors.New("its name is blank")
	case !body.IsObject() || readCriteria == nil:
		return question{}, errors.New("it must be an object whose type is noul, choice or score")
	case !hasContent(body.Get("instructions")):
		return question{}, errors.New("its instructions are missing or blank")
	}
	for key := range body.ForEach {
		if key.Str != "type" && key.Str != "instructions" && key.Str != "criteria" {
			return question{}, errors.New("it may hold only type, instructions and criteria")
		}
	}
	options, err := readCriteria(body.Get("criteria"))
	return question{name: name, kind: kind, options: options}, err
}

func noulCriteria(criteria gjson.Result) ([]option, error) { //nolint:unparam // it shares the other types' signature
	if absent(criteria) {
		return nil, nil
	}
	valid := criteria.IsObject()
	for key, description := range criteria.ForEach {
		valid = valid && (key.Str == "true" || key.Str == "false") && (absent(description) || hasContent(description))
	}
	if !valid {
		return nil, errors.New(`a noul's criteria are an object that describes "true" and "false"`)
	}
	return nil, nil
}

func choiceCriteria(criteria gjson.Result) ([]option, error) {
	var options []option
	valid := criteria.IsObject()
	for label, description := range criteria.ForEach {
		valid = valid && hasContent(label) && (absent(description) || hasContent(description))
		options = append(options, option{key: label.Str, label: label.Str})
	}
	if !valid || len(options) < 2 || len(options) > maxOptions {
		return nil, fmt.Errorf("a choice's criteria are an object of 2 to %d labels, each with a description or null", maxOptions)
	}
	return options, nil
}

func scoreCriteria(criteria gjson.Result) ([]option, error) {
	var options []option
	valid := criteria.IsArray()
	for level, description := range criteria.Array() {
		valid = valid && hasContent(description)
		options = append(options, option{key: strconv.Itoa(level), label: description.String()})
	}
	if !valid || len(options) < 2 || len(options) > maxLevels {
		return nil, fmt.Errorf("a score's criteria are a list of 2 to %d descriptions, lowest level first", maxLevels)
	}
	return options, nil
}
