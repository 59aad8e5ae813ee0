// Package importtsv is what the job bulk-prep and the planner must agree on:
// how a line of a person's file becomes a row, under the settings of HBase's
// ImportTsv, and how a row key is spelt in the shuffle.
package importtsv

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The job's properties. Those that start with importtsv are ImportTsv's own.
const (
	Columns          = "importtsv.columns"
	Separator        = "importtsv.separator"
	SkipBadLines     = "importtsv.skip.bad.lines"
	SkipEmptyColumns = "importtsv.skip.empty.columns"
	Quotes           = "bulkprep.quotes"
	Header           = "bulkprep.header"
)

// The names in a column list that are not columns.
const (
	RowKey       = "HBASE_ROW_KEY"
	TimestampKey = "HBASE_TS_KEY"
)

// A Choice is a setting that may be left to the data.
type Choice int8

// The values of a Choice.
const (
	Unset Choice = iota
	Yes
	No
)

// Settings say how to read a file.
type Settings struct {
	// Columns are those of the data, as family:qualifier. If there are none,
	// a line is a key and then any number of values.
	Columns []string
	// KeyField and TimeField are positions in a line; TimeField is -1 if absent.
	KeyField, TimeField int

	Separator                      byte
	SkipBadLines, SkipEmptyColumns bool
	Quotes, Header                 Choice
}

// ReadSettings checks the properties that get returns, "" for one that is not set.
func ReadSettings(get func(property string) string) (*Settings, error) {
	s := &Settings{TimeField: -1}
	if err := s.readColumns(get(Columns)); err != nil {
		return nil, fmt.Errorf("%s=%s: %w", Columns, get(Columns), err)
	}
	var err error
	if s.Separator, err = readSeparator(get(Separator)); err != nil {
		return nil, err
	}
	var skipBad, skipEmpty Choice
	for property, choice := range map[string]*Choice{SkipBadLines: &skipBad, SkipEmptyColumns: &skipEmpty, Quotes: &s.Quotes, Header: &s.Header} {
		switch value := get(property); strings.ToLower(strings.TrimSpace(value)) {
		case "":
		case "true":
			*choice = Yes
		case "false":
			*choice = No
		default:
			return nil, fmt.Errorf("%s is %q; it must be true or false", property, value)
		}
	}
	s.SkipBadLines, s.SkipEmptyColumns = skipBad == Yes, skipEmpty == Yes
	if s.Quotes == Unset && (s.Separator == ',' || s.Separator == ';') {
		s.Quotes = Yes
	}
	return s, nil
}

func (s *Settings) readColumns(list string) error {
	if list == "" {
		return nil
	}
	var names []string
	for name := range strings.SplitSeq(list, ",") {
		name = strings.TrimSpace(name)
		switch {
		case name == RowKey:
			s.KeyField = len(names)
		case name == TimestampKey:
			s.TimeField = len(names)
		case name == "HBASE_ATTRIBUTES_KEY" || name == "HBASE_CELL_VISIBILITY" || name == "HBASE_CELL_TTL":
			return fmt.Errorf("%s is not supported; only %s and %s are", name, RowKey, TimestampKey)
		case name == "" || name[0] == ':':
			return fmt.Errorf("entry %d has no family; write family:qualifier", len(names)+1)
		default:
			if !strings.Contains(name, ":") {
				name += ":" // To ImportTsv a bare family is the column with an empty qualifier.
			}
			s.Columns = append(s.Columns, name)
		}
		if slices.Contains(names, name) {
			return fmt.Errorf("it names %s twice", name)
		}
		names = append(names, name)
	}
	if !slices.Contains(names, RowKey) || len(s.Columns) == 0 {
		return fmt.Errorf("it must name %s and at least one column, as in %[1]s,cf:name", RowKey)
	}
	return nil
}

// readSeparator also takes escapes, since a job's XML cannot hold a control character.
func readSeparator(text string) (byte, error) {
	if text == "" {
		return '\t', nil
	}
	character := text
	if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
		character = unquoted
	}
	if len(character) != 1 || strings.ContainsAny(character, "\x00\r\n") {
		return 0, fmt.Errorf(`%s is %q; it must be one byte, such as , or | or \t or \x01`, Separator, text)
	}
	return character[0], nil
}

// Fields returns how many fields a whole line has, or 0 if any number will do.
func (s *Settings) Fields() int {
	switch {
	case len(s.Columns) == 0:
		return 0
	case s.TimeField >= 0:
		return len(s.Columns) + 2
	}
	return len(s.Columns) + 1
}
