// Package verdict judges a run by rules over its steps, its answer and its
// job's baseline. It does no I/O.
package verdict

import (
	"time"

	"lookout/backend/run"
	"lookout/backend/settings"
)

// Case is a run with everything needed to judge it.
type Case struct {
	Run *run.Run
	// Prompt and Answer are redacted and uncut.
	Prompt, Answer string
	// Earlier holds the session's earlier turns, oldest first, with their facts.
	Earlier  []*run.Run
	Baseline Baseline
	Rules    settings.Rules
}

// Rule is one way in which a run can go wrong.
type Rule struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description"`
}

// Rules returns every rule, in the order that findings are listed.
func Rules() []Rule { return nil }

// Judge returns the findings against a run that has ended, warnings first.
func Judge(Case) []run.Finding { return nil }

// Looping reports whether the latest steps of an open run make a loop.
func Looping([]run.Step, settings.Rules) (run.Finding, bool) { return run.Finding{}, false }

// Of returns the verdict that follows from a run's ending, gap and findings.
func Of(r *run.Run) run.Verdict {
	switch {
	case r.Ending == run.Open:
		return run.Running
	case r.Ending == run.Errored:
		return run.Failed
	case len(r.Warnings()) > 0:
		return run.Flagged
	case !r.Whole():
		return run.Incomplete
	}
	return run.OK
}

// Baseline is what a job's recent healthy runs have in common.
type Baseline struct {
	Runs       int      `json:"runs" doc:"How many healthy runs it is drawn from."`
	ToolCalls  float64  `json:"tool_calls" doc:"The median number of tool calls."`
	Tokens     int64    `json:"tokens" doc:"The median of tokens other than cache reads. Zero if unknown."`
	DurationMS int64    `json:"duration_ms" doc:"The median duration."`
	UsualTools []string `json:"usual_tools,omitempty" doc:"The tools that every one of the runs called."`
	Model      string   `json:"model,omitempty" doc:"The model that the job usually runs on."`
}

// BaselineOf draws a baseline from a job's runs, newest first. Only runs with
// the given prompt key that started at or after since count.
func BaselineOf(past []run.Run, promptKey string, since time.Time) Baseline { return Baseline{} }
