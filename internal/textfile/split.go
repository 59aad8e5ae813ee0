package textfile

import (
	"bytes"
	"errors"
)

const bom = "\uFEFF"

var (
	errNUL = errors.New("the line has NUL bytes, so the file is not text or is UTF-16, " +
		"which is read only from a local, uncompressed file with a byte-order mark; save it as UTF-8")
	errOpenQuote  = errors.New("a quote is not closed; close it, and keep each row on one line")
	errAfterQuote = errors.New(`text follows a closing quote; quote the whole field, and write a quote inside it as ""`)
)

// A Splitter cuts lines into fields. The zero value finds each line's separator.
type Splitter struct {
	// Separator divides the fields. If it is 0, each line is cut at the first of
	// these that it has outside quotes: tab, semicolon, comma, a run of spaces.
	Separator byte
	// Literal keeps quotes, and spaces around a field, as ImportTsv does.
	Literal bool

	fields   [][]byte
	unquoted []byte
}

// Split returns the fields of a line, which are valid until the next call and
// while the line is. It returns none for a line that holds no data: one that is
// blank, has only separators, or is Excel's "sep=;".
func (s *Splitter) Split(line []byte) ([][]byte, error) {
	fields, _, err := s.split(line)
	return fields, err
}

func (s *Splitter) split(line []byte) (fields [][]byte, separator byte, err error) {
	// Files joined by cat have a byte-order mark on lines other than the first.
	for len(line) >= len(bom) && string(line[:len(bom)]) == bom {
		line = line[len(bom):]
	}
	if bytes.IndexByte(line, 0) >= 0 {
		return nil, 0, errNUL
	}
	if len(line) == len("sep=;") && string(line[:4]) == "sep=" && (isSeparator(line[4]) || line[4] == s.Separator) {
		return nil, 0, nil
	}
	if separator = s.Separator; separator == 0 {
		separator = findSeparator(line)
	}
	if separator == ' ' && !s.Literal {
		line = trimSpaces(line)
	}
	s.fields, s.unquoted = s.fields[:0], s.unquoted[:0]
	blank := true
	for more := true; more; {
		var field []byte
		if s.Literal {
			field, line, more = cut(line, separator)
		} else if field, line, more, err = s.cutField(line, separator); err != nil {
			return nil, 0, err
		}
		s.fields = append(s.fields, field)
		blank = blank && len(trimSpaces(field)) == 0
	}
	if blank {
		return nil, 0, nil
	}
	return s.fields, separator, nil
}

// cutField takes one field, without its padding or quotes.
func (s *Splitter) cutField(line []byte, separator byte) (field, rest []byte, more bool, err error) {
	line = trimLeadingSpaces(line)
	if len(line) > 0 && (line[0] == '"' || line[0] == '\'' && s.Separator == 0) {
		end := closingQuote(line)
		padding, rest, more := cut(line[end+1:], separator)
		if end > 0 && len(trimLeadingSpaces(padding)) == 0 {
			return s.unquote(line[1:end], line[0]), rest, more, nil
		}
		// An apostrophe that encloses nothing is part of a name: 't Hooft.
		if line[0] == '"' && end < 0 {
			return nil, nil, false, errOpenQuote
		} else if line[0] == '"' {
			return nil, nil, false, errAfterQuote
		}
	}
	field, rest, more = cut(line, separator)
	return trimSpaces(field), rest, more, nil
}

// unquote undoes the doubling of quotes inside a quoted field.
func (s *Splitter) unquote(field []byte, quote byte) []byte {
	if bytes.IndexByte(field, quote) < 0 {
		return field
	}
	start := len(s.unquoted)
	for i := 0; i < len(field); i++ {
		s.unquoted = append(s.unquoted, field[i])
		if field[i] == quote {
			i++
		}
	}
	return s.unquoted[start:]
}

// closingQuote returns the index of the quote that closes text[0], or -1.
func closingQuote(text []byte) int {
	for i := 1; ; i += 2 {
		n := bytes.IndexByte(text[i:], text[0])
		if n < 0 {
			return -1
		}
		if i += n; i+1 == len(text) || text[i+1] != text[0] {
			return i
		}
	}
}

// strength ranks the separators: the rarer a character is inside a name, the
// surer it is to be the separator.
var strength = [256]uint8{' ': 1, ',': 2, ';': 3, '\t': 4}

func isSeparator(b byte) bool { return strength[b] > 0 }

func findSeparator(line []byte) byte {
	best := byte(' ')
	for i := 0; i < len(line); i++ {
		b := line[i]
		if b > ';' {
			continue
		}
		if strength[b] > strength[best] {
			best = b
		} else if (b == '"' || b == '\'') && (i == 0 || isSeparator(line[i-1])) {
			if end := i + closingQuote(line[i:]); end > i && (end+1 == len(line) || isSeparator(line[end+1])) {
				i = end
			}
		}
	}
	return best
}

func cut(line []byte, separator byte) (field, rest []byte, more bool) {
	if i := bytes.IndexByte(line, separator); i >= 0 {
		return line[:i], line[i+1:], true
	}
	return line, nil, false
}

func trimLeadingSpaces(b []byte) []byte {
	for len(b) > 0 && b[0] == ' ' {
		b = b[1:]
	}
	return b
}

func trimSpaces(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] == ' ' {
		b = b[:len(b)-1]
	}
	return trimLeadingSpaces(b)
}
