package jev

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"lookout/backend/settings"
)

const (
	maxReplyBytes = 2 << 20
	maxErrorBytes = 64 << 10
)

// Result is what jev_evaluate returns: answers, or a [Failure], never both.
type Result struct {
	OK bool `json:"ok"`
	*Failure
	Model     string            `json:"model,omitempty"`
	Answers   map[string]Answer `json:"answers,omitempty"`
	Usage     *Usage            `json:"usage,omitempty"`
	Backend   string            `json:"backend,omitempty"`
	LatencyMS float64           `json:"latency_ms,omitempty"`
	Review    *Review           `json:"review,omitempty"`
	Standing

	request request // without its state
}

// Standing tells the reader of a result that it permits nothing.
type Standing struct {
	AdvisoryOnly        bool `json:"advisory_only"`
	ExecutionAuthorized bool `json:"execution_authorized"`
}

var advisory = Standing{AdvisoryOnly: true}

// Failed is the result of a request that got no answer.
func Failed(f *Failure) Result { return Result{Failure: f, Standing: advisory} }

// Evaluate puts the arguments of jev_evaluate to Jev in at most one HTTP
// request, which is made only if settings, key and arguments are all valid.
func Evaluate(ctx context.Context, s settings.Jev, key string, args []byte) Result {
	req, failure := admit(s, key, args)
	if failure != nil {
		return Failed(failure)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(s.Timeout*float64(time.Second)))
	defer cancel()

	started := time.Now()
	body, failure := send(ctx, s, key, req)
	if failure != nil {
		return Failed(failure)
	}
	latency := time.Since(started)
	result, failure := readReply(s.Backend, body, req.asked, key)
	if failure != nil {
		return Failed(failure)
	}
	result.OK, result.Standing, result.Backend = true, advisory, s.Backend
	result.LatencyMS = float64(latency.Microseconds()) / 1000
	result.Review = review(req.asked, result.Answers, s.ReviewThreshold)
	result.request = request{preset: req.preset, asked: req.asked}
	return result
}

// ready returns why no request can be made with these settings and this key, or nil.
func ready(s settings.Jev, key string) *Failure {
	if failure := CheckSettings(s); failure != nil {
		return failure
	}
	if key == "" {
		return missingKey.failure()
	}
	if err := checkKey(key); err != nil {
		return malformedKey.because(err)
	}
	return nil
}

func admit(s settings.Jev, key string, args []byte) (request, *Failure) {
	if failure := ready(s, key); failure != nil {
		return request{}, failure
	}
	if len(args) > MaxRequestBytes {
		return request{}, requestTooLarge.failure()
	}
	req, err := parseRequest(args)
	if err != nil {
		return request{}, invalidRequest.because(err)
	}
	return req, nil
}

// client takes no proxy from the environment and follows no redirect, so a key
// reaches one host. It reuses no connection, as net/http would resend on a stale one.
var client = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, MaxResponseHeaderBytes: maxErrorBytes},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func send(ctx context.Context, s settings.Jev, key string, req request) ([]byte, *Failure) {
	post, err := newPost(ctx, s, key, req)
	if err != nil {
		return nil, unreachable.failure()
	}
	reply, err := client.Do(post)
	if err != nil {
		return nil, transportFailure(ctx, err)
	}
	defer reply.Body.Close()

	if reply.StatusCode != http.StatusOK {
		// The status is enough to go on if the body breaks off.
		body, _ := io.ReadAll(io.LimitReader(reply.Body, maxErrorBytes))
		refused := readRefusal(s.Backend, reply.StatusCode, gjson.ParseBytes(body))
		return nil, refused.failure().waitFor(reply.Header.Get("Retry-After"))
	}
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, transportFailure(ctx, err)
	case len(body) > maxReplyBytes:
		return nil, replyTooLarge.failure()
	}
	return body, nil
}

type wireInput struct {
	State     json.RawMessage `json:"state"`
	Model     string          `json:"model,omitempty"`
	Questions json.RawMessage `json:"questions"`
}

type cloudflareRun struct {
	Model string    `json:"model"`
	Input wireInput `json:"input"`
}

func newPost(ctx context.Context, s settings.Jev, key string, req request) (*http.Request, error) {
	backend, _ := BackendOf(s)
	header := http.Header{}
	header.Set("Authorization", "Bearer "+key)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json")
	header.Set("User-Agent", "lookout")

	path := "/v1/systemone"
	var payload any = wireInput{State: req.state, Model: backend.Model, Questions: req.questions}
	if backend.ID == Cloudflare {
		path = "/client/v4/accounts/" + s.AccountID + "/ai/run"
		payload = cloudflareRun{Model: backend.Model, Input: wireInput{State: req.state, Questions: req.questions}}
		header.Set("cf-aig-collect-log", "false")
		header.Set("cf-aig-skip-cache", "true")
		header.Set("cf-aig-max-attempts", "1")
		if s.GatewayID != "" {
			header.Set("cf-aig-gateway-id", s.GatewayID)
		}
	}

	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(payload); err != nil {
		return nil, err
	}
	root, err := origin(backend)
	if err != nil {
		return nil, err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, root+path, bytes.NewReader(bytes.TrimSpace(body.Bytes())))
	if err != nil {
		return nil, err
	}
	post.Header = header
	return post, nil
}
