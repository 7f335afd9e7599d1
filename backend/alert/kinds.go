package alert

import "time"

// Kind names a sort of cause.
type Kind string

// The kinds.
const (
	RunFlagged       Kind = "run-flagged"
	ApprovalWaiting  Kind = "approval-waiting"
	JobFailed        Kind = "job-failed"
	MissedRun        Kind = "missed-run"
	SchedulerStalled Kind = "scheduler-stalled"
	RunStuck         Kind = "run-stuck"
	Undelivered      Kind = "undelivered"
	NotRecording     Kind = "not-recording"
	TokenLimit       Kind = "token-limit"
)

// policy is how the alerts of one kind behave.
type policy struct {
	// headline stands in for the title where detail is hidden.
	headline string
	// urgent alerts are announced alone and at once, never in a summary.
	urgent bool
	// lapse clears an alert whose cause has not occurred again for this long.
	// Zero leaves that to whoever raised it.
	lapse time.Duration
	// echoes is a kind that may just have told the same story about the same
	// job, in which case this alert is listed but not announced.
	echoes Kind
}

var policies = map[Kind]policy{
	RunFlagged:       {headline: "A run was flagged", lapse: 7 * 24 * time.Hour},
	ApprovalWaiting:  {headline: "Hermes is waiting for your approval", urgent: true},
	JobFailed:        {headline: "A job failed", echoes: RunFlagged},
	MissedRun:        {headline: "A job missed its run"},
	SchedulerStalled: {headline: "Hermes's scheduler has stopped"},
	RunStuck:         {headline: "A job is taking far longer than usual"},
	Undelivered:      {headline: "A job's result was not delivered"},
	NotRecording:     {headline: "Lookout is not recording"},
	TokenLimit:       {headline: "The daily token limit was passed"},
}

// Headline describes the kind without saying anything about a run or a job.
func (k Kind) Headline() string {
	if p, ok := policies[k]; ok {
		return p.headline
	}
	return "Something needs attention" // a newer host's kind
}
