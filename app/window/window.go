// Package window is Lookout on the desktop: the Wails window, the tray and the
// notifications. It is a client of the core, which goes on without it.
//
// Without the build tag desktop it holds no window, and needs no C compiler.
package window

import (
	"context"
	"errors"

	"lookout/app/client"
)

// ErrUnavailable means that no window can be opened here.
var ErrUnavailable = errors.New("there is no display to open a window on")

// Options say what [Open] shows.
type Options struct {
	// Connect returns a client of the core, which it starts if need be.
	Connect func(context.Context) (*client.Client, error)
	// Dir is Lookout's folder. Each folder has at most one window.
	Dir string
	// Route is the screen to show, such as "/runs/ID". Empty means the usual one.
	Route string
	// Hidden starts in the tray, if there is one.
	Hidden bool
}
