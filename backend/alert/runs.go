package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"lookout/backend/run"
)

// Witnessed reports whether a run may raise alerts. History is not news.
func Witnessed(r *run.Run) bool { return r.Origin != run.Imported }

// failureLag is how long a job's failure may take to be found in Hermes's files.
const failureLag = 15 * time.Second

// Flagged returns the cause for a run that has ended, if it has warnings. The
// same rules flagging the same job, or the same conversation, are a repeat.
func Flagged(r *run.Run) (Cause, bool) {
	warnings := slices.DeleteFunc(r.Warnings(), func(f run.Finding) bool { return f.Acked })
	if len(warnings) == 0 || !Witnessed(r) {
		return Cause{}, false
	}
	var rules []string
	for _, f := range warnings {
		rules = append(rules, f.Rule)
	}
	slices.Sort(rules)
	c := Cause{
		Kind: RunFlagged, Profile: r.Profile, Subject: cmp.Or(r.JobID, r.SessionID) + " " + strings.Join(slices.Compact(rules), " "),
		JobID: r.JobID, RunID: r.ID, At: r.EndedAt, Title: warnings[0].Title, Detail: warnings[0].Detail,
		Advice: fmt.Sprintf("`lookout show %s` has the evidence.", run.ShortID(r.ID)),
	}
	if r.JobID != "" {
		c.Title = "“" + cmp.Or(r.JobName, r.JobID) + "”: " + c.Title
	}
	if r.JobID != "" && r.Ending == run.Errored {
		c.QuietUntil = r.EndedAt.Add(failureLag)
	}
	if len(warnings) > 1 {
		c.Title += fmt.Sprintf(" (and %d more)", len(warnings)-1)
	}
	return c, true
}

// Superseded matches the alert of a flagged run that is also one of the failures among causes.
func Superseded(causes []Cause) func(Alert) bool {
	return func(a Alert) bool {
		return a.Kind == RunFlagged && a.RunID != "" && slices.ContainsFunc(causes, func(c Cause) bool { return c.Kind == JobFailed && c.RunID == a.RunID })
	}
}

// Waiting returns the cause for an approval that Hermes will give up on after timeout.
func Waiting(r *run.Run, approval *run.Step, timeout time.Duration) Cause {
	return Cause{
		Kind: ApprovalWaiting, Profile: r.Profile, Subject: fmt.Sprint(r.ID, "/", approval.Seq), JobID: r.JobID, RunID: r.ID,
		At: approval.StartedAt, Deadline: approval.StartedAt.Add(timeout), Title: ApprovalWaiting.Headline(),
		Detail: "It asks about “" + cmp.Or(approval.Args, approval.Name) + "”.",
		Advice: fmt.Sprintf("Answer in Hermes (%s). Lookout never approves anything.", cmp.Or(r.Source, "where the turn began")),
	}
}

// Hearing is the evidence on whether a profile is being recorded.
type Hearing struct {
	Profile string
	// Enabled says whether the plugin is on, and Installed whether it is there at all.
	Enabled, Installed bool
	// HeardAt is when the last event arrived, and Since when one first could have.
	HeardAt, Since time.Time
}

// eventLag is how long Hermes's own record and our event of one model call may be apart.
const eventLag = 10 * time.Second

// Expects returns the time after which any work of Hermes's went unheard. It
// reports false for a profile that was never set up, where nothing has stopped.
func (h Hearing) Expects() (after time.Time, expected bool) {
	switch {
	case !h.Enabled && !h.HeardAt.IsZero():
		return h.HeardAt.Add(time.Second), true
	case h.HeardAt.Add(eventLag).After(h.Since):
		return h.HeardAt.Add(eventLag), true
	default:
		return h.Since, h.Installed || !h.HeardAt.IsZero()
	}
}

// Deaf returns the cause if Hermes's latest model call should have been heard of by now.
func (h Hearing) Deaf(now, modelCall time.Time) (Cause, bool) {
	const inTransit = 3 * time.Second
	after, expected := h.Expects()
	if !expected || !modelCall.After(after) || (h.Enabled && now.Sub(modelCall) < inTransit) {
		return Cause{}, false
	}
	c := Cause{
		Kind: NotRecording, Profile: h.Profile, Title: NotRecording.Headline(),
		Detail: fmt.Sprintf("Hermes has been working in profile %s, but nothing has reached Lookout.", h.Profile),
		Advice: "A Hermes that started before the plugin was enabled must be restarted. `lookout doctor` finds other reasons.",
	}
	if !h.Enabled {
		c.Advice = "The plugin is off in that profile. Run `lookout setup`."
	}
	return c, true
}

// Unsaved returns the cause for a database that refuses runs.
func Unsaved() Cause {
	return Cause{
		Kind: NotRecording, Title: NotRecording.Headline(), Detail: "Runs cannot be written to disk.",
		Advice: "Check the free space. `lookout doctor` says more.",
	}
}
