package hbaseio

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
)

// parseColumns reads a list such as "info:name,info:,tags": a column, a column
// with an empty qualifier and a whole family.
func parseColumns(list string) ([]hbase.Column, error) {
	if list == "" {
		return nil, nil
	}
	var columns []hbase.Column
	seen := make(map[string]bool)
	for name := range strings.SplitSeq(list, ",") {
		family, qualifier, qualified := strings.Cut(name, ":")
		column := hbase.Column{Family: hbase.ParsePrintable(family), Qualifier: hbase.ParsePrintable(qualifier), Whole: !qualified}
		if err := checkFamily(column.Family); err != nil {
			return nil, fmt.Errorf("option columns, at %q: %w", name, err)
		}
		if seen[ColumnName(column)] {
			return nil, fmt.Errorf("option columns names %s twice", name)
		}
		seen[ColumnName(column)] = true
		columns = append(columns, column)
	}
	return columns, nil
}

// checkFamily applies the rules of HBase's ColumnFamilyDescriptorBuilder.
func checkFamily(name []byte) error {
	illegal := func(r rune) bool { return r < ' ' || r == 0x7F || strings.ContainsRune(`:\/`, r) }
	if len(name) == 0 || len(name) > hfile.MaxFamilyLength || name[0] == '.' || bytes.ContainsFunc(name, illegal) {
		return fmt.Errorf(`%q is not a column family's name, which has 1 to %d bytes, no leading dot and no \, / or control character`,
			name, hfile.MaxFamilyLength)
	}
	return nil
}

// ColumnName spells a column as the option columns does.
func ColumnName(column hbase.Column) string {
	name := hbase.Printable(column.Family)
	if !column.Whole {
		name += ":" + hbase.Printable(column.Qualifier)
	}
	return strings.ReplaceAll(name, ",", `\x2C`)
}

// Families returns the families that the URL names, each once.
func (u *URL) Families() []string {
	var families []string
	for _, column := range u.Columns {
		if family := string(column.Family); !slices.Contains(families, family) {
			families = append(families, family)
		}
	}
	return families
}

// CheckLines refuses a URL that does not say what the fields of a line are.
func (u *URL) CheckLines() error {
	if u.Cells {
		return nil
	}
	if len(u.Columns) == 0 {
		return errors.New("the URL names no columns: add columns=family:qualifier,... for one row a line, or format=cells for one cell a line")
	}
	for _, column := range u.Columns {
		if column.Whole {
			return fmt.Errorf("option columns has the bare family %[1]s: name a column as %[1]s:qualifier, or add format=cells for all of its columns", column.Family)
		}
	}
	return nil
}
