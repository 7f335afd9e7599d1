package engine

import (
	"context"
	"encoding/json"

	"lookout/backend/run"
)

// Guardrails mends the agent's fumbles.
type Guardrails struct{ e *Engine }

func (e *Engine) openGuardrails() error {
	e.Guardrails = &Guardrails{e}
	return nil
}

// LearnSchema takes in a tool's JSON schema.
func (g *Guardrails) LearnSchema(_, _ string, _ json.RawMessage) {}

// TurnStart advises on a turn that is about to begin.
func (g *Guardrails) TurnStart(context.Context, run.Moment) run.Advice { return run.Advice{} }

// Before advises on a tool call that is about to run.
func (g *Guardrails) Before(context.Context, run.Moment) run.Advice { return run.Advice{} }

// After advises on a tool call that has run.
func (g *Guardrails) After(context.Context, run.Moment) run.Advice { return run.Advice{} }
