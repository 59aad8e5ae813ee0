package task

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/sqoop/value"
	"github.com/riffle-mr/riffle/streaming"
)

// A Key makes row keys: Texts[0], the value of Columns[0], Texts[1] and so on.
type Key struct {
	Texts   []string // escaped like a field; one more than Columns
	Columns []int
}

// JoinedKey returns Sqoop's key, which has an underscore between its columns.
func JoinedKey(columns []int) Key {
	return Key{Columns: columns, Texts: slices.Concat([]string{""}, slices.Repeat([]string{"_"}, len(columns)-1), []string{""})}
}

// ParseKey reads a format such as "{id}:custom", in which a literal brace is
// doubled. find returns the index of a column.
func ParseKey(format string, find func(name string) (int, error)) (Key, error) {
	key := Key{Texts: []string{""}}
	for format != "" {
		text := &key.Texts[len(key.Texts)-1]
		switch name, rest, closed := strings.Cut(format[1:], "}"); {
		case strings.HasPrefix(format, "{{") || strings.HasPrefix(format, "}}"):
			*text, format = *text+format[:1], format[2:]
		case format[0] == '{' && closed:
			i, err := find(name)
			if err != nil {
				return key, err
			}
			key.Columns, key.Texts, format = append(key.Columns, i), append(key.Texts, ""), rest
		case format[0] == '{' || format[0] == '}':
			return key, errors.New("a brace has no partner: write a column as {NAME}, and a literal brace twice")
		default:
			*text, format = *text+string(streaming.AppendField(nil, []byte(format[:1]))), format[1:]
		}
	}
	if len(key.Columns) == 0 {
		return key, errors.New("it names no column: write one in braces, as in '{id}:custom'")
	}
	return key, nil
}

// Separable reports whether rows that differ in the key's columns are sure to get different keys.
func (k Key) Separable(columns []value.Column) bool {
	last := len(k.Columns) - 1
	for n, i := range k.Columns[:last] {
		if joiner := k.Texts[n+1]; columns[i].Kind != value.Integer || joiner == "" || '0' <= joiner[0] && joiner[0] <= '9' {
			return false
		}
	}
	// Where clocks go back, two TIMESTAMPs are spelled alike.
	return columns[k.Columns[last]].Kind != value.DateTime
}

func (k Key) append(dst []byte, columns []value.Column, fields [][]byte) ([]byte, error) {
	for n, i := range k.Columns {
		if columns[i].IsNull(fields[i]) {
			return nil, fmt.Errorf("the row key's column %s is NULL: choose another --hbase-row-key, or leave such rows out with --where '%[1]s IS NOT NULL'", columns[i].Name)
		}
		dst = columns[i].AppendEscaped(append(dst, k.Texts[n]...), fields[i])
	}
	if dst = append(dst, k.Texts[len(k.Columns)]...); len(dst) == 0 {
		return nil, errors.New("the row key is empty, which HBase forbids: choose another --hbase-row-key, or give it a prefix with --hbase-row-key-format")
	}
	return dst, nil
}
