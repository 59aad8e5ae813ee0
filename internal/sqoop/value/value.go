// Package value spells MySQL's values as Sqoop does, which is as Java's
// toString does, except where that would lose something. It converts between
// that spelling and the fields of mysql-io's rows, and allocates nothing.
package value

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/streaming"
)

// A Kind is a family of types that are spelled alike.
type Kind uint8

// The kinds. The first four are spelled as mysql-io spells them.
const (
	Text Kind = iota
	Integer
	Decimal
	Date
	Padded // a number that may come with leading zeros
	Boolean
	Float
	Double
	DateTime
	Time
	Binary
)

var kinds = map[string]Kind{
	"tinyint": Integer, "smallint": Integer, "mediumint": Integer, "int": Integer, "bigint": Integer, "bit": Integer,
	"decimal": Decimal, "year": Padded, "float": Float, "double": Double,
	"date": Date, "datetime": DateTime, "timestamp": DateTime, "time": Time,
}

// KindOf returns the kind of an SQL type that holds no bytes.
func KindOf(sqlType string) Kind {
	sized, _, _ := strings.Cut(sqlType, " ")
	name, _, _ := strings.Cut(sized, "(")
	switch {
	case sized == "tinyint(1)" || sized == "bit(1)" || sized == "bit": // a query does not tell a BIT's width
		return Boolean
	case name == "decimal" && strings.HasSuffix(sqlType, "zerofill"):
		return Padded
	}
	return kinds[name]
}

// Verbatim reports whether a field with no backslash is its own spelling.
func (k Kind) Verbatim() bool { return k <= Date }

// Dated reports whether the values start with a date.
func (k Kind) Dated() bool { return k == Date || k == DateTime }

// A Column is one field of a row.
type Column struct {
	Name string `json:"n"`
	Kind Kind   `json:"k"`
	// ZeroIsNull makes NULL of the date 0000-00-00.
	ZeroIsNull bool `json:"z,omitempty"`
}

// IsNull reports whether a row's field stands for NULL.
func (c *Column) IsNull(field []byte) bool {
	return streaming.IsNull(field) || c.ZeroIsNull && bytes.HasPrefix(field, []byte("0000-00-00"))
}

// AppendEscaped appends the spelling of a field as a field again. NULL stays NULL.
func (c *Column) AppendEscaped(dst, field []byte) []byte {
	switch {
	case c.IsNull(field):
		return append(dst, streaming.Null...)
	case c.Kind.Verbatim():
		return append(dst, field...)
	}
	return c.Kind.Append(dst, field) // No other kind is spelled with a byte that needs an escape.
}

// Append appends the spelling of a field that is not NULL.
func (k Kind) Append(dst, field []byte) []byte {
	switch k {
	case Text:
		return streaming.AppendUnescaped(dst, field)
	case Padded:
		for len(field) > 1 && field[0] == '0' && field[1] != '.' {
			field = field[1:]
		}
	case Boolean:
		if string(field) == "0" || string(field) == "1" {
			return strconv.AppendBool(dst, field[0] == '1')
		}
	case Float, Double:
		return k.appendFloat(dst, field)
	case DateTime, Time:
		return k.appendTime(dst, field)
	case Binary:
		return appendHex(dst, field)
	}
	return append(dst, field...)
}

func (k Kind) appendFloat(dst, field []byte) []byte {
	bits := 64
	if k == Float {
		bits = 32
	}
	f, err := strconv.ParseFloat(string(field), bits)
	if err != nil { // Only an old file that is being merged can hold such a value.
		return append(dst, field...)
	}
	return record.AppendJavaFloat(dst, f, bits)
}

// appendTime trims the fraction. A java.sql.Timestamp always shows a digit of it.
func (k Kind) appendTime(dst, field []byte) []byte {
	if point := bytes.IndexByte(field, '.'); point >= 0 {
		if field = bytes.TrimRight(field, "0"); len(field) > point+1 {
			return append(dst, field...)
		}
		field = field[:point]
	}
	if dst = append(dst, field...); k == DateTime {
		dst = append(dst, ".0"...)
	}
	return dst
}

// appendHex spells bytes as BytesWritable does. It unescapes them into dst, and
// spreads them out from the end.
func appendHex(dst, field []byte) []byte {
	start := len(dst)
	dst = streaming.AppendUnescaped(dst, field)
	n := len(dst) - start
	if n == 0 {
		return dst
	}
	dst = append(dst, make([]byte, 2*n)...)
	const digits = "0123456789abcdef"
	for i, out := n-1, dst[start:]; i >= 0; i-- {
		out[3*i], out[3*i+1], out[3*i+2] = digits[out[i]>>4], digits[out[i]&15], ' '
	}
	return dst[:len(dst)-1]
}

var errNotHex = errors.New("bytes must be written in hexadecimal, as in 00 ff; to store text as it is, add --map-column-java COLUMN=String")

// AppendField is the reverse of [Kind.Append]. What it does not recognise it
// leaves for mysql-io to judge.
func (k Kind) AppendField(dst, spelled []byte) ([]byte, error) {
	switch k {
	case Boolean:
		for i, word := range [...]string{"false", "true", "f", "t", "off", "on", "no", "yes"} {
			if len(spelled) == len(word) && strings.EqualFold(string(spelled), word) {
				return append(dst, "01"[i%2]), nil
			}
		}
	case Binary:
		for len(spelled) > 0 {
			var b [1]byte
			if _, err := hex.Decode(b[:], spelled[:min(2, len(spelled))]); err != nil {
				return nil, errNotHex
			}
			dst, spelled = streaming.AppendField(dst, b[:]), bytes.TrimPrefix(spelled[2:], []byte(" "))
		}
	}
	return streaming.AppendField(dst, spelled), nil
}
