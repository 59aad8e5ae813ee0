package writer

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/streaming"
)

const maxDecimalDigits = 65

var (
	errEmpty     = errors.New(`is empty: write \N for NULL`)
	errNotNumber = errors.New("is not a number")
	errNotWhole  = errors.New("is not a whole number")
	errRange     = errors.New("is out of range")
	errNotYear   = errors.New("is not a year of four digits")
	errNotDate   = errors.New("is not a date written YYYY-MM-DD")
	errNotTime   = errors.New("is not a time written HH:MM:SS")
	errHasTime   = errors.New("has a time of day, which would be lost")
	errNotUTF8   = errors.New("is not UTF-8: convert it, or add charset=binary if it is in the column's own character set")
	errNotMember = errors.New("is not a member, and the server would take it for a position")

	numberPattern = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
)

// appendValue appends a value as the server must see it. It refuses what the
// server would round, cut or reinterpret with no more than a note; the server's
// strict mode refuses the rest.
func appendValue(dst []byte, c *schema.Column, v []byte) ([]byte, error) {
	switch c.Kind {
	case schema.Binary, schema.Opaque:
		return append(dst, v...), nil
	case schema.Text, schema.Enum, schema.Other:
		return append(dst, v...), checkText(c, v)
	}
	if len(v) == 0 {
		return nil, errEmpty
	}
	switch c.Kind {
	case schema.Integer, schema.Decimal:
		return appendExact(dst, v, c.Scale)
	case schema.Float, schema.Double:
		return appendFloat(dst, c, v)
	case schema.Bit:
		return appendBits(dst, v, c.Length)
	case schema.Year:
		if string(v) == "0" { // the server would take it for 2000
			return append(dst, "0000"...), nil
		}
		if len(v) != 4 || !allDigits(v) {
			return nil, errNotYear
		}
		return append(dst, v...), nil
	}
	return append(dst, v...), checkTemporal(c, v)
}

func leadingDigits(v []byte) int {
	for i, b := range v {
		if b-'0' > 9 {
			return i
		}
	}
	return len(v)
}

func allDigits(v []byte) bool { return len(v) > 0 && leadingDigits(v) == len(v) }

func checkText(c *schema.Column, v []byte) error {
	switch {
	case !utf8.Valid(v):
		return errNotUTF8
	case c.Length > 0 && len(v) > c.Length && utf8.RuneCount(v) > c.Length:
		return fmt.Errorf("is too long: it has %d characters", utf8.RuneCount(v))
	case c.Kind == schema.Enum && allDigits(v) && !strings.Contains(c.Type, "'"+string(v)+"'"):
		return errNotMember
	}
	return nil
}

// appendExact appends an integer or a decimal. Other spellings of the same
// number, such as awk's 1e+06 or Python's 10.0, are welcome.
func appendExact(dst, v []byte, scale int) ([]byte, error) {
	digits := v
	if v[0] == '-' {
		digits = v[1:]
	}
	whole := leadingDigits(digits)
	if whole > 0 && whole <= maxDecimalDigits {
		rest := digits[whole:]
		if len(rest) == 0 {
			return append(dst, v...), nil
		}
		if rest[0] == '.' && allDigits(rest[1:]) && checkFraction(rest, scale) == nil {
			kept := min(len(rest), 1+scale)
			return bytes.TrimSuffix(append(dst, v[:len(v)-len(rest)+kept]...), []byte(".")), nil
		}
	}
	if !numberPattern.Match(v) {
		return nil, errNotNumber
	}
	n, ok := new(big.Rat).SetString(string(v))
	if !ok || len(n.FloatString(0)) > 1+maxDecimalDigits {
		return nil, errRange
	}
	if needed, _ := n.FloatPrec(); needed > scale && scale == 0 {
		return nil, errNotWhole
	} else if needed > scale {
		return nil, fractionError(scale)
	}
	return append(dst, n.FloatString(scale)...), nil
}

func appendFloat(dst []byte, c *schema.Column, v []byte) ([]byte, error) {
	bits := 64
	if c.Kind == schema.Float {
		bits = 32
	}
	f, err := strconv.ParseFloat(string(v), bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return nil, errRange
	case err != nil || bytes.ContainsAny(v, "nNxX_"): // NaN, Inf and Go's own spellings
		return nil, errNotNumber
	case c.Scale != schema.AnyScale:
		return appendExact(dst, v, c.Scale)
	case bits == 64:
		return append(dst, v...), nil
	}
	// The server parses a DOUBLE and narrows it. Given the FLOAT's shortest
	// spelling, it can round twice, or find the largest FLOAT too large.
	return strconv.AppendFloat(dst, f, 'g', -1, 64), nil
}

// appendBits appends the number's bytes: the server would store the text "5" as 53.
func appendBits(dst, v []byte, width int) ([]byte, error) {
	n, err := strconv.ParseUint(string(v), 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return nil, errNotWhole
	}
	if err != nil || n>>width != 0 {
		return nil, errRange
	}
	var bigEndian [8]byte
	binary.BigEndian.PutUint64(bigEndian[:], n)
	return streaming.AppendField(dst, bigEndian[8-(width+7)/8:]), nil
}

func checkTemporal(c *schema.Column, v []byte) error {
	clock := v
	if c.Kind == schema.Time {
		// The server would take 90 for seconds, and drop the date of a date and time.
		if bytes.IndexByte(v, ':') < 0 || bytes.IndexByte(v[1:], '-') >= 0 {
			return errNotTime
		}
	} else {
		// The server would read 01/02/03 as the third of February 2001.
		if year := leadingDigits(v); year != 4 && year != len("YYYYMMDD") && year != len("YYYYMMDDhhmmss") {
			return errNotDate
		}
		if at := bytes.IndexAny(v, " T"); at >= 0 {
			clock = v[at:]
		} else if len(v) <= len("YYYY-MM-DD") {
			return nil
		}
		if c.Kind == schema.Date && bytes.ContainsAny(clock, "123456789") {
			return errHasTime
		}
	}
	if point := bytes.LastIndexByte(clock, '.'); point >= 0 {
		return checkFraction(clock[point:], c.Scale)
	}
	return nil
}

// checkFraction checks the digits after the point with which v starts.
func checkFraction(v []byte, scale int) error {
	digits := v[1 : 1+leadingDigits(v[1:])]
	if len(digits) > scale && len(bytes.TrimRight(digits, "0")) > scale {
		return fractionError(scale)
	}
	return nil
}

func fractionError(scale int) error {
	return fmt.Errorf("would be rounded: the column keeps %d digits after the point", scale)
}
