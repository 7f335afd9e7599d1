package jev

import (
	"fmt"
	"strings"
	"testing"
)

func repeated(n int, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",")
}

func TestParseRequest(t *testing.T) {
	asking := func(question string) string { return `{"state": "s", "questions": {"q": ` + question + `}}` }
	with := func(kind, criteria string) string {
		return asking(`{"type": "` + kind + `", "instructions": "i", "criteria": ` + criteria + `}`)
	}
	many := func(n int) string {
		return `{"state": "s", "questions": {` + repeated(n, `"q%d": {"type": "noul", "instructions": "i"}`) + `}}`
	}
	nested := func(n int) string {
		return `{"preset": "relevance", "state": ` + strings.Repeat("[", n) + "1" + strings.Repeat("]", n) + `}`
	}
	for _, c := range []struct{ args, want string }{
		{` {"state": ["s"], "preset": "next_step"}`, ""},
		{`{"state": "s", "preset": "next_step", "questions": {}}`, ""},
		{`{"state": "s", "preset": "", "questions": {"a.b*": {"type": "noul", "instructions": ["i"]}}}`, ""},
		{`[]`, "not a JSON object"},
		{`{"state": NaN}`, "not valid JSON"},
		{"{\"state\": \"\xff\", \"preset\": \"relevance\"}", "not valid JSON"},
		{`{"state": "s", "st\u0061te": "t", "preset": "relevance"}`, "same key twice"},
		{nested(63), ""},
		{nested(64), "levels deep"},
		{`{"state": " ", "preset": "relevance"}`, "state must"},
		{`{"state": {}, "preset": "relevance"}`, "state must"},
		{`{"state": 7, "preset": "relevance"}`, "state must"},
		{`{"state": "s"}`, "exactly one"},
		{`{"state": "s", "preset": "relevance", "questions": {"q": {}}}`, "exactly one"},
		{`{"state": "s", "preset": "triage"}`, "task_triage, next_step, relevance"},
		{`{"state": "s", "preset": true}`, "preset must"},
		{`{"state": "s", "questions": [{"type": "noul", "instructions": "i"}]}`, "maps names"},
		{`{"state": "s", "questions": {" ": {"type": "noul", "instructions": "i"}}}`, "name is blank"},
		{many(128), ""},
		{many(129), "at most 128"},
		{asking(`"Is it?"`), "question 1: it must be an object"},
		{asking(`{"type": "rank", "instructions": "i"}`), "noul, choice or score"},
		{asking(`{"type": "noul"}`), "instructions"},
		{asking(`{"type": "noul", "instructions": "i", "options": []}`), "only type"},
		{with("noul", `{"true": "t"}`), ""},
		{with("noul", `{"yes": "t"}`), "noul's criteria"},
		{with("noul", `"t"`), "noul's criteria"},
		{with("choice", `{`+repeated(255, `"o%d": null`)+`}`), ""},
		{with("choice", `{`+repeated(256, `"o%d": null`)+`}`), "2 to 255"},
		{with("choice", `{"only": null}`), "2 to 255"},
		{with("choice", `{"a": 1, "b": 2}`), "choice's criteria"},
		{with("choice", `["a", "b"]`), "choice's criteria"},
		{with("score", `[`+repeated(10, `"l%d"`)+`]`), ""},
		{with("score", `[`+repeated(11, `"l%d"`)+`]`), "2 to 10"},
		{with("score", `["low"]`), "2 to 10"},
		{with("score", `["low", ""]`), "score's criteria"},
		{with("score", `{"0": "low", "1": "high"}`), "score's criteria"},
	} {
		_, err := parseRequest([]byte(c.args))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.100s: got %v, want %q", c.args, err, c.want)
		}
	}
}

func TestEveryPresetTakesItsOwnExample(t *testing.T) {
	for _, p := range Presets {
		if r, err := parseRequest(fmt.Appendf(nil, `{"preset": %q, "state": %s}`, p.Name, p.Example)); err != nil || len(r.asked) < 2 {
			t.Errorf("%s: %d questions, %v", p.Name, len(r.asked), err)
		}
	}
}
