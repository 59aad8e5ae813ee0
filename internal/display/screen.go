// Package display is what people see of riffle and its side-cars: progress,
// summaries and failures. Text from a user's data, programs or command line
// passes through [Text] on its way, so it cannot steer a terminal.
package display

import (
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

// A Screen is a stream that someone reads, on a terminal or in a log.
type Screen struct {
	w       io.Writer
	program string
	columns func() int // nil unless the cursor can be moved
	colored bool
}

// New returns the screen of the named program on a file, usually standard error.
func New(file *os.File, program string) *Screen {
	s := &Screen{w: file, program: program}
	if fd := int(file.Fd()); term.IsTerminal(fd) && os.Getenv("TERM") != "dumb" {
		s.colored = os.Getenv("NO_COLOR") == ""
		s.columns = func() int {
			columns, _, _ := term.GetSize(fd)
			return columns
		}
	}
	return s
}

// IsTerminal reports whether someone is watching.
func (s *Screen) IsTerminal() bool { return s.columns != nil }

func (s *Screen) width() int {
	if s.columns != nil {
		if columns := s.columns(); columns > 0 {
			return columns
		}
	}
	return 80
}

// A Style is the parameter of an SGR escape sequence.
type Style string

// The styles in use.
const (
	Bold   Style = "1"
	Faint  Style = "2"
	Red    Style = "1;31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Paint returns text in a style, where the screen has colours.
func (s *Screen) Paint(style Style, text string) string {
	if !s.colored {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Linef prints a line. The caller passes foreign text through [Text].
func (s *Screen) Linef(format string, args ...any) { fmt.Fprintf(s.w, format+"\n", args...) }

// Warn prints warnings, one a line.
func (s *Screen) Warn(warnings ...string) {
	for _, warning := range warnings {
		s.Linef("%s: %s %s", s.program, s.Paint(Yellow, "warning:"), Text(warning))
	}
}

// Text spells out, as \x1b, the bytes of anything that a terminal would obey or
// that is not UTF-8. Tabs and line feeds stay.
func Text(text string) string {
	return replaceControls(text, "\t\n", func(b byte) string { return fmt.Sprintf(`\x%02x`, b) })
}

// command is [Text] for a shell command whose odd bytes stand in single quotes.
// The result means the same to a shell, even if it is copied from a terminal.
func command(line string) string {
	return replaceControls(line, "\n", func(b byte) string { return fmt.Sprintf(`'"$(printf '\%03o')"'`, b) })
}

func replaceControls(text, except string, spell func(byte) string) string {
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		control := unicode.In(r, unicode.Cc, unicode.Bidi_Control) && !strings.ContainsRune(except, r)
		if control || r == utf8.RuneError && size == 1 {
			for i := range size {
				out.WriteString(spell(text[i]))
			}
		} else {
			out.WriteString(text[:size])
		}
		text = text[size:]
	}
	return out.String()
}

// Count words a number of things: "1 map", "1,200 maps".
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// GoesToFile reports whether data written to file stay clear of a progress
// line. On a terminal they would mix with it, and in a pipe the program at the
// other end may be drawing its own.
func GoesToFile(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}
