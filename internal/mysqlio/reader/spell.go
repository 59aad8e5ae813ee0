package reader

import (
	"database/sql/driver"
	"fmt"
	"math"
	"strconv"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/streaming"
)

// appendRow appends a row of a result to dst as one line.
func appendRow(dst []byte, columns schema.Columns, values []driver.Value) []byte {
	for i := range columns {
		dst = append(appendValue(dst, &columns[i], values[i]), '\t')
	}
	dst[len(dst)-1] = '\n'
	return dst
}

func appendValue(dst []byte, c *schema.Column, value driver.Value) []byte {
	switch v := value.(type) {
	case int64:
		if v == 0 && c.Kind == schema.Year {
			return append(dst, "0000"...) // the server would take "0" for 2000
		}
		return strconv.AppendInt(dst, v, 10)
	case []byte:
		if c.Kind == schema.Bit {
			return appendBits(dst, v)
		}
		return streaming.AppendField(dst, v)
	case nil:
		return append(dst, streaming.Null...)
	case float64:
		return appendFloat(dst, v, c.Scale, 64)
	case float32:
		return appendFloat(dst, float64(v), c.Scale, 32)
	}
	return streaming.AppendField(dst, fmt.Append(nil, value))
}

func appendBits(dst, bigEndian []byte) []byte {
	var n uint64
	for _, b := range bigEndian {
		n = n<<8 | uint64(b)
	}
	return strconv.AppendUint(dst, n, 10)
}

// appendFloat uses the fewest digits that give the same value back, and an
// exponent only for extremes.
func appendFloat(dst []byte, v float64, scale, bits int) []byte {
	if size := math.Abs(v); scale == schema.AnyScale && v != 0 && (size < 1e-7 || size >= 1e15) {
		return strconv.AppendFloat(dst, v, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, v, 'f', scale, bits)
}
