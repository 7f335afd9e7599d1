// Package e2e tests Lookout as it is used: the built program, with real Hermes.
// The tests need the build tag e2e and the variables that `make test` sets.
package e2e
