// Package delimited writes and reads the records of Sqoop's text files.
//
// The escape character makes the next character an ordinary one. It is doubled,
// and goes before the encloser or, if there is none, before a delimiter. The
// values (1, `a,"b`, NULL) are, with a backslash as the escape character:
//
//	1,a\,"b,null          no encloser
//	1,"a,\"b",null        --optionally-enclosed-by '"'
//	"1","a,\"b","null"    --enclosed-by '"'
//
// Beyond Sqoop, a needless escape tells text from the NULL that it would look
// like: nul\l is the word.
package delimited

import (
	"errors"
	"slices"

	"github.com/riffle-mr/riffle/internal/sqoop/value"
)

// A Format is a choice of delimiters, each one character.
type Format struct {
	Field, Line     string
	Enclose, Escape string // may be empty, or the same as in CSV
	EncloseAll      bool   // and not only the values that need it

	NullString, NullNonString string

	// Strip replaces LF, CR and byte 1 in text with Replacement.
	Strip       bool
	Replacement string
}

// Check refuses delimiters that could not be told apart.
func (f Format) Check() error {
	used := []string{f.Field, f.Line, f.Enclose}
	if f.Escape != f.Enclose {
		used = append(used, f.Escape)
	}
	if f.newlines() {
		used[1], used = "\n", append(used, "\r")
	}
	for i, character := range used {
		if character != "" && slices.Contains(used[:i], character) {
			return errors.New("the characters that end a field, end a line, enclose and escape must all differ")
		}
	}
	return nil
}

// newlines reports whether records are lines, which Hadoop ends at LF, CRLF or CR.
func (f *Format) newlines() bool { return f.Line == "\n" || f.Line == "\r" }

func (f *Format) null(kind value.Kind) string {
	if kind == value.Text {
		return f.NullString
	}
	return f.NullNonString
}

// A token is a character with a meaning, or a set of them.
type token uint8

const (
	fieldEnd token = 1 << iota
	lineEnd
	encloser
	escaper

	ordinary token = 0
)

// A syntax finds the tokens of a format.
type syntax struct {
	Format
	starts [256]bool // the first bytes of tokens
}

func newSyntax(f Format) syntax {
	s := syntax{Format: f}
	for _, character := range []string{f.Field, f.Line, f.Enclose, f.Escape} {
		if character != "" {
			s.starts[character[0]] = true
		}
	}
	if f.newlines() {
		s.starts['\n'], s.starts['\r'] = true, true
	}
	return s
}

// skip returns the length of the start of text that can hold no token.
func (s *syntax) skip(text []byte) int {
	for i, b := range text {
		if s.starts[b] {
			return i
		}
	}
	return len(text)
}

// token returns the token that text starts with and its width, which is 1 for an ordinary byte.
func (s *syntax) token(text []byte) (token, int) {
	switch {
	case startsWith(text, s.Field):
		return fieldEnd, len(s.Field)
	case (text[0] == '\n' || text[0] == '\r') && s.newlines():
		return lineEnd, 1
	case startsWith(text, s.Line):
		return lineEnd, len(s.Line)
	case startsWith(text, s.Enclose):
		return encloser, len(s.Enclose)
	case startsWith(text, s.Escape):
		return escaper, len(s.Escape)
	}
	return ordinary, 1
}

func startsWith(text []byte, character string) bool {
	return character != "" && len(text) > 0 && text[0] == character[0] &&
		(len(character) == 1 || len(text) >= len(character) && string(text[:len(character)]) == character)
}
