package writer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/streaming"
)

// statements writes the SQL for encoded rows. What it returns is borrowed until the next call.
type statements struct {
	*Layout
	insertHead, insertTail string
	updateHead             string
	assignments, matches   []term

	sql    []byte
	fields [][]byte
}

// A term is SQL that the literal of one field follows.
type term struct {
	sql   string
	field int
}

func newStatements(l *Layout) *statements {
	s := &statements{
		Layout:      l,
		insertHead:  fmt.Sprintf("INSERT INTO %s (%s) VALUES ", l.table.SQL(), l.stored.Join(", ", schema.Column.SQL)),
		updateHead:  "UPDATE " + l.table.SQL(),
		assignments: l.terms(" SET ", ", ", l.changed),
		matches:     l.terms(" WHERE ", " AND ", l.Key),
	}
	if l.target.Mode == Upsert {
		s.insertTail = " ON DUPLICATE KEY UPDATE " + l.changed.Join(", ", func(c schema.Column) string {
			if c.AutoIncrement { // a NULL in the row must not renumber the one in the table
				return c.SQL() + " = " + c.SQL()
			}
			return c.SQL() + " = VALUES(" + c.SQL() + ")"
		})
	}
	return s
}

func (l *Layout) terms(first, next string, columns schema.Columns) []term {
	terms := make([]term, len(columns))
	for i, c := range columns {
		terms[i] = term{first + c.SQL() + " = ", l.stored.Index(c.Name)}
		first = next
	}
	return terms
}

// strict returns SQL that takes the rows in order and refuses a bad one: an
// INSERT, or an UPDATE for each row.
func (s *statements) strict(rows []row) []byte {
	s.sql = s.sql[:0]
	if s.target.Mode != Update {
		s.sql = append(s.sql, s.insertHead...)
		s.appendTuples("(", rows)
		s.sql = append(s.sql, s.insertTail...)
		return s.sql
	}
	for _, r := range rows {
		s.fields = streaming.SplitRow(s.fields[:0], r.text)
		s.sql = append(s.sql, s.updateHead...)
		s.appendTerms(s.assignments)
		s.appendTerms(s.matches)
		s.sql = append(s.sql, ';')
	}
	return s.sql[:len(s.sql)-1]
}

// joinedUpdate returns one UPDATE for two or more rows whose keys all differ.
func (s *statements) joinedUpdate(rows []row) []byte {
	s.sql = append(s.sql[:0], s.updateHead+" AS t JOIN (SELECT "...)
	s.fields = streaming.SplitRow(s.fields[:0], rows[0].text)
	for i, c := range s.stored {
		s.sql = append(appendLiteral(s.sql, c.Kind, s.fields[i]), " AS "+c.SQL()+","...)
	}
	s.sql = append(s.sql[:len(s.sql)-1], " UNION ALL VALUES "...)
	if s.facts.mariaDB {
		s.appendTuples("(", rows[1:])
	} else {
		s.appendTuples("ROW(", rows[1:])
	}
	pair := func(c schema.Column) string { return "t." + c.SQL() + " = v." + c.SQL() }
	// From column to column the server copies with fewer checks than from an
	// expression: MariaDB cuts text that is too long for a TINYTEXT, in silence.
	assign := func(c schema.Column) string { return "t." + c.SQL() + " = COALESCE(v." + c.SQL() + ")" }
	s.sql = append(s.sql, ") AS v ON "+s.Key.Join(" AND ", pair)+" SET "+s.changed.Join(", ", assign)...)
	return s.sql
}

// load returns the LOAD DATA statement for a source of encoded rows.
func (s *statements) load(source string) string {
	// MySQL refuses arbitrary bytes in a utf8mb4 file, even for a BLOB. In a
	// binary file it converts no text, so text that needs it takes a detour.
	charset := "utf8mb4"
	if slices.ContainsFunc(s.stored, func(c schema.Column) bool { return isBytes(c.Kind) }) {
		charset = "binary"
	}
	var targets, conversions []string
	for i, c := range s.stored {
		isText := c.Kind == schema.Text || c.Kind == schema.Enum
		if charset == "binary" && (c.Kind == schema.Other || isText && c.Charset != "utf8mb4") {
			targets = append(targets, fmt.Sprintf("@v%d", i))
			conversions = append(conversions, fmt.Sprintf("%s = CONVERT(@v%d USING utf8mb4)", c.SQL(), i))
		} else {
			targets = append(targets, c.SQL())
		}
	}
	sql := fmt.Sprintf("LOAD DATA LOCAL INFILE 'Reader::%s' INTO TABLE %s CHARACTER SET %s (%s)",
		source, s.table.SQL(), charset, strings.Join(targets, ", "))
	if len(conversions) > 0 {
		sql += " SET " + strings.Join(conversions, ", ")
	}
	return sql
}

func (s *statements) appendTerms(terms []term) {
	for _, t := range terms {
		s.sql = appendLiteral(append(s.sql, t.sql...), s.stored[t.field].Kind, s.fields[t.field])
	}
}

func (s *statements) appendTuples(open string, rows []row) {
	sql := s.sql
	for _, r := range rows {
		sql = append(sql, open...)
		rest := r.text
		for i := range s.stored {
			var field []byte
			field, rest, _ = streaming.CutField(rest)
			sql = append(appendLiteral(sql, s.stored[i].Kind, field), ',')
		}
		sql = append(sql[:len(sql)-1], "),"...)
	}
	s.sql = sql[:len(sql)-1]
}

func isBytes(kind schema.Kind) bool {
	return kind == schema.Binary || kind == schema.Opaque || kind == schema.Bit
}

// appendLiteral appends an encoded field as SQL. The encoder has seen to it that
// a number is only a number, and that every backslash starts an escape.
func appendLiteral(dst []byte, kind schema.Kind, field []byte) []byte {
	switch {
	case streaming.IsNull(field):
		return append(dst, "NULL"...)
	case kind == schema.Integer || kind == schema.Decimal:
		return append(dst, field...)
	case isBytes(kind):
		dst = append(dst, "_binary"...)
	}
	dst = append(dst, '\'')
	for {
		quote := bytes.IndexByte(field, '\'')
		if quote < 0 {
			return append(append(dst, field...), '\'')
		}
		dst, field = append(append(dst, field[:quote+1]...), '\''), field[quote+1:]
	}
}
