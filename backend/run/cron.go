package run

import (
	"slices"
	"strings"
)

// JobOf finds a cron job's id in a task id (cron:JOB:EXECUTION, from Hermes
// 0.21) or else a session id (cron_JOB_DATE_TIME). It returns "" for neither.
func JobOf(sessionID, taskID string) string {
	if rest, ok := strings.CutPrefix(taskID, "cron:"); ok {
		job, _, _ := strings.Cut(rest, ":")
		return job
	}
	parts := strings.Split(sessionID, "_")
	if len(parts) < 4 || parts[0] != "cron" {
		return ""
	}
	return strings.Join(parts[1:len(parts)-2], "_")
}

// JobPrompt returns the job's own words from the prompt of a cron run. Hermes
// puts skills, a preamble, and the output of scripts and other jobs before
// them, and that output differs on every run.
func JobPrompt(prompt string) string {
	if _, rest, ok := strings.Cut(prompt, "[IMPORTANT: You are running as a scheduled cron job."); ok {
		if _, own, closed := strings.Cut(rest, "]\n\n"); closed {
			prompt = own
		}
	}
	for _, heading := range []string{"## Script Output\n", "## Script Error\n", "## Output from job '"} {
		const blockEnd = "\n```\n\n"
		if at := strings.LastIndex(prompt, blockEnd); at >= 0 && strings.HasPrefix(prompt, heading) {
			prompt = prompt[at+len(blockEnd):]
		}
	}
	return strings.TrimSpace(prompt)
}

const silenceMark = "[SILENT]"

// Silent reports whether Hermes would deliver nothing for this answer.
func Silent(answer string) bool { return Unsilence(answer) != strings.TrimSpace(answer) }

// Unsilence returns the answer without the markers that keep Hermes from
// delivering it: one that is its first or last line, or a leading [SILENT].
func Unsilence(answer string) string {
	for {
		answer = strings.TrimSpace(answer)
		first, rest, _ := strings.Cut(answer, "\n")
		last := strings.LastIndexByte(answer, '\n') + 1
		switch {
		case isSilenceLine(first):
			answer = rest
		case isSilenceLine(answer[last:]):
			answer = answer[:last]
		case len(answer) >= len(silenceMark) && strings.EqualFold(answer[:len(silenceMark)], silenceMark):
			answer = answer[len(silenceMark):]
		default:
			return answer
		}
	}
}

func isSilenceLine(line string) bool {
	const longest = 64
	if len(line) > longest {
		return false
	}
	line = strings.ToUpper(strings.Join(strings.Fields(line), " "))
	return slices.Contains([]string{silenceMark, "SILENT", "NO_REPLY", "NO REPLY"}, line)
}
