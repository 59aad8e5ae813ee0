package reader

import (
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/mysqlio/session"
)

// A key is the columns that a source is split by. The server picks, spells and
// compares its bounds, so their order is always the server's own.
type key struct {
	columns schema.Columns
	// localTime is set in a time zone that may repeat an hour, where a TIMESTAMP
	// literal names two instants.
	localTime bool
}

// A bound is a value of a key, as SQL literals.
type bound []string

func unordered(c schema.Column) bool { return c.Kind == schema.Opaque || c.Type == "json" }

// splitKey returns the columns that were asked for, else the table's best
// index, else no columns.
func (src Source) splitKey(shape *Shape) (key, error) {
	k := key{localTime: src.Server.TimeZone != session.UTC}
	names := src.SplitBy
	if len(names) == 0 && shape.table != nil {
		sortable := shape.all.Without(unordered)
		if i := slices.IndexFunc(shape.table.Indexes, func(index schema.Index) bool {
			return sortable.Has(index.Columns...)
		}); i >= 0 {
			names = shape.table.Indexes[i].Columns
		}
	}
	if len(names) == 0 {
		return k, nil
	}
	var err error
	if k.columns, err = shape.all.Pick(names); err != nil {
		return k, fmt.Errorf("split-by: %s has %w", src.name(), err)
	}
	if i := slices.IndexFunc(k.columns, unordered); i >= 0 {
		return k, fmt.Errorf("split-by: column %s is %s, which has no order; choose another", k.columns[i].Name, k.columns[i].Type)
	}
	return k, nil
}

// operand is what stands for the column in comparisons and in ORDER BY.
func (k key) operand(c schema.Column) string {
	if c.Kind == schema.Timestamp && k.localTime {
		return "UNIX_TIMESTAMP(" + c.SQL() + ")"
	}
	return c.SQL()
}

// speller is an expression whose value is the column's value as a literal.
func (k key) speller(c schema.Column) string {
	name := k.operand(c)
	switch {
	case c.Kind == schema.Integer || c.Kind == schema.Decimal || name != c.SQL():
		return name
	case c.Kind == schema.Enum || c.Kind == schema.Bit || c.Kind == schema.Year:
		// An ENUM sorts by position, and compares by position only with a number.
		return "CAST(" + name + " + 0 AS UNSIGNED)"
	case c.Kind == schema.Float || c.Kind == schema.Double:
		return name + " + 0e0"
	case c.Kind == schema.Binary:
		return "CONCAT('x''', HEX(" + name + "), '''')"
	case c.Kind == schema.Text:
		return fmt.Sprintf("CONCAT('_', CHARSET(%[1]s), ' x''', HEX(%[1]s), ''' COLLATE ', COLLATION(%[1]s))", name)
	}
	return "QUOTE(CAST(" + name + " AS CHAR))"
}

// after and upTo are each other's opposite for rows with no NULL in the key.
// They spell the comparison out, as the server uses no index for (a, b) > (1, 2).
func (k key) after(b bound) string { return k.compare(b, ">", ">") }
func (k key) upTo(b bound) string  { return k.compare(b, "<", "<=") }

func (k key) compare(b bound, leading, last string) string {
	i := len(b) - 1
	sql := k.operand(k.columns[i]) + " " + last + " " + b[i]
	for i--; i >= 0; i-- {
		sql = fmt.Sprintf("(%[1]s %[2]s %[3]s OR %[1]s = %[3]s AND %[4]s)", k.operand(k.columns[i]), leading, b[i], sql)
	}
	return sql
}

// hasNull is the condition for the rows that no range holds, or "" if there can
// be none. It leaves NOT NULL columns out: for those, IS NULL matches zero dates.
func (k key) hasNull() string {
	return k.nullable().Join(" OR ", func(c schema.Column) string { return k.operand(c) + " IS NULL" })
}

func (k key) hasNoNull() string {
	return k.nullable().Join(" AND ", func(c schema.Column) string { return k.operand(c) + " IS NOT NULL" })
}

func (k key) nullable() schema.Columns {
	return k.columns.Without(func(c schema.Column) bool { return !c.Nullable && k.operand(c) == c.SQL() })
}

// ranges returns conditions of which every row meets exactly one, whatever is
// inserted meanwhile: the outer ranges are open, and NULLs always have a place.
func (k key) ranges(bounds []bound, nullsApart bool) []string {
	if len(bounds) == 0 && !nullsApart {
		return []string{""}
	}
	var ranges []string
	for i := range len(bounds) + 1 {
		var terms []string
		if k.hasNull() != "" {
			terms = append(terms, k.hasNoNull())
		}
		if i > 0 {
			terms = append(terms, k.after(bounds[i-1]))
		}
		if i < len(bounds) {
			terms = append(terms, k.upTo(bounds[i]))
		}
		ranges = append(ranges, strings.Join(terms, " AND "))
	}
	if nullsApart {
		return append([]string{k.hasNull()}, ranges...)
	}
	if k.hasNull() != "" {
		ranges[0] = k.hasNull() + " OR " + ranges[0]
	}
	return ranges
}
