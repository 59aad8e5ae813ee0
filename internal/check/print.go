package check

import (
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/display"
)

var labels = [...]struct {
	text  string
	style display.Style
}{Same: {"ok  ", display.Green}, Changed: {"FAIL", display.Red}, Limited: {"note", display.Yellow}, Skipped: {"-   ", display.Faint}}

const (
	indent = "      "
	// shownRunes is how much of a line or a key is shown.
	shownRunes = 120
)

// Print shows the report.
func (r *Report) Print(screen *display.Screen) {
	screen.Linef("%s in, %s out.", display.Count(r.Records, "record"), display.Count(r.Lines, "line"))
	for _, note := range r.Notes {
		screen.Linef("%s", note)
	}
	for _, f := range r.Findings {
		label := labels[f.Verdict]
		screen.Linef("%s  %-24s %s", screen.Paint(label.style, label.text), f.Trial, f.How+f.outcome())
		if d := f.Difference; d != nil {
			screen.Linef("%sfirst differing key: %.*q", indent, shownRunes, d.Key)
			screen.Linef("%s  was: %s\n%[1]s  now: %[3]s", indent, d.Usual, d.Other)
		}
		if f.Failure != nil {
			screen.Failure(f.Failure)
		}
		if f.Verdict == Changed {
			screen.Linef("%s", wrap("Likely cause: "+f.Cause))
		} else if f.Cause != "" {
			screen.Linef("%s", wrap(f.Cause))
		}
	}
	if r.Lines == 0 {
		screen.Linef("The job printed nothing, so there was nothing to compare. Give it input that it answers.")
	}
}

func (f *Finding) outcome() string {
	switch {
	case f.Failure != nil:
		return ": the job fails"
	case f.Difference != nil:
		return fmt.Sprintf(": %s lost, %d new", display.Count(f.Difference.Lost, "line"), f.Difference.Gained)
	}
	return ""
}

// String quotes the start of the line.
func (l Line) String() string {
	switch l.Times {
	case 0:
		return "no such line"
	case 1:
		return fmt.Sprintf("%.*q", shownRunes, l.Text)
	}
	return fmt.Sprintf("%.*q, %d times", shownRunes, l.Text, l.Times)
}

// wrap fills indented lines of 80 columns.
func wrap(text string) string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < 80 {
			lines[last] += " " + word
		} else {
			lines = append(lines, indent+word)
		}
	}
	return strings.Join(lines, "\n")
}
