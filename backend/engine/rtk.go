package engine

import (
	"context"

	"lookout/backend/run"
)

// RTK offers shorter forms of terminal commands.
type RTK struct{ e *Engine }

func (e *Engine) openRTK() error {
	e.RTK = &RTK{e}
	return nil
}

// Enabled reports whether a profile's commands are rewritten.
func (r *RTK) Enabled(string) bool { return false }

// Offer proposes a rewrite of a terminal call.
func (r *RTK) Offer(context.Context, run.Moment) run.Advice { return run.Advice{} }
