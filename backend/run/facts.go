package run

// Facts is what a step did, read once from its full text.
type Facts struct {
	Outcome  Outcome
	ExitCode int
	// Subject and Output are the telling parts of the arguments and the result,
	// such as a command and what it printed. They are raw and uncut; the
	// recorder turns them into previews and then clears them.
	Subject, Output string
	// Error is the raw reason for a failure, cleared in the same way.
	Error string
}
