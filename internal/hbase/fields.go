package hbase

import (
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// These code by hand what gohbase's generated messages lack, or make too slow.

func appendBytesField(dst []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(dst, number, protowire.BytesType), value)
}

func appendIntField(dst []byte, number protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, number, protowire.VarintType), uint64(value))
}

// addMessage gives a message a field that its type does not know.
func addMessage(to proto.Message, number protowire.Number, value proto.Message) error {
	encoded, err := proto.Marshal(value)
	to.ProtoReflect().SetUnknown(appendBytesField(to.ProtoReflect().GetUnknown(), number, encoded))
	return err
}

// fields is a cursor over the length-delimited fields of an encoded message.
type fields struct{ value, rest []byte }

// seek advances to the next field with a number. It returns false at the end,
// or at any damage.
func (f *fields) seek(want protowire.Number) bool {
	for len(f.rest) > 0 {
		number, kind, length := protowire.ConsumeField(f.rest)
		if length < 0 {
			return false
		}
		field := f.rest[:length]
		if f.rest = f.rest[length:]; number == want && kind == protowire.BytesType {
			_, _, tagLength := protowire.ConsumeTag(field)
			f.value, _ = protowire.ConsumeBytes(field[tagLength:])
			return true
		}
	}
	return false
}
