// Package schema tells what the columns of a table or a result are.
package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/sqltext"
)

// A Kind is a family of types that are spelled and compared alike.
type Kind int

// The kinds of column.
const (
	Other Kind = iota // text to us, but not to the server: JSON, UUID, INET6
	Integer
	Decimal
	Float
	Double
	Bit
	Year
	Date
	DateTime
	Timestamp
	Time
	Text
	Enum // and SET
	Binary
	Opaque // bytes with no order: geometry and vectors
)

var kinds = map[Kind]string{
	Integer:   "tinyint smallint mediumint int bigint",
	Decimal:   "decimal",
	Float:     "float",
	Double:    "double",
	Bit:       "bit",
	Year:      "year",
	Date:      "date",
	DateTime:  "datetime",
	Timestamp: "timestamp",
	Time:      "time",
	Text:      "char varchar tinytext text mediumtext longtext",
	Enum:      "enum set",
	Binary:    "binary varbinary tinyblob blob mediumblob longblob",
	Opaque: "geometry point linestring polygon multipoint multilinestring multipolygon " +
		"geometrycollection geomcollection vector",
}

// AnyScale is the Scale of a FLOAT or DOUBLE declared without one.
const AnyScale = -1

// A Column is a column of a table or of a result.
type Column struct {
	Name string
	Type string // as in CREATE TABLE: "decimal(10,2)", "int unsigned"
	Kind Kind

	Length int // of CHAR, VARCHAR and BIT; 0 if unknown
	Scale  int // the digits kept after the point, in numbers and times

	Charset       string // of a table's text columns
	Nullable      bool
	Required      bool // an INSERT must give it a value
	AutoIncrement bool
	Generated     bool
}

var typePattern = regexp.MustCompile(`^([a-z0-9]*)(?:\((\d+)(?:,(\d+))?\))?`)

// NewColumn returns a column of the given SQL type.
func NewColumn(name, sqlType string) Column {
	c := Column{Name: name, Type: sqlType}
	parts := typePattern.FindStringSubmatch(sqlType)
	for kind, names := range kinds {
		if slices.Contains(strings.Fields(names), parts[1]) {
			c.Kind = kind
		}
	}
	first, _ := strconv.Atoi(parts[2])
	c.Scale, _ = strconv.Atoi(parts[3])
	switch c.Kind {
	case Float, Double:
		if parts[3] == "" {
			c.Scale = AnyScale
		}
	case DateTime, Timestamp, Time:
		c.Scale = first
	case Text, Bit:
		c.Length = first
	}
	return c
}

// SQL returns the column's quoted name.
func (c Column) SQL() string { return sqltext.Name(c.Name) }

// Columns is a list of columns.
type Columns []Column

// Names returns the names of the columns.
func (list Columns) Names() []string {
	names := make([]string, len(list))
	for i, c := range list {
		names[i] = c.Name
	}
	return names
}

// Join spells each column with the function and puts the separator between them.
func (list Columns) Join(separator string, spell func(Column) string) string {
	parts := make([]string, len(list))
	for i, c := range list {
		parts[i] = spell(c)
	}
	return strings.Join(parts, separator)
}

// Index returns the position of a column, or -1. Like the server, it ignores case.
func (list Columns) Index(name string) int {
	return slices.IndexFunc(list, func(c Column) bool { return strings.EqualFold(c.Name, name) })
}

// Has reports whether the list has all the named columns.
func (list Columns) Has(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return list.Index(name) < 0 })
}

// Without returns the columns for which unwanted is false.
func (list Columns) Without(unwanted func(Column) bool) Columns {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// Pick returns the named columns in that order, or all if there are no names.
func (list Columns) Pick(names []string) (Columns, error) {
	if len(names) == 0 {
		return list, nil
	}
	picked := make(Columns, len(names))
	for i, name := range names {
		at := list.Index(name)
		if at < 0 {
			return nil, fmt.Errorf("no column %q; the columns are %s", name, strings.Join(list.Names(), ", "))
		}
		picked[i] = list[at]
	}
	return picked, nil
}
