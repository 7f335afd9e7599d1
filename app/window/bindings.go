//go:build bindings && !desktop && !dev

package window

import "context"

// `wails build` runs the program once under this tag, to find methods that the
// page may call. There are none, and that run must not start a core.

// Built reports whether this program has a window in it.
const Built = false

// Available is true, so that the command line calls Open and prints no link.
func Available() bool { return true }

// Open does nothing.
func Open(context.Context, Options) error { return nil }
