// Package jev asks TypeSafe's Jev model for bounded judgments, directly or
// through Cloudflare. It keeps nothing: no key, no question and no answer.
package jev

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"lookout/backend/settings"
)

// Backend is one way to reach Jev.
type Backend struct {
	ID      string `json:"id" enum:"typesafe,cloudflare"`
	Title   string `json:"title"`
	Host    string `json:"host" doc:"The only host that requests go to."`
	Model   string `json:"model" doc:"The model asked for unless the settings name another."`
	KeyName string `json:"key_name" doc:"The variable in the profile's .env that holds the key."`
}

// The backends' ids.
const (
	TypeSafe   = "typesafe"
	Cloudflare = "cloudflare"
)

// Backends lists every way to reach Jev.
var Backends = []Backend{
	{ID: TypeSafe, Title: "TypeSafe", Host: "api.typesafe.ai", Model: "jev-latest", KeyName: "TYPESAFE_API_KEY"},
	{ID: Cloudflare, Title: "Cloudflare", Host: "api.cloudflare.com", Model: "typesafe/jev", KeyName: "CLOUDFLARE_JEV_API_TOKEN"},
}

// BackendOf returns the backend that the settings choose, with the model they
// name. It reports false while Jev is off.
func BackendOf(s settings.Jev) (Backend, bool) {
	for _, b := range Backends {
		if b.ID == s.Backend {
			if s.Model != "" {
				b.Model = s.Model
			}
			return b, true
		}
	}
	return Backend{}, false
}

const (
	maxKeyLen  = 8192
	maxTimeout = 120 // seconds
)

// Form is what an id must look like. The window checks it as the user types.
type Form struct {
	Pattern string `json:"pattern" doc:"A regular expression that Go and JavaScript read alike."`
	MaxLen  int    `json:"max_len"`
	Rule    string `json:"rule" doc:"The same in words."`
}

// The forms of the ids in the settings.
var (
	BackendID = Form{`^(typesafe|cloudflare)$`, 10, "the backend is typesafe or cloudflare"}
	AccountID = Form{`^[0-9a-fA-F]{32}$`, 32, "a Cloudflare account id is 32 hexadecimal digits"}
	GatewayID = Form{`^([a-z0-9_]+(-[a-z0-9_]+)*)?$`, 64, "a gateway id is up to 64 of a-z, 0-9 and _, with single hyphens between them"}
	modelID   = Form{`^[A-Za-z0-9._/@-]+$`, 128, "a model name is up to 128 letters, digits and . _ / @ -"}
)

// Check never quotes the id, which may be a key in the wrong field.
func (f Form) Check(id string) error {
	if len(id) > f.MaxLen || !regexp.MustCompile(f.Pattern).MatchString(id) {
		return errors.New(f.Rule)
	}
	return nil
}

func checkKey(key string) error {
	if key == "" || len(key) > maxKeyLen || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("a key is up to 8,192 visible ASCII characters, without spaces")
	}
	return nil
}

// CheckSettings returns why no request can be made with these settings, or nil.
func CheckSettings(s settings.Jev) *Failure {
	if s.Backend == "" {
		return notConfigured.failure()
	}
	if err := checkConnection(s); err != nil {
		return invalidSettings.because(err)
	}
	return nil
}

func checkConnection(s settings.Jev) error {
	backend, ok := BackendOf(s)
	switch t := s.ReviewThreshold; {
	case !ok:
		return errors.New(BackendID.Rule)
	case !(s.Timeout >= 1 && s.Timeout <= maxTimeout):
		return errors.New("jev.timeout is from 1 to 120 seconds")
	case t != 0 && !(t > 0.5 && t < 1):
		return errors.New("jev.review_threshold is above 0.5 and below 1, or 0 for no review")
	case backend.ID == Cloudflare:
		return cmp.Or(modelID.Check(backend.Model), AccountID.Check(s.AccountID), GatewayID.Check(s.GatewayID))
	}
	return modelID.Check(backend.Model)
}
