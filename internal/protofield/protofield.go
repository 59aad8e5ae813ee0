// Package protofield codes the fields of protocol buffers one by one, for
// messages that have no generated type, or whose type allocates too much.
package protofield

import "google.golang.org/protobuf/encoding/protowire"

// A Number names a field of a message.
type Number = protowire.Number

// AppendBytes appends a string, or an encoded message.
func AppendBytes(dst []byte, number Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, number, protowire.BytesType), value)
}

// AppendInt appends an integer, a boolean or a member of an enumeration.
func AppendInt(dst []byte, number Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.VarintType), value)
}

// A Cursor walks the fields of an encoded message.
type Cursor struct {
	Number Number
	Int    uint64 // 0 unless the field is an integer
	Bytes  []byte // nil unless it is a string or a message
	// Err is the damage that ended the walk, if any.
	Err error

	rest []byte
}

// In returns a cursor before the first field of a message.
func In(message []byte) Cursor { return Cursor{rest: message} }

// Next advances to the next field.
func (c *Cursor) Next() bool {
	if len(c.rest) == 0 {
		return false
	}
	number, kind, size := protowire.ConsumeTag(c.rest)
	if size >= 0 {
		c.Number, c.Int, c.Bytes, c.rest = number, 0, nil, c.rest[size:]
		switch kind {
		case protowire.VarintType:
			c.Int, size = protowire.ConsumeVarint(c.rest)
		case protowire.BytesType:
			c.Bytes, size = protowire.ConsumeBytes(c.rest)
		default:
			size = protowire.ConsumeFieldValue(number, kind, c.rest)
		}
	}
	if size < 0 {
		c.Err, c.rest = protowire.ParseError(size), nil
		return false
	}
	c.rest = c.rest[size:]
	return true
}

// Seek advances to the next string or message that has a number.
func (c *Cursor) Seek(number Number) bool {
	for c.Next() {
		if c.Number == number && c.Bytes != nil {
			return true
		}
	}
	return false
}
