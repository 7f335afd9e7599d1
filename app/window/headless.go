//go:build !desktop && !dev && !bindings

package window

import "context"

// Built reports whether this program has a window in it.
const Built = false

// Available reports whether a window can be opened.
func Available() bool { return false }

// Open returns [ErrUnavailable].
func Open(context.Context, Options) error { return ErrUnavailable }
