package record

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A typed bytes value is a code and a big-endian payload. Bytes, strings,
// vectors and maps start with a 4-byte count; a list runs to codeEnd.
// The string "ox" is 07 00 00 00 02 6f 78.
const (
	codeBytes = iota
	codeByte
	codeBool
	codeInt
	codeLong
	codeFloat
	codeDouble
	codeString
	codeVector
	codeList
	codeMap

	// Codes in this range belong to applications, and are framed like codeBytes.
	codeWritable   = 50
	codeLastCustom = 200

	codeEnd = 255
)

// maxNesting keeps corrupt data from exhausting the stack.
const maxNesting = 1000

// scalars gives the type whose serialised form is a fixed-width code's payload.
var scalars = [...]Type{codeByte: Byte, codeBool: Bool, codeInt: Int, codeLong: Long, codeFloat: Float, codeDouble: Double}

func isScalar(code byte) bool { return codeByte <= code && code <= codeDouble }

func isBlob(code byte) bool {
	return code == codeBytes || code == codeString || codeWritable <= code && code <= codeLastCustom
}

// AppendTypedBytes appends the datum as `-io typedbytes` hands it to a task
// (TypedBytesWritableOutput).
func (t Type) AppendTypedBytes(dst, datum []byte) []byte {
	switch t {
	case TypedBytes:
		return append(dst, datum...)
	case Text:
		return Bytes.AppendWritable(append(dst, codeString), datum)
	case Bytes:
		return Bytes.AppendWritable(append(dst, codeBytes), datum)
	case VInt:
		return Int.AppendTypedBytes(dst, datum)
	case VLong:
		return Long.AppendTypedBytes(dst, datum)
	case Null, Short:
		named := t.AppendWritable(Bytes.AppendWritable(nil, []byte(t.Class())), datum)
		return Bytes.AppendWritable(append(dst, codeWritable), named)
	default:
		return t.AppendWritable(append(dst, byte(slices.Index(scalars[:], t))), datum)
	}
}

// ReadTypedBytes appends the encoding of the next value in r to dst. It returns
// io.EOF if r ends before the value, and io.ErrUnexpectedEOF if it ends inside.
// It refuses to let dst grow beyond limit bytes.
func ReadTypedBytes(dst []byte, r *bufio.Reader, limit int) ([]byte, error) {
	if _, err := r.Peek(1); err != nil {
		return dst, err
	}
	c := typedCopier{r: r, dst: dst, limit: limit}
	err := c.value(0)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return c.dst, err
}

type typedCopier struct {
	r     *bufio.Reader
	dst   []byte
	limit int
}

// copy moves n bytes a buffer at a time, so a false length allocates nothing.
func (c *typedCopier) copy(n int) error {
	if n > c.limit-len(c.dst) {
		return fmt.Errorf("a typed bytes value is longer than the limit of %d bytes", c.limit)
	}
	for n > 0 {
		b, err := c.r.Peek(min(n, c.r.Size()))
		if err != nil {
			return err
		}
		c.dst = append(c.dst, b...)
		n -= len(b)
		_, _ = c.r.Discard(len(b)) // Peeked bytes are there to discard.
	}
	return nil
}

func (c *typedCopier) value(depth int) error {
	if depth > maxNesting {
		return fmt.Errorf("typed bytes are nested more than %d deep", maxNesting)
	}
	if err := c.copy(1); err != nil {
		return err
	}
	code := c.dst[len(c.dst)-1]
	switch {
	case isScalar(code):
		return c.copy(widths[scalars[code]])
	case code == codeList:
		return c.list(depth)
	case !isBlob(code) && code != codeVector && code != codeMap:
		return fmt.Errorf("%d is not a typed bytes type code", code)
	}
	if err := c.copy(4); err != nil {
		return err
	}
	count := int(binary.BigEndian.Uint32(c.dst[len(c.dst)-4:]))
	if isBlob(code) {
		return c.copy(count)
	}
	if code == codeMap {
		count *= 2
	}
	for range count {
		if err := c.value(depth + 1); err != nil {
			return err
		}
	}
	return nil
}

func (c *typedCopier) list(depth int) error {
	for {
		next, err := c.r.Peek(1)
		if err != nil {
			return err
		}
		if next[0] == codeEnd {
			return c.copy(1)
		}
		if err := c.value(depth + 1); err != nil {
			return err
		}
	}
}

// appendTypedText appends the toString of the value at the start of b, and
// returns what follows that value.
func appendTypedText(dst, b []byte, depth int) (text, rest []byte, ok bool) {
	if len(b) == 0 || depth > maxNesting {
		return nil, nil, false
	}
	code, b := b[0], b[1:]
	if isScalar(code) {
		t := scalars[code]
		if len(b) < widths[t] {
			return nil, nil, false
		}
		var scratch Scratch
		return t.AppendText(dst, t.fromFixed(scratch[:0], b[:widths[t]])), b[widths[t]:], true
	}
	if code == codeList {
		return appendTypedSequence(dst, b, -1, depth)
	}
	if len(b) < 4 {
		return nil, nil, false
	}
	count, b := int(binary.BigEndian.Uint32(b)), b[4:]
	switch {
	case count > len(b):
		return nil, nil, false
	case code == codeVector:
		return appendTypedSequence(dst, b, count, depth)
	case code == codeMap:
		return appendTypedMap(dst, b, count, depth)
	case code == codeString:
		return append(dst, b[:count]...), b[count:], true
	default:
		return hex.AppendEncode(dst, b[:count]), b[count:], isBlob(code)
	}
}

// appendTypedSequence shows count values or, if count is negative, a list.
func appendTypedSequence(dst, b []byte, count, depth int) (text, rest []byte, ok bool) {
	dst = append(dst, '[')
	for i := 0; i != count; i++ {
		if count < 0 && len(b) > 0 && b[0] == codeEnd {
			b = b[1:]
			break
		}
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if dst, b, ok = appendTypedText(dst, b, depth+1); !ok {
			return nil, nil, false
		}
	}
	return append(dst, ']'), b, true
}

// appendTypedMap shows a map as TypedBytesInput's TreeMap does: in key order,
// with the last value of a repeated key.
func appendTypedMap(dst, b []byte, count, depth int) (text, rest []byte, ok bool) {
	type entry struct{ order, text []byte }
	var entries []entry
	for range count {
		key, value, ok := appendTypedText(nil, b, depth+1)
		if !ok {
			return nil, nil, false
		}
		order := key
		if isScalar(b[0]) {
			order = scalars[b[0]].fromFixed(nil, b[1:len(b)-len(value)])
		}
		if text, b, ok = appendTypedText(append(key, '='), value, depth+1); !ok {
			return nil, nil, false
		}
		entries = append(entries, entry{order, text})
	}
	slices.Reverse(entries)
	slices.SortStableFunc(entries, func(a, b entry) int { return bytes.Compare(a.order, b.order) })
	dst = append(dst, '{')
	for i, e := range slices.CompactFunc(entries, func(a, b entry) bool { return bytes.Equal(a.order, b.order) }) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(dst, e.text...)
	}
	return append(dst, '}'), b, true
}
