// Package keys decides where a map's output key goes: its place in the sort
// order, and its reducer. It follows Hadoop's KeyFieldBasedComparator and
// partitioners, quirks included. Nothing here allocates for each key.
package keys

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A selector is one -k option: a stretch of the key, and how it compares.
type selector struct {
	from, to         position
	numeric, reverse bool
	padded           bool // spaces may come before a number
	fields           splitter
}

// A position counts from 1. At a selector's end, field 0 is the end of the key
// and char 0 is the end of the field.
type position struct{ field, char int }

// A splitter finds a key's fields.
type splitter struct {
	separator []byte
	step      int // how far past the start of a separator the search resumes
}

// hadoopSplitter resumes one byte after each match, as KeyFieldHelper does,
// although offsets advance by the whole separator.
func hadoopSplitter(separator string) splitter { return splitter{[]byte(separator), 1} }

var keyOption = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d+)(?:\.(\d+))?([nr]*)(?:,(\d+)(?:\.(\d+))?([nr]*))?$`)
})

// parseSelectors reads options as KeyFieldHelper.parseOption does: words other
// than -k, -n, -r and -nr are ignored.
func parseSelectors(options string, fields splitter) ([]selector, error) {
	if options == "" {
		return nil, nil
	}
	var selectors []selector
	whole := selector{from: position{1, 1}, fields: fields}
	words := strings.Fields(options)
	for i := 0; i < len(words); i++ {
		word := words[i]
		whole.numeric = whole.numeric || word == "-n" || word == "-nr"
		whole.reverse = whole.reverse || word == "-r" || word == "-nr"
		spec, isKey := strings.CutPrefix(word, "-k")
		if isKey && spec == "" && i+1 < len(words) {
			i++
			spec = words[i]
		}
		if !isKey || spec == "" {
			continue
		}
		s, err := parseSelector(spec)
		if err != nil {
			return nil, err
		}
		s.fields = fields
		selectors = append(selectors, s)
	}
	for i := range selectors {
		if s := &selectors[i]; !s.numeric && !s.reverse {
			s.numeric, s.reverse = whole.numeric, whole.reverse
		}
	}
	if len(selectors) == 0 {
		selectors = append(selectors, whole)
	}
	return selectors, nil
}

func parseSelector(spec string) (selector, error) {
	match := keyOption().FindStringSubmatch(spec)
	if match == nil {
		return selector{}, fmt.Errorf("-k%s is not of the form -kFIELD[.CHAR][nr][,FIELD[.CHAR][nr]], such as -k2,2nr", spec)
	}
	flags := match[3] + match[6]
	s := selector{from: position{1, 1}, numeric: strings.Contains(flags, "n"), reverse: strings.Contains(flags, "r")}
	for group, number := range []*int{1: &s.from.field, 2: &s.from.char, 4: &s.to.field, 5: &s.to.char} {
		if number == nil || match[group] == "" {
			continue
		}
		n, err := strconv.ParseInt(match[group], 10, 32)
		if err != nil {
			return selector{}, fmt.Errorf("-k%s: %s is too large", spec, match[group])
		}
		*number = int(n)
	}
	s.from.field = max(s.from.field, 1)
	if s.from == (position{1, 0}) {
		return selector{}, fmt.Errorf("-k%s starts before the key: characters count from 1", spec)
	}
	return s, nil
}

// locate returns the selected stretch of key, or false if the key ends before
// it starts. The end may lie before the start.
func (s *selector) locate(key []byte) (start, end int, ok bool) {
	var at cursor
	if !s.fields.advance(key, &at, s.from.field-1) {
		return 0, 0, false
	}
	if start = at.offset + s.from.char - 1; start >= len(key) {
		return 0, 0, false
	}
	if s.to.field == 0 {
		return start, len(key), true
	}
	skip := s.to.field - s.from.field
	if skip < 0 {
		at, skip = cursor{}, s.to.field-1
	}
	if !s.fields.advance(key, &at, skip) {
		return start, len(key), true
	}
	length := s.to.char
	if length == 0 {
		if length = s.fields.index(key[at.search:]); length < 0 {
			length = len(key)
		}
	}
	return start, min(at.offset+length, len(key)), true
}

// A cursor stands at the start of a field. Its two offsets differ only under
// Hadoop's handling of a separator longer than a byte.
type cursor struct{ offset, search int }

func (f *splitter) advance(key []byte, at *cursor, fields int) bool {
	for range fields {
		length := f.index(key[at.search:])
		if length < 0 {
			return false
		}
		at.offset += length + len(f.separator)
		at.search += length + f.step
	}
	return true
}

func (f *splitter) index(b []byte) int {
	if len(f.separator) == 1 {
		return bytes.IndexByte(b, f.separator[0])
	}
	return bytes.Index(b, f.separator)
}
