// Package terminal prints for people. Whatever it is given stays text: only
// its own styles reach the terminal as escapes.
package terminal

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// Style is a colour or a weight.
type Style string

// The styles.
const (
	Normal Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Text is a string in a style. Pass it to [Printer.Line] or [Printer.Table].
type Text struct {
	Style Style
	Value string
}

// Of returns value in the style.
func (s Style) Of(value any) Text { return Text{s, fmt.Sprint(value)} }

// Printer writes to one stream.
type Printer struct {
	w      io.Writer
	colour bool
	width  int
}

// pipedWidth bounds tables that go to a file or a pipe.
const pipedWidth = 160

// New returns a printer that uses colour only on a terminal, and never under NO_COLOR.
func New(w io.Writer) *Printer {
	p := &Printer{w: w, width: pipedWidth}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		p.colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			p.width = width
		}
	}
	return p
}

// Line prints a formatted line. Arguments may be of any type, [Text] included;
// the line breaks in them are kept and their other control characters shown.
func (p *Printer) Line(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case Text:
			safe[i] = p.paint(arg.Style, Visible(arg.Value))
		case int, int32, int64, float64, bool:
			safe[i] = arg
		default:
			safe[i] = Visible(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(p.w, format+"\n", safe...)
}

// JSON prints value, indented, with nothing that a terminal would act on.
func (p *Printer) JSON(value any) error {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(p.w, escape(b.String(), `\u%04x`))
	return err
}

// Table prints rows in columns under a header, which may be nil. A cell is of
// any type and takes one line; the last column is cut to fit.
func (p *Printer) Table(header []string, rows [][]any) {
	var table [][]Text
	if header != nil {
		table = append(table, nil)
		for _, title := range header {
			table[0] = append(table[0], Dim.Of(title))
		}
	}
	for _, row := range rows {
		table = append(table, cells(row))
	}
	widths := map[int]int{}
	for _, row := range table {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell.Value))
		}
	}
	for _, row := range table {
		p.row(row, widths)
	}
}

func cells(row []any) []Text {
	texts := make([]Text, len(row))
	for i, cell := range row {
		text, ok := cell.(Text)
		if !ok {
			text = Normal.Of(cell)
		}
		texts[i] = Text{text.Style, Visible(strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ").Replace(text.Value))}
	}
	return texts
}

func (p *Printer) row(row []Text, widths map[int]int) {
	const gap, narrowest = 2, 24
	var line strings.Builder
	used := 0
	for i, cell := range row {
		if i == len(row)-1 {
			line.WriteString(p.paint(cell.Style, runewidth.Truncate(cell.Value, max(narrowest, p.width-used), "…")))
			break
		}
		line.WriteString(p.paint(cell.Style, cell.Value) + strings.Repeat(" ", widths[i]-runewidth.StringWidth(cell.Value)+gap))
		used += widths[i] + gap
	}
	fmt.Fprintln(p.w, strings.TrimRight(line.String(), " "))
}

func (p *Printer) paint(style Style, text string) string {
	if !p.colour || style == Normal || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Visible spells out the characters that a terminal would act on, but for line breaks and tabs.
func Visible(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n"), `\x%02x`) }

func escape(text, format string) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&b, format, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
