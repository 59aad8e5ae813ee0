package delimited

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/riffle-mr/riffle/internal/sqoop/value"
	"github.com/riffle-mr/riffle/streaming"
)

var (
	errFieldEnd = errors.New(`holds the field delimiter: add --escaped-by '\\' or --optionally-enclosed-by '\"', or choose another --fields-terminated-by`)
	errLineEnd  = errors.New(`holds a line end: add --escaped-by '\\' or --optionally-enclosed-by '\"', or remove line ends with --hive-drop-import-delims`)
	errEncloser = errors.New(`holds the enclosing character: add --escaped-by '\\'`)
	errLikeNull = errors.New(`would be read as NULL: choose another --null-string, such as '\\N', or add --escaped-by '\\'`)
)

// A Writer turns rows into records.
type Writer struct {
	// LikeNull counts the values that the user's own choice of a marker, the
	// empty string or a number, makes look like NULL.
	LikeNull int64

	syntax
	columns  []value.Column
	nulls    [][]byte  // by column, as they are written
	suspects []byte    // a row with none of these has no token, except behind a backslash
	short    *shortcut // nil if the format or the columns allow none
	spelled  []byte
	stripped []byte
}

// NewWriter returns a writer of rows with these columns.
func NewWriter(f Format, columns []value.Column) (*Writer, error) {
	w := &Writer{syntax: newSyntax(f), columns: columns}
	for b, starts := range w.starts {
		if (starts || b == 1 && f.Strip) && len(streaming.AppendField(nil, []byte{byte(b)})) == 1 {
			w.suspects = append(w.suspects, byte(b))
		}
	}
	for _, c := range columns {
		null, err := w.appendProtected(nil, []byte(f.null(c.Kind)), -1)
		if err != nil {
			return nil, fmt.Errorf("the null string %q %w", f.null(c.Kind), err)
		}
		w.nulls = append(w.nulls, null)
	}
	w.short = w.newShortcut()
	return w, nil
}

// AppendRecord appends the record of a row, with its line delimiter. It fails
// on a value that could not be read back.
func (w *Writer) AppendRecord(dst, row []byte) ([]byte, error) {
	if w.short != nil && len(row) <= maxShort {
		if record, ok := w.short.appendRecord(dst, row); ok {
			return record, nil
		}
	}
	plain, escapes := w.isPlain(row), bytes.IndexByte(row, '\\') >= 0
	for i := range w.columns {
		c := &w.columns[i]
		field, rest, more := streaming.CutField(row)
		if row = rest; more != (i < len(w.columns)-1) {
			return nil, fmt.Errorf("the row does not have %d fields; has the table been altered?", len(w.columns))
		}
		switch {
		case c.IsNull(field):
			dst = append(dst, w.nulls[i]...)
		case plain && c.Kind.Verbatim() && string(field) != w.null(c.Kind) && (!escapes || bytes.IndexByte(field, '\\') < 0):
			dst = append(dst, field...)
		default:
			var err error
			if dst, err = w.appendValue(dst, c.Kind, field); err != nil {
				return nil, fmt.Errorf("column %s: the value %.60q %w", c.Name, w.spelled, err)
			}
		}
		if more && len(w.Field) == 1 {
			dst = append(dst, w.Field[0]) // much quicker than a copy
		} else if more {
			dst = append(dst, w.Field...)
		}
	}
	return append(dst, w.Line...), nil
}

// byteOrderMark would be dropped from the start of a file, unless it is protected.
const byteOrderMark = "\ufeff"

func (w *Writer) isPlain(row []byte) bool {
	for _, b := range w.suspects {
		if bytes.IndexByte(row, b) >= 0 {
			return false
		}
	}
	return !w.EncloseAll && !startsWith(row, byteOrderMark)
}

func (w *Writer) appendValue(dst []byte, kind value.Kind, field []byte) ([]byte, error) {
	if w.spelled = kind.Append(w.spelled[:0], field); w.Strip && kind == value.Text {
		w.strip()
	}
	if string(w.spelled) != w.null(kind) {
		return w.appendProtected(dst, w.spelled, -1)
	}
	if kind != value.Text || len(w.spelled) == 0 {
		w.LikeNull++
		return w.appendProtected(dst, w.spelled, -1)
	}
	// The last character, since other readers would take \null for a line feed and "ull".
	_, width := utf8.DecodeLastRune(w.spelled)
	last := len(w.spelled) - width
	if t, _ := w.token(w.spelled[last:]); t != ordinary || w.Escape == "" || w.Escape == w.Enclose {
		return nil, errLikeNull
	}
	return w.appendProtected(dst, w.spelled, last)
}

func (w *Writer) strip() {
	out := w.stripped[:0]
	for _, b := range w.spelled {
		if b == '\n' || b == '\r' || b == 1 {
			out = append(out, w.Replacement...)
		} else {
			out = append(out, b)
		}
	}
	w.spelled, w.stripped = out, w.spelled
}

// appendProtected encloses and escapes text, with a needless escape at mark unless that is negative.
func (w *Writer) appendProtected(dst, text []byte, mark int) ([]byte, error) {
	var found token
	for i := w.skip(text); i < len(text); i += 1 + w.skip(text[i+1:]) {
		t, _ := w.token(text[i:])
		found |= t
	}
	needsEnclosing, escaped := fieldEnd|lineEnd, encloser|escaper
	if w.Escape == w.Enclose {
		needsEnclosing |= encloser
	}
	marked := startsWith(text, byteOrderMark)
	enclose := w.Enclose != "" && (w.EncloseAll || marked || found&needsEnclosing != 0)
	if w.Enclose == "" {
		if escaped |= fieldEnd | lineEnd; marked {
			mark = 0
		}
	}
	switch {
	case w.Escape != "":
	case found&escaped&fieldEnd != 0:
		return nil, errFieldEnd
	case found&escaped&lineEnd != 0:
		return nil, errLineEnd
	case found&encloser != 0 && (enclose || startsWith(text, w.Enclose)):
		return nil, errEncloser
	}

	if enclose {
		dst = append(dst, w.Enclose...)
	}
	if found&escaped == 0 && mark < 0 {
		dst = append(dst, text...)
	} else {
		for i, b := range text {
			if t, _ := w.token(text[i:]); t&escaped != 0 || i == mark {
				dst = append(dst, w.Escape...)
			}
			dst = append(dst, b)
		}
	}
	if enclose {
		dst = append(dst, w.Enclose...)
	}
	return dst, nil
}
