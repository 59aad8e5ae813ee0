package writer

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/streaming"
)

const valueShown = 60

// An encoder turns a row into the form that batches hold. That is the row
// format again, which LOAD DATA and SQL literals happen to share, but with no
// stray backslash, no generated column and every value as the server must see it.
type encoder struct {
	columns schema.Columns // what a row holds
	shorter schema.Columns // what rows hold instead, if the first one lacks the generated columns
	fields  [][]byte
	value   []byte
}

func newEncoder(l *Layout) *encoder { return &encoder{columns: l.Fields, shorter: l.stored} }

// appendRow appends the encoded row and a newline to dst.
func (e *encoder) appendRow(dst, line []byte) ([]byte, error) {
	e.fields = streaming.SplitRow(e.fields[:0], line)
	if len(e.fields) == len(e.shorter) {
		e.columns = e.shorter
	}
	e.shorter = nil
	// Hadoop puts a tab after a key that has no value.
	if len(e.columns) == 1 && len(e.fields) == 2 && len(e.fields[1]) == 0 {
		e.fields = e.fields[:1]
	}
	if len(e.fields) != len(e.columns) {
		return nil, e.wrongCount(line)
	}
	escaped := bytes.IndexByte(line, '\\') >= 0
	for i, field := range e.fields {
		c := &e.columns[i]
		if c.Generated {
			continue
		}
		var err error
		if escaped && bytes.IndexByte(field, '\\') >= 0 {
			dst, err = e.appendEscaped(dst, c, field)
		} else {
			dst, err = appendValue(dst, c, field)
		}
		if err != nil {
			return nil, fmt.Errorf("column %s (%s): %s %w", c.Name, c.Type, excerpt(field), err)
		}
		dst = append(dst, '\t')
	}
	dst[len(dst)-1] = '\n'
	return dst, nil
}

func (e *encoder) appendEscaped(dst []byte, c *schema.Column, field []byte) ([]byte, error) {
	if streaming.IsNull(field) {
		// The server would put the current time in a TIMESTAMP.
		if !c.Nullable && !c.AutoIncrement {
			return nil, errors.New("is NULL, which the column does not allow")
		}
		return append(dst, field...), nil
	}
	e.value = streaming.AppendUnescaped(e.value[:0], field)
	// This only checks: a type whose values need rewriting accepts none with an escape.
	if _, err := appendValue(dst, c, e.value); err != nil {
		return nil, err
	}
	return streaming.AppendField(dst, e.value), nil
}

func (e *encoder) wrongCount(line []byte) error {
	if len(line) == 0 {
		return errors.New("the line is blank: remove it")
	}
	got, want := len(e.fields), len(e.columns)
	problem := fmt.Sprintf("field %d, %s, has no column", want+1, excerpt(e.fields[min(want, got-1)]))
	if got < want {
		problem = fmt.Sprintf("column %s has no field in %s", e.columns[got].Name, excerpt(line))
	}
	return fmt.Errorf("%s: expected %d tab-separated fields (%s) but found %d; the columns option says which columns a row holds",
		problem, want, strings.Join(e.columns.Names(), ", "), got)
}

func excerpt(field []byte) string {
	switch {
	case streaming.IsNull(field):
		return streaming.Null
	case len(field) > valueShown:
		return fmt.Sprintf("%q...", field[:valueShown])
	}
	return fmt.Sprintf("%q", field)
}
