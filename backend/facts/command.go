package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"lookout/backend/run"
	"lookout/backend/shell"
	"lookout/backend/terms"
)

// Exit codes with a fixed meaning.
const (
	exitTimedOut    = 124
	exitCannotRun   = 126
	exitNotFound    = 127
	exitInterrupted = 130
	exitBrokenPipe  = 141
	exitTerminated  = 143
)

// ending is how one program of a line ended, as far as can be told.
type ending uint8

const (
	untold ending = iota
	succeeded
	gaveUp
	neverRan
)

type program struct {
	shell.Command
	purpose shell.Purpose
	ending  ending
}

// commandLine is a line of programs with what they printed.
type commandLine struct {
	*step
	programs []program
	summary  summary
	// culprit is the program that failed, or nil.
	culprit *program
}

func readCommand(s *step) {
	line := shellText(s.call.Args)
	s.Output, s.ExitCode = s.result.printed()
	s.Process = s.result.str("session_id")
	s.Pending = s.Process != "" && s.ExitCode == 0 && !s.failed() && s.result.fields["pid"].Exists() || text(s.call.Args, "background") == "true" && !s.failed()
	if s.result.fields == nil && s.ExitCode == 0 && s.failed() && !hasAnyPrefix(s.Error, "Error executing", "[Tool", "<tool_use_error>", "BLOCKED") {
		s.ExitCode = 1
	}
	readLine(s, line)
}

// shellText returns the line of a call that gives it as text or as a list of words.
func shellText(args map[string]any) string {
	if words, ok := args["command"].([]any); ok && len(words) == 3 && strings.HasSuffix(fmt.Sprint(words[1]), "c") {
		return fmt.Sprint(words[2])
	}
	return text(args, commandKeys...)
}

// printed returns a command's output and exit code.
func (r result) printed() (string, int) {
	for _, key := range []string{"exit_code", "exitCode", "returncode", "return_code"} {
		if code, ok := r.fields[key]; ok {
			output := r.str("output", "output_preview", "stdout")
			if stderr := r.str("stderr"); stderr != "" {
				output += "\n" + stderr
			}
			return output, int(code.Int())
		}
	}
	output := cmp.Or(r.str("output", "output_preview", "stdout", "result"), r.text)
	for _, mark := range []string{"Exit code ", "Exit code: ", "exited with code ", "<returncode>", "finished with exit code "} {
		for _, part := range []string{head(output, 120), tail(output, 60)} {
			if code, ok := numberAfter(part, mark); ok {
				return output, code
			}
		}
	}
	return output, 0
}

func numberAfter(s, mark string) (int, bool) {
	_, rest, found := strings.Cut(s, mark)
	n, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, "-0123456789"))])
	return n, found && err == nil
}

func readLine(s *step, line string) {
	commands, err := shell.Parse(line)
	if err != nil || len(commands) == 0 {
		// Nothing is known of such a line, so it may have proved anything.
		s.checked(run.Check{Label: s.Label, Covers: run.AnyCheck, Result: run.CheckUnseen})
		if s.ExitCode != 0 && !s.failed() {
			s.fail(cmp.Or(reasonIn(s.Output), exitReason(s.ExitCode)))
		}
		return
	}
	l := commandLine{step: s}
	for _, c := range commands {
		l.programs = append(l.programs, program{Command: c, purpose: c.Purpose()})
		s.Waits = s.Waits || c.Name == "sleep" || c.Name == "wait" || c.Has("--watch", "--wait")
	}
	if slices.ContainsFunc(l.programs, func(p program) bool { return p.purpose.Kind != 0 }) {
		l.summary = summarise(s.Output)
	}
	l.settle()
	l.describe()
	for i := range l.programs {
		l.record(&l.programs[i])
	}
	if s.Action == run.Looking || s.Action == run.Fetching {
		s.overhear()
	}
}

// settle works out how each program ended, and whether the step failed.
func (l *commandLine) settle() {
	switch {
	case l.Outcome == run.StepUnknown || l.Pending || l.result.elided():
		return
	case l.failed() && l.ExitCode <= 0:
		for i := range l.programs {
			l.programs[i].ending = neverRan
		}
		l.ExitCode = 0
		return
	}
	for i := range l.programs {
		l.programs[i].ending = l.echoedEnding(i)
	}
	if l.ExitCode != 0 && l.ExitCode != exitBrokenPipe {
		l.blame()
	}
	past := false
	for i := range l.programs {
		switch p := &l.programs[i]; {
		case p == l.culprit:
			p.ending, past = gaveUp, true
		case p.Decides && past:
			p.ending = neverRan
		case p.Decides && !p.Fallback:
			p.ending = succeeded
		}
	}
	if l.culprit == nil {
		l.unmask()
	} else {
		l.fail(cmp.Or(l.Error, l.testFailure(l.culprit), reasonIn(l.Output), exitReason(l.ExitCode)))
		if l.ExitCode == exitCannotRun || l.ExitCode == exitNotFound {
			l.Fault = run.NotInstalled
		}
	}
}

func (l *commandLine) testFailure(p *program) string {
	if p.purpose.Kind == 0 {
		return ""
	}
	return l.summary.verdict
}

func exitReason(code int) string {
	if code == exitTimedOut {
		return "timed out"
	}
	return "exit code " + strconv.Itoa(code)
}

// echoedEnding reads the ending of a program from an echo after it, as in
// "; echo $?" and "|| echo failed".
func (l *commandLine) echoedEnding(i int) ending {
	piped := l.programs[i].Piped
	for j, next := range l.programs[i+1 : min(i+5, len(l.programs))] {
		if next.Filter {
			continue
		}
		said := strings.Join(next.Operands(), " ")
		before, _, status := strings.Cut(said, "$")
		switch {
		case next.Name != "echo" || next.Feeds():
			return untold
		case status && (strings.Contains(said, "PIPESTATUS") || strings.Contains(said, "$?") && !piped && j == 0):
			return statusAfter(l.Output, before)
		case next.Fallback && !piped && said != "":
			if strings.Contains(l.Output, said) {
				return gaveUp
			}
			return succeeded
		}
	}
	return untold
}

func statusAfter(output, label string) ending {
	for _, line := range slices.Backward(strings.Split(ends(output), "\n")) {
		if code, ok := numberAfter(line, label); ok && (label != "" || isNumber(line)) {
			if code == 0 {
				return succeeded
			}
			return gaveUp
		}
	}
	return untold
}

// blame finds the program whose non-zero exit code the line returned. There is
// none if that code answers a question.
func (l *commandLine) blame() {
	var suspects []*program
	for i := range l.programs {
		if p := &l.programs[i]; p.Decides || i == len(l.programs)-1 && suspects == nil {
			suspects = append(suspects, p)
		}
	}
	reason := reasonIn(l.Output)
	clues := []func(*program) bool{
		func(p *program) bool { return complains(reason, p.Name) || strings.Contains(reason, ": "+p.Name+": ") },
		func(p *program) bool { return p.purpose.Kind&run.Tests != 0 && l.summary.tests == run.CheckFailed },
		func(p *program) bool {
			return p.purpose.Deed == run.Commit && strings.Contains(l.Output, "nothing to commit")
		},
		func(p *program) bool {
			return p.purpose.Action == run.Checking && l.summary.diagnostic != "" && l.summary.tests != run.CheckPassed
		},
		func(p *program) bool {
			return p.purpose.Action == run.Executing && strings.Contains(l.Output, "Traceback (most")
		},
	}
	l.culprit = suspects[len(suspects)-1]
	for _, p := range suspects {
		if p.purpose.Action > run.Looking || p.purpose.Answers > 0 && faultOf(reason) == "" {
			l.culprit = p
		}
	}
	for _, clue := range clues {
		if at := slices.IndexFunc(suspects, clue); at >= 0 {
			l.culprit = suspects[at]
			break
		}
	}
	if l.ExitCode > 0 && l.ExitCode <= l.culprit.purpose.Answers || l.stoppedOnPurpose(l.culprit) {
		l.culprit = nil
	}
}

// stoppedOnPurpose reports whether timeout ended a program that never ends by itself.
func (l *commandLine) stoppedOnPurpose(p *program) bool {
	if l.ExitCode != exitTimedOut || !slices.Contains(p.Wrappers, "timeout") {
		return false
	}
	return p.purpose.Action == run.Looking ||
		p.purpose.Action == run.Executing && containsAny(strings.ToLower(ends(l.Output)), "listening", "running on", "serving", "server started", "ready in", "startup complete")
}

// unmask finds a failure that the line's exit code hides.
func (l *commandLine) unmask() {
	showsFiles := slices.ContainsFunc(l.programs, func(p program) bool { return p.purpose.Action == run.Looking && !p.Filter })
	for i := len(l.programs) - 1; i >= 0; i-- {
		p := &l.programs[i]
		if p.purpose.Action < run.Fetching || p.Asked || p.Background {
			continue
		}
		if reason := l.hiddenFailure(p, showsFiles); reason != "" {
			p.ending, l.culprit = gaveUp, p
			l.fail(reason)
			return
		}
		if p.Fallback {
			return
		}
	}
}

func (l *commandLine) hiddenFailure(p *program, showsFiles bool) string {
	switch {
	case p.purpose.Kind&run.Tests != 0 && l.summary.tests == run.CheckFailed && l.testRuns() == 1:
		return l.summary.verdict
	case p.ending == gaveUp:
		return cmp.Or(crashIn(l.Output, p.Name), "exit code hidden by the line")
	case p.Name == "curl" || p.Name == "wget":
		return l.refusal(p)
	case p.ending == succeeded, p.Fallback && p.Decides:
		return ""
	case p.purpose.Action == run.Checking:
		if l.summary.tests == run.CheckPassed {
			return ""
		}
		return l.summary.diagnostic
	case showsFiles:
		return ""
	}
	reason := crashIn(l.Output, p.Name)
	if p.purpose.Action == run.Fetching && !complains(reason, p.Name) && !hasAnyPrefix(reason, "fatal: ", "Error from server") {
		return ""
	}
	return reason
}

// refusal returns why a web request did not get what it asked for. A client
// error from this machine is taken for a test of the agent's own server.
func (l *commandLine) refusal(p *program) string {
	if reason := crashIn(head(l.Output, lineLimit), p.Name); complains(reason, p.Name) && p.ending != succeeded {
		return reason
	}
	reason := denialIn(l.Output)
	if status := strings.TrimSpace(l.Output); p.Has("-w", "--write-out") && isHTTPError(status) {
		reason = "HTTP " + status
	}
	local := containsAny(strings.Join(p.Args, " "), "localhost", "127.0.0.1")
	if local && !containsAny(strings.ToLower(reason), "500", "502", "503", "000", "internal server") {
		return ""
	}
	return reason
}

func (l *commandLine) testRuns() int {
	n := 0
	for _, p := range l.programs {
		if p.purpose.Kind&run.Tests != 0 {
			n++
		}
	}
	return n
}

// describe names the step after its culprit, or else its weightiest program.
func (l *commandLine) describe() {
	main := l.culprit
	for i := range l.programs {
		if p := &l.programs[i]; l.culprit == nil && (main == nil || weight(p) >= weight(main)) {
			main = p
		}
	}
	if l.culprit != nil && main.work().Action == run.Chore {
		// A failed cd matters as much as the work that it kept from running.
		for i := range l.programs {
			if p := &l.programs[i]; p.ending == neverRan && weight(p) > weight(main) {
				main = p
			}
		}
	}
	l.Work = main.work()
	var about strings.Builder
	for i := range l.programs {
		p := &l.programs[i]
		if p != main && p.ending != neverRan && p.work().Action != run.Chore {
			l.Also = append(l.Also, p.work())
		}
		if p == main || l.culprit == nil && p.Name != "cd" {
			if p.purpose.Action == run.Executing || p.Name != p.Path {
				about.WriteString(p.Name + " ")
			}
			about.WriteString(head(strings.Join(p.Operands(), " "), lineLimit) + " " + strings.Join(p.Writes, " ") + " ")
		}
	}
	l.about = about.String() + " "
}

func weight(p *program) int {
	if p.Filter && p.purpose.Action <= run.Executing || p.purpose.Deed == run.Delete {
		return int(min(p.work().Action, run.Looking))
	}
	return int(p.work().Action)
}

func (p program) work() run.Work {
	work := p.purpose.Work
	if work.Action <= run.Writing && len(p.Edits()) > 0 {
		work.Action, work.Deed = run.Writing, run.Save
	}
	return work
}

// record adds the program's edits and its check to the step's events.
func (l *commandLine) record(p *program) {
	if p.ending == neverRan && p.purpose.Kind == 0 {
		return
	}
	if p.ending != gaveUp && p.ending != neverRan {
		l.recordEdits(p)
	}
	code := p.Code()
	if p.purpose.Kind == 0 || code != "" && !l.recordCodeEdits(code) || p.Filter && p.purpose.Action == run.Executing {
		return
	}
	picks, excludes := p.Selection()
	check := run.Check{
		Label: p.purpose.Label, Kind: p.purpose.Kind, Covers: p.purpose.Covers, Family: p.purpose.Family,
		Scope: terms.Of(strings.Join(picks, " ")), Excludes: excludes, Decides: p.Decides, Result: l.resultOf(p),
	}
	if check.Kind&run.Tests == 0 && l.testRuns() == 0 && p.purpose.Action != run.Acting {
		widen(&check, l.summary, code+tail(l.Output, 2*lineLimit))
	}
	if check.Kind&run.Tests != 0 {
		check.Tally = l.summary.tally
	}
	l.checked(check)
}

// widen lets a plain script or build count as tests where it shows that it is one.
func widen(check *run.Check, sum summary, evidence string) {
	switch {
	case sum.tests == run.CheckFailed && sum.tally.Failed > 0 && sum.tally.Passed > 0:
		check.Kind, check.Result = check.Kind|run.Tests, run.CheckFailed
	case sum.tests == run.CheckFailed && check.Result == run.CheckFailed:
		check.Kind |= run.Tests
	case sum.tests == run.CheckPassed && sum.tally.Passed > 0:
		check.Covers |= run.Tests
	case check.Kind == run.Behaviour && (sum.tests == run.CheckPassed || containsAny(strings.ToLower(evidence), "assert", "test", "pass", "✓", "✅")):
		check.Covers |= run.Tests
	}
}

func (l *commandLine) resultOf(p *program) run.CheckResult {
	isTests := p.purpose.Kind&run.Tests != 0
	switch {
	case l.Outcome == run.StepUnknown || l.result.elided():
		return run.CheckUnseen
	case l.Pending || p.Background:
		return run.CheckHidden
	case p.ending == neverRan:
		return run.CheckBroken
	case isTests && l.summary.tests == run.CheckEmpty:
		return run.CheckEmpty
	case p.ending == gaveUp:
		if l.summary.tests != run.CheckFailed && (l.Fault == run.NotInstalled || l.Fault == run.BadCall || l.Fault == run.TimedOut || l.ExitCode == exitTimedOut) {
			return run.CheckBroken
		}
		return run.CheckFailed
	case p.ending == succeeded:
		return run.CheckPassed
	case isTests && l.summary.tests == run.CheckFailed && l.testRuns() > 1 && l.summary.tally.Passed > 0 && l.stashes():
		return run.CheckUnseen
	case isTests && l.summary.tests != run.CheckHidden:
		return l.summary.tests
	case isTests && l.siftsFailures(p):
		return run.CheckPassed
	case isTests || len(p.Writes) > 0:
		return run.CheckHidden
	}
	// Compilers, linters and scripts speak up when they fail.
	return run.CheckPassed
}

// stashes reports whether the line also runs the tests without the agent's changes.
func (l *commandLine) stashes() bool {
	return slices.ContainsFunc(l.programs, func(p program) bool { return p.purpose.Label == "git stash" })
}

// siftsFailures reports whether the tests' output was searched for failures, and none came out.
func (l *commandLine) siftsFailures(tests *program) bool {
	return tests.Piped && strings.Trim(l.Output, "0 \n") == "" && slices.ContainsFunc(l.programs, func(p program) bool {
		pattern := strings.ToLower(strings.Join(p.Args, " "))
		return p.Filter && p.purpose.Answers > 0 && strings.Contains(pattern, "fail") && !strings.Contains(pattern, "pass")
	})
}
