package importtsv

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/textfile"
	"github.com/riffle-mr/riffle/streaming"
)

// maxKeyLength is HBase's limit on a row key.
const maxKeyLength = math.MaxInt16

// ErrAmbiguous marks a line that can be read in two ways. It is not a bad line
// to be skipped: a setting must decide.
var ErrAmbiguous = errors.New("the file can be read in two ways")

// A Row is a parsed line. It is borrowed: the next line overwrites it.
type Row struct {
	// Key is the row key as AppendKey spells it, then any TimeMark and timestamp.
	// It is empty for a line with no data.
	Key []byte
	// Values are those of the columns, in the row format.
	Values []byte
	// Header says that the line names the columns.
	Header bool
}

// A Parser turns lines into rows.
type Parser struct {
	settings *Settings
	splitter textfile.Splitter
	// plainTabs is the number of tabs in a line that is a row as it stands, 0
	// for any number, or -1 if the settings allow no such line.
	plainTabs int
	atStart   bool

	key, values []byte
}

// NewParser returns a parser for lines that start a file, if atStart, or are
// from somewhere within it.
func NewParser(s *Settings, atStart bool) *Parser {
	p := &Parser{settings: s, atStart: atStart, plainTabs: -1}
	p.splitter = textfile.Splitter{Separator: s.Separator, Literal: s.Quotes != Yes}
	if s.Separator == '\t' && s.KeyField == 0 && s.TimeField < 0 && s.Quotes != Yes && !s.SkipEmptyColumns {
		p.plainTabs = len(s.Columns)
	}
	return p
}

// special counts a byte that needs a closer look above the tabs, in one sum.
const special = 1 << 32

var byteWeights = func() (weights [256]uint64) {
	for b := range keyEscape + 1 {
		weights[b] = special
	}
	weights['\t'], weights['\\'], weights['"'] = 1, special, special
	return weights
}()

// Parse reads one line.
func (p *Parser) Parse(line []byte) (Row, error) {
	// A first byte of 0xEF may start a byte-order mark.
	if p.plainTabs < 0 || p.atStart || len(line) == 0 || line[0] <= ' ' || line[0] == 0xEF {
		return p.parseFields(line)
	}
	var weight uint64
	for _, b := range line {
		weight += byteWeights[b]
	}
	if weight == 0 || weight >= special || p.plainTabs > 0 && weight != uint64(p.plainTabs) {
		return p.parseFields(line)
	}
	key, values, _ := streaming.CutField(line)
	if len(key) > maxKeyLength || key[len(key)-1] == ' ' {
		return p.parseFields(line)
	}
	return Row{Key: key, Values: values}, nil
}

func (p *Parser) parseFields(line []byte) (Row, error) {
	s := p.settings
	fields, err := p.splitter.Split(line)
	if fields == nil && err == nil {
		return Row{}, nil
	}
	first := p.atStart
	p.atStart = false
	if first && s.Header == Yes {
		return Row{Header: true}, nil
	}
	if err != nil {
		return Row{}, err
	}
	// A spreadsheet may add empty columns at the end.
	for s.Fields() > 0 && len(fields) > s.Fields() && len(fields[len(fields)-1]) == 0 {
		fields = fields[:len(fields)-1]
	}
	if err := p.check(line, fields); err != nil {
		return Row{}, err
	}
	if first && s.Header == Unset {
		if header, err := p.isHeader(fields); header || err != nil {
			return Row{Header: header}, err
		}
	}
	p.key = AppendKey(p.key[:0], fields[s.KeyField])
	if s.TimeField >= 0 {
		millis, err := streaming.ParseInt(fields[s.TimeField])
		if err != nil || millis < 0 || millis == math.MaxInt64 {
			return Row{}, fmt.Errorf("the timestamp %.40q, in field %d, is not milliseconds since 1970", fields[s.TimeField], s.TimeField+1)
		}
		p.key = strconv.AppendInt(append(p.key, TimeMark), millis, 10)
	}
	return Row{Key: p.key, Values: p.appendValues(fields)}, nil
}

// appendValues gives NULL for the columns that a short line lacks, for which
// ImportTsv stores no cell either.
func (p *Parser) appendValues(fields [][]byte) []byte {
	s, values := p.settings, p.values[:0]
	for i := range max(len(fields), s.Fields()) {
		switch {
		case i == s.KeyField || i == s.TimeField:
			continue
		case i >= len(fields) || len(fields[i]) == 0 && s.SkipEmptyColumns:
			values = append(values, streaming.Null...)
		default:
			values = streaming.AppendField(values, fields[i])
		}
		values = append(values, '\t')
	}
	p.values = values
	return values[:len(values)-1]
}

func (p *Parser) check(line []byte, fields [][]byte) error {
	s := p.settings
	switch {
	case len(fields) == 1:
		return p.noSeparator(line)
	case s.Fields() > 0 && len(fields) > s.Fields():
		return fmt.Errorf("the line has %d fields, but the key and the columns (%s) make %d: name every field in %s, or take the %q out of the value",
			len(fields), strings.Join(s.Columns, ", "), s.Fields(), Columns, s.Separator)
	case len(fields) <= s.KeyField:
		return fmt.Errorf("the line ends before field %d, the row key", s.KeyField+1)
	case len(fields) <= s.TimeField:
		return fmt.Errorf("the line ends before field %d, the timestamp", s.TimeField+1)
	case len(fields[s.KeyField]) == 0:
		return fmt.Errorf("the row key, in field %d, is empty", s.KeyField+1)
	case len(fields[s.KeyField]) > maxKeyLength:
		return fmt.Errorf("the row key has %d bytes, and HBase allows %d", len(fields[s.KeyField]), maxKeyLength)
	}
	if s.Quotes != Unset {
		return nil
	}
	for i, field := range fields {
		if doubt := spreadsheetSign(field, i == s.KeyField); doubt != "" {
			return fmt.Errorf("%w: field %d %s; set %s=true to remove quotes and padding, or %[4]s=false to store them as ImportTsv does", ErrAmbiguous, i+1, doubt, Quotes)
		}
	}
	return nil
}

// spreadsheetSign says what, in a field that ImportTsv would store as it is,
// was probably not meant as data.
func spreadsheetSign(field []byte, isKey bool) string {
	if len(field) < 2 {
		return ""
	}
	first, inner, last := field[0], field[1:len(field)-1], field[len(field)-1]
	switch {
	case first == '"' && bytes.Count(field, []byte{'"'})%2 == 1:
		return "opens a quote that it does not close, as if a separator or a line end were quoted"
	case first == '"' && last == '"' && (isKey || bytes.Contains(inner, []byte(`""`))):
		return "is in quotes"
	case isKey && (first == ' ' || last == ' '):
		return "is a row key with a space around it"
	}
	return ""
}

func (p *Parser) noSeparator(line []byte) error {
	for _, other := range []byte("\t;,|\x01") {
		if other != p.settings.Separator && bytes.IndexByte(line, other) >= 0 {
			spelt := strings.Trim(strconv.Quote(string(other)), `"`)
			return fmt.Errorf("the line has no %q between its fields: if %q separates them, set %s='%s'", p.settings.Separator, other, Separator, spelt)
		}
	}
	return fmt.Errorf("the line has no %q between a key and a value: put one there, or delete the line if it is a title or a note", p.settings.Separator)
}

// keyHeadings are unlikely as row keys, and likely above a column of them.
var keyHeadings = []string{"key", "rowkey", "row key", "row_key", "id", "hbase_row_key"}

// isHeader recognises a first line that names the columns.
func (p *Parser) isHeader(fields [][]byte) (bool, error) {
	s := p.settings
	key := strings.ToLower(string(bytes.TrimSpace(fields[s.KeyField])))
	columns := s.Columns
	named := len(fields) == s.Fields()
	for i, field := range fields {
		if !named || i == s.KeyField || i == s.TimeField {
			continue
		}
		heading := string(bytes.TrimSpace(field))
		_, qualifier, _ := strings.Cut(columns[0], ":")
		named, columns = strings.EqualFold(heading, columns[0]) || heading != "" && strings.EqualFold(heading, qualifier), columns[1:]
	}
	if named && (strings.HasSuffix(key, "key") || strings.HasSuffix(key, "id")) {
		return true, nil
	}
	if slices.Contains(keyHeadings, key) {
		return false, fmt.Errorf("%w: its first line looks like a header; set %s=true to skip it, or %[2]s=false to load it", ErrAmbiguous, Header)
	}
	// A spreadsheet fills a title's line with empty fields.
	filled := slices.DeleteFunc(slices.Clone(fields), func(field []byte) bool { return len(field) == 0 })
	if len(filled) == 1 && strings.Contains(key, " ") {
		return false, fmt.Errorf("%w: its first line looks like a title; delete it, or set %s=false to load it", ErrAmbiguous, Header)
	}
	return false, nil
}
