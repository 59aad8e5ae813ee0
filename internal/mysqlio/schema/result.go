package schema

import (
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/mysqlio/session"
)

const (
	maxFractionDigits = 6
	maxFloatScale     = 30
)

type typedRows interface {
	driver.RowsColumnTypeDatabaseTypeName
	driver.RowsColumnTypeNullable
	driver.RowsColumnTypePrecisionScale
}

// OfResult returns the columns of a result. The driver keeps the lengths of
// strings and bit fields to itself, so their types lack them.
func OfResult(result *session.Result) Columns {
	rows := result.Rows.(typedRows)
	var columns Columns
	for i, name := range result.Columns() {
		c := NewColumn(name, resultType(rows, i))
		c.Nullable, _ = rows.ColumnTypeNullable(i)
		if _, scale, _ := rows.ColumnTypePrecisionScale(i); c.Scale == AnyScale && scale <= maxFloatScale {
			c.Scale = int(scale)
		}
		columns = append(columns, c)
	}
	return columns
}

func resultType(rows typedRows, i int) string {
	name, unsigned := strings.CutPrefix(strings.ToLower(rows.ColumnTypeDatabaseTypeName(i)), "unsigned ")
	precision, scale, _ := rows.ColumnTypePrecisionScale(i)
	switch {
	case unsigned:
		return name + " unsigned"
	case name == "boolean":
		return "tinyint(1)"
	case name == "decimal":
		return fmt.Sprintf("decimal(%d,%d)", precision, scale)
	case strings.Contains(name, "time") && scale > 0 && scale <= maxFractionDigits:
		return fmt.Sprintf("%s(%d)", name, scale)
	}
	return name
}
