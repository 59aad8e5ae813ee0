package streaming

import "bytes"

// A row is one line of tab-separated fields. Inside a field, tab, line feed,
// carriage return, NUL and backslash are written \t, \n, \r, \0 and \\, and
// every other byte stands for itself. The field \N is NULL.
//
// The values ("a<TAB>b", NULL, "") make the row a\tb<TAB>\N<TAB>.

// Null is the field that stands for SQL's NULL or a missing cell.
const Null = `\N`

var (
	escapes   = [256]byte{'\t': 't', '\n': 'n', '\r': 'r', 0: '0', '\\': '\\'}
	unescapes = [256]string{'t': "\t", 'n': "\n", 'r': "\r", '0': "\x00", '\\': `\`}
)

// IsNull reports whether a field, still escaped, is [Null].
func IsNull(field []byte) bool { return string(field) == Null }

// CutField returns the first field of a row, still escaped, and the fields
// after it. If there are none, more is false.
func CutField(row []byte) (field, rest []byte, more bool) {
	if i := bytes.IndexByte(row, '\t'); i >= 0 {
		return row[:i], row[i+1:], true
	}
	return row, nil, false
}

// SplitRow appends the fields of a row, still escaped, to dst. They share the
// row's memory, so passing dst[:0] for each row avoids allocation.
func SplitRow(dst [][]byte, row []byte) [][]byte {
	for more := true; more; {
		var field []byte
		field, row, more = CutField(row)
		dst = append(dst, field)
	}
	return dst
}

// AppendField appends value to dst as an escaped field, with no separator.
func AppendField(dst, value []byte) []byte {
	start := 0
	for i, b := range value {
		if letter := escapes[b]; letter != 0 {
			dst = append(append(dst, value[start:i]...), '\\', letter)
			start = i + 1
		}
	}
	return append(dst, value[start:]...)
}

// AppendUnescaped appends the value of a field to dst. A backslash that starts
// no escape stands for itself, so check [IsNull] first.
func AppendUnescaped(dst, field []byte) []byte {
	for {
		i := bytes.IndexByte(field, '\\')
		if i < 0 || i == len(field)-1 {
			return append(dst, field...)
		}
		if plain := unescapes[field[i+1]]; plain != "" {
			dst, field = append(append(dst, field[:i]...), plain[0]), field[i+2:]
		} else {
			dst, field = append(dst, field[:i+1]...), field[i+1:]
		}
	}
}

// Unescape is [AppendUnescaped] in place: it overwrites field and returns the
// part of it that holds the value.
func Unescape(field []byte) []byte {
	i := bytes.IndexByte(field, '\\')
	if i < 0 {
		return field
	}
	return AppendUnescaped(field[:i], field[i:])
}
