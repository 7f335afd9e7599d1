// Package facts reads what happened from a tool call and its result. It holds
// all knowledge of the shapes of Hermes's tools, and does no I/O.
package facts

import (
	"github.com/tidwall/gjson"

	"lookout/backend/run"
)

// Read returns what a finished call did.
func Read(call run.Call) run.Facts {
	if call.Unread {
		return run.Facts{Outcome: run.StepUnknown}
	}
	return run.Facts{Outcome: Outcome(call.Tool, call.Args, call.Result), Output: call.Result}
}

// ReadHelper returns what a subagent did.
func ReadHelper(helper run.Helper) run.Facts {
	return run.Facts{Outcome: run.StepOK, Subject: helper.Goal, Output: helper.Summary}
}

// Outcome returns how a call ended.
func Outcome(_ string, _ map[string]any, result string) run.Outcome {
	if gjson.Get(result, "error").String() != "" || gjson.Get(result, "exit_code").Int() != 0 {
		return run.StepFailed
	}
	return run.StepOK
}
