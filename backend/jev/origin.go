//go:build !e2e

package jev

func origin(b Backend) (string, error) { return "https://" + b.Host, nil }
