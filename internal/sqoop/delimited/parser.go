package delimited

import (
	"errors"
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/sqoop/value"
	"github.com/riffle-mr/riffle/streaming"
)

// A state is the parser's place in a field.
type state uint8

const (
	atStart state = iota
	bare
	enclosed
	closed
)

var (
	errAfterClose = errors.New("text follows the closing quote of a field; if quotes inside values are escaped, add --input-escaped-by")
	lineFeed      = []byte{'\n'}
)

// A Parser turns the records of one file into rows. It takes the file in
// pieces that end at LF, whatever ends its records.
type Parser struct {
	syntax
	columns []value.Column
	emit    func(row []byte) error

	row     []byte // the fields so far, each with a tab after it
	fields  int
	text    []byte // of the current field
	state   state
	escaped bool // the last character was the escape
	marked  bool // the field has a needless escape
	afterCR bool // a CR has just ended a record

	line, firstLine, records int64
}

// NewParser returns a parser that lends each row to emit.
func NewParser(f Format, columns []value.Column, emit func(row []byte) error) *Parser {
	return &Parser{syntax: newSyntax(f), columns: columns, emit: emit}
}

// Line takes the next line of the file, without its LF.
func (p *Parser) Line(line []byte) error {
	if p.line++; p.betweenRecords() {
		p.firstLine = p.line
	}
	if len(p.text)+len(p.row) > lines.MaxLength {
		return fmt.Errorf("the record that starts on line %d is longer than the limit of %d MiB; is a quote left open?", p.firstLine, lines.MaxLength>>20)
	}
	if p.newlines() {
		if err := p.feed(line); err != nil {
			return err
		}
		return p.feed(lineFeed)
	}
	// LF is data here, but the last one may be an editor's or the engine's.
	if p.line > 1 {
		if err := p.feed(lineFeed); err != nil {
			return err
		}
	}
	return p.feed(line)
}

// End takes the end of the file.
func (p *Parser) End() error {
	switch {
	case p.betweenRecords():
		return nil
	case p.state == enclosed:
		return fmt.Errorf("the record that starts on line %d has a %s that is never closed", p.firstLine, p.Enclose)
	case p.escaped || p.newlines():
		return fmt.Errorf("the file ends after an escape, inside the record that starts on line %d; is it cut off?", p.firstLine)
	}
	return p.endRecord()
}

func (p *Parser) betweenRecords() bool { return p.fields == 0 && p.state == atStart }

func (p *Parser) feed(text []byte) error {
	for len(text) > 0 {
		t, width := ordinary, p.skip(text)
		if width == 0 {
			t, width = p.token(text)
		}
		if err := p.take(t, text[:width]); err != nil {
			if !p.newlines() {
				err = fmt.Errorf("record %d: %w", p.records+1, err)
			}
			return err
		}
		text = text[width:]
	}
	return nil
}

// take acts on a token, or on a run of ordinary bytes.
func (p *Parser) take(t token, text []byte) error {
	afterCR := p.afterCR
	p.afterCR = false
	switch {
	case p.escaped:
		p.escaped, p.marked = false, p.marked || t == ordinary
	case t == ordinary && p.state != closed:
	case t == encloser && p.state == atStart:
		p.state = enclosed
		return nil
	case t == encloser && p.state == enclosed:
		p.state = closed
		return nil
	case t == encloser && p.state == closed: // doubled, as in CSV
		p.state = enclosed
	case t == escaper && p.state != closed:
		p.escaped, text = true, nil
	case p.state == enclosed:
	case t == fieldEnd:
		return p.endField()
	case t == lineEnd && afterCR && text[0] == '\n':
		return nil
	case t == lineEnd:
		p.afterCR = text[0] == '\r'
		return p.endRecord()
	case p.state == closed:
		return errAfterClose
	}
	if p.text = append(p.text, text...); p.state == atStart {
		p.state = bare
	}
	return nil
}

func (p *Parser) endField() (err error) {
	if p.fields == len(p.columns) {
		return p.wrongCount(fmt.Sprintf("field %d, %.60q, has no column", p.fields+1, p.text))
	}
	c := &p.columns[p.fields]
	if p.isNull(c.Kind) {
		p.row = append(p.row, streaming.Null...)
	} else if p.row, err = c.Kind.AppendField(p.row, p.text); err != nil {
		return fmt.Errorf("column %s: %.60q: %w", c.Name, p.text, err)
	}
	p.row, p.text, p.state, p.marked = append(p.row, '\t'), p.text[:0], atStart, false
	p.fields++
	return nil
}

func (p *Parser) isNull(kind value.Kind) bool {
	null := p.null(kind)
	if p.marked { // MySQL's own files have \N where Sqoop's have \\N.
		rest, escaped := strings.CutPrefix(null, p.Escape)
		return escaped && string(p.text) == rest
	}
	return string(p.text) == null || len(p.text) == 0 && kind != value.Text && kind != value.Binary
}

func (p *Parser) endRecord() error {
	if p.betweenRecords() && len(p.columns) > 1 {
		return nil // a blank line
	}
	if err := p.endField(); err != nil {
		return err
	}
	if p.fields < len(p.columns) {
		return p.wrongCount("column " + p.columns[p.fields].Name + " has no field")
	}
	row := p.row[:len(p.row)-1]
	p.row, p.fields, p.firstLine = p.row[:0], 0, p.line
	p.records++
	return p.emit(row)
}

func (p *Parser) wrongCount(problem string) error {
	names := make([]string, len(p.columns))
	for i, c := range p.columns {
		names[i] = c.Name
	}
	return fmt.Errorf("%s: a record must have %d fields (%s), divided by %q; check --columns, and that the delimiters, enclosing and escaping are the file's",
		problem, len(names), strings.Join(names, ", "), p.Field)
}
