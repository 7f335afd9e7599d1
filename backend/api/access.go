package api

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// codeLifetime is how long the code in a printed link can be redeemed.
const codeLifetime = 10 * time.Minute

// loopbackOnly refuses a foreign Host, as a page sends after DNS rebinding.
func loopbackOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !isLoopback(req.Host) {
			refuse(w, http.StatusForbidden, "Lookout answers only at 127.0.0.1 or localhost")
			return
		}
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, req)
	})
}

func isLoopback(host string) bool {
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, (&url.URL{Host: host}).Hostname())
}

// matchesAny reports whether a path fits one of some patterns, in which a star stands for one segment.
func matchesAny(patterns []string, urlPath string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, urlPath) // the patterns are our own
		return matched
	})
}

// sameOrigin refuses requests that another site's page makes.
func sameOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if origin := req.Header.Get("Origin"); origin != "" && origin != "http://"+req.Host {
			refuse(w, http.StatusForbidden, "Lookout answers only its own page")
			return
		}
		next.ServeHTTP(w, req)
	})
}

func withToken(token string, next http.Handler) http.Handler {
	return sameOrigin(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if subtle.ConstantTimeCompare([]byte(tokenOf(req)), []byte(token)) != 1 {
			refuse(w, http.StatusUnauthorized, "the token is missing or old; run `lookout` for a new link")
			return
		}
		next.ServeHTTP(w, req)
	}))
}

// tokenOf also looks among the subprotocols, as a browser's WebSocket can set no header.
func tokenOf(req *http.Request) string {
	for protocol := range strings.SplitSeq(req.Header.Get("Sec-WebSocket-Protocol"), ",") {
		if token, ok := strings.CutPrefix(strings.TrimSpace(protocol), "token."); ok {
			return token
		}
	}
	return strings.TrimPrefix(req.Header.Get("Authorization"), "Bearer ")
}

func refuse(w http.ResponseWriter, status int, why string) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(huma.NewError(status, why))
}

// codes holds the one-time codes that let a browser fetch the token, which
// keeps the token itself out of terminals and browser history.
type codes struct {
	mu      sync.Mutex
	expires map[string]time.Time
}

func (c *codes) issue() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.expires == nil {
		c.expires = map[string]time.Time{}
	}
	maps.DeleteFunc(c.expires, func(_ string, at time.Time) bool { return time.Now().After(at) })
	code := rand.Text()
	c.expires[code] = time.Now().Add(codeLifetime)
	return code
}

func (c *codes) redeem(code string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.expires[code]
	delete(c.expires, code)
	return time.Now().Before(at)
}
