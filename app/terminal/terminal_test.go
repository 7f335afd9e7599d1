package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

const hostile = "a\x1b]0;title\x07\u009b2J\u202e\rb"

func TestTextStaysText(t *testing.T) {
	var out strings.Builder
	p := &Printer{w: &out, colour: true, width: 80}
	p.Line("%s %s %d", hostile, Red.Of("%s"+hostile), 3)
	const shown = `a\x1b]0;title\x07\x9b2J\x202e\x0db`
	if want := shown + " \x1b[31m%s" + shown + "\x1b[0m 3\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}

	out.Reset()
	var back string
	if p.JSON(hostile) != nil || json.Unmarshal([]byte(out.String()), &back) != nil || back != hostile || strings.ContainsAny(out.String(), "\x1b\u009b\u202e") {
		t.Errorf("got JSON %q", out.String())
	}
}

func TestTableAlignsWideCharactersAndCutsItsLastColumn(t *testing.T) {
	var out strings.Builder
	(&Printer{w: &out, width: 30}).Table([]string{"A", "B"}, [][]any{{"水壶", "one\ntwo"}, {Red.Of(7), strings.Repeat("x", 40)}})
	if want := "A     B\n水壶  one two\n7     " + strings.Repeat("x", 23) + "…\n"; out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}
