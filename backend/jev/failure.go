package jev

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Failure says why there is no answer. All its words are Lookout's: a
// provider's text can quote the request or the key, so it is only ever matched.
type Failure struct {
	Code         string `json:"error" enum:"not_configured,missing_credential,evaluation_failed,command_failed"`
	Message      string `json:"message" doc:"The cause."`
	Hint         string `json:"hint" doc:"The next step."`
	Category     string `json:"category,omitempty"`
	StatusCode   int    `json:"status_code,omitempty"`
	ProviderCode int    `json:"provider_code,omitempty" doc:"Cloudflare's error code."`
	Retryable    bool   `json:"retryable" doc:"Whether the same request may succeed later. Lookout never retries."`
	RetryAfter   int    `json:"retry_after_s,omitempty" doc:"How many seconds the provider asks for before the next request."`
}

// CommandFailure is a failure around a request, such as an unreadable file.
func CommandFailure(message, hint string) *Failure {
	return &Failure{Code: "command_failed", Message: message, Hint: hint}
}

// cause is a declared kind of failure.
type cause struct {
	code, category string
	message, hint  string
	retryable      bool
}

func (c cause) failure() *Failure {
	return &Failure{
		Code: cmp.Or(c.code, "evaluation_failed"), Category: c.category,
		Message: c.message + ".", Hint: c.hint, Retryable: c.retryable,
	}
}

// because adds a detail, which must be in this package's own words.
func (c cause) because(detail error) *Failure {
	c.message += ": " + detail.Error()
	return c.failure()
}

const (
	setUpHint   = "Run `hermes jev setup` in a terminal, or open Jev in Lookout's window."
	shortenHint = "Keep the state and the longest question under about 32,000 tokens: send only what the judgment needs."
	laterHint   = "Try again later, or decide without Jev."
)

var (
	notConfigured   = cause{code: "not_configured", message: "Jev is not set up for this profile", hint: setUpHint}
	missingKey      = cause{code: "missing_credential", message: "This profile has no key for Jev", hint: setUpHint}
	malformedKey    = cause{category: "invalid_token", message: "The key cannot be sent", hint: "Copy the key again, and enter it in Jev's set-up."}
	invalidSettings = cause{category: "invalid_config", message: "Jev's settings are not valid", hint: "Correct that value; nothing is sent until then."}
	invalidRequest  = cause{category: "invalid_request", message: "The request is not valid", hint: "Correct it; `hermes jev guide` has examples. Nothing was sent."}
	requestTooLarge = cause{category: "request_too_large", message: "The request is larger than 1 MiB, so the state is too long", hint: shortenHint}

	timedOut    = cause{category: "timeout", retryable: true, message: "Jev did not answer in time", hint: "The request may still be billed. Try again, or raise jev.timeout."}
	cancelled   = cause{category: "cancelled", message: "The request was cancelled", hint: "It may still be billed."}
	untrusted   = cause{category: "network", message: "The provider's certificate could not be verified", hint: "Check this machine's clock, and whether something intercepts TLS."}
	unreachable = cause{category: "network", retryable: true, message: "The connection to the provider failed", hint: "Check the network. Proxy variables are ignored, so the host must be reachable directly."}

	replyTooLarge = cause{category: "response_too_large", message: "The reply is larger than 2 MiB", hint: "Ask fewer questions at once."}
	invalidReply  = cause{category: "invalid_response", message: "The reply cannot be trusted", hint: "Do not act on it. If this persists, run `hermes jev test`."}
	unfinished    = cause{category: "provider", message: "Cloudflare did not complete the request", hint: "Look at the gateway in Cloudflare's dashboard, or decide without Jev."}
)

func transportFailure(ctx context.Context, err error) *Failure {
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return timedOut.failure()
	case ctx.Err() != nil:
		return cancelled.failure()
	case errors.As(err, &certificate):
		return untrusted.failure()
	}
	return unreachable.failure()
}

// refusal is what can be read from a provider's error.
type refusal struct {
	backend string
	status  int
	codes   []int  // Cloudflare's
	text    string // lower case; for matching only
}

// readRefusal takes TypeSafe's three shapes of detail and Cloudflare's list of errors.
func readRefusal(backend string, status int, body gjson.Result) refusal {
	r := refusal{backend: backend, status: status}
	// A 422's "input" echoes the request, whose words must not choose the cause.
	for _, path := range []string{"detail.error_type", "detail.message", "detail.#.msg", "errors.#.message"} {
		r.text += body.Get(path).String() + "\n"
	}
	r.text = strings.ToLower(r.text + body.Get("detail").Str)
	for _, code := range body.Get("errors.#.code").Array() {
		if n, err := strconv.Atoi(code.String()); err == nil && n > 0 && n < 1e6 {
			r.codes = append(r.codes, n)
		}
	}
	return r
}

func (r refusal) has(code int) bool     { return slices.Contains(r.codes, code) }
func (r refusal) is(status ...int) bool { return slices.Contains(status, r.status) }
func (r refusal) says(words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(r.text, w) })
}

// refusals explains a provider's errors. The first match wins.
var refusals = []struct {
	matches func(refusal) bool
	cause
}{
	{func(r refusal) bool { return r.has(2049) }, cause{
		message: "Cloudflare's Unified Billing needs an authenticated gateway (code 2049)",
		hint:    "Turn on authentication for that AI Gateway, or name one that has it. A new token will not help.",
	}},
	{func(r refusal) bool { return r.has(7003) }, cause{
		message: "Cloudflare does not know this model or account (code 7003)",
		hint:    "Check the account id and the model; the default model is typesafe/jev.",
	}},
	{func(r refusal) bool { return r.is(413) || r.says("max_tokens_exceeded") }, cause{
		message: "The state is too long for Jev", hint: shortenHint,
	}},
	{func(r refusal) bool { return r.backend == Cloudflare && (r.is(401, 403) || r.has(10000)) }, cause{
		message: "Cloudflare did not accept the key",
		hint:    "Use an API token of this account with the Workers AI Read permission, and enter it in Jev's set-up.",
	}},
	{func(r refusal) bool { return r.is(401, 403) }, cause{
		message: "TypeSafe did not accept the key",
		hint:    "Check that the key is whole and not revoked, and enter it in Jev's set-up.",
	}},
	{func(r refusal) bool { return r.is(402) }, cause{
		message: "The account cannot pay for the request", hint: "Add credit with the provider.",
	}},
	{func(r refusal) bool { return r.is(429) }, cause{
		message: "The provider's rate limit was reached", retryable: true,
		hint: "Wait before asking again, and put questions about one state into one request.",
	}},
	{func(r refusal) bool { return r.is(529) }, cause{message: "Jev is overloaded", hint: laterHint, retryable: true}},
	{func(r refusal) bool { return r.status >= 500 }, cause{message: "The provider failed", hint: laterHint, retryable: true}},
	{func(r refusal) bool { return r.says("api_usage_error") && r.says("model") }, cause{
		message: "TypeSafe does not know this model", hint: "Clear jev.model to use the default, jev-latest.",
	}},
	{func(r refusal) bool { return r.is(400) && r.says("levels", "choices", "options") }, cause{
		message: "A question has more levels or choices than Jev takes", hint: "Give it fewer criteria.",
	}},
	{func(r refusal) bool { return r.is(400, 422) }, cause{
		message: "The provider rejected the request as invalid",
		hint:    "Check jev.model, and compare the questions with those in `hermes jev guide`.",
	}},
	{func(r refusal) bool { return r.is(404) }, cause{
		message: "The provider has no such endpoint", hint: "Check the model and the ids in `hermes jev status`, or update Lookout.",
	}},
	{func(r refusal) bool { return r.status/100 == 3 }, cause{
		message: "The provider answered with a redirect, which Lookout never follows with a key",
		hint:    "Check for a captive portal or a filter on this network.",
	}},
}

func (r refusal) failure() *Failure {
	found := cause{message: "The provider refused the request", hint: "Check the account with the provider, or decide without Jev."}
	for _, known := range refusals {
		if known.matches(r) {
			found = known.cause
			break
		}
	}
	f := found.failure()
	f.Category = "provider"
	if r.status != http.StatusOK {
		f.Category, f.StatusCode = "HTTP", r.status
	}
	if r.has(2049) {
		f.ProviderCode = 2049
	} else if len(r.codes) > 0 {
		f.ProviderCode = r.codes[0]
	}
	return f
}

// waitFor adds the wait of a Retry-After header that counts seconds.
func (f *Failure) waitFor(header string) *Failure {
	if seconds, err := strconv.Atoi(header); err == nil && f.Retryable && seconds > 0 && seconds <= 24*60*60 {
		f.RetryAfter = seconds
		f.Hint += fmt.Sprintf(" The provider asks for %d s.", seconds)
	}
	return f
}
