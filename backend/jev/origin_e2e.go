//go:build e2e

package jev

import (
	"errors"
	"net/url"
	"os"
)

// origin sends a test build to a loopback server, and nowhere without one.
func origin(Backend) (string, error) {
	root, err := url.Parse(os.Getenv("LOOKOUT_E2E_JEV_URL"))
	if err != nil || root.Hostname() != "127.0.0.1" {
		return "", errors.New("a test build needs LOOKOUT_E2E_JEV_URL to name a server on 127.0.0.1")
	}
	return root.String(), nil
}
