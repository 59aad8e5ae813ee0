package protofield

import (
	"bytes"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

func FuzzCursor(f *testing.F) {
	f.Add([]byte{}, uint64(0))
	f.Add(AppendBytes(AppendInt(nil, 1, 300), 2, []byte("text")), uint64(1<<63))
	f.Add([]byte{0x12, 5, 'c', 'u', 't'}, uint64(7))
	f.Fuzz(func(t *testing.T, data []byte, n uint64) {
		c := In(AppendBytes(AppendInt(nil, 2, n), 2, data))
		if first := c; !first.Next() || first.Int != n || !c.Seek(2) || !bytes.Equal(c.Bytes, data) || c.Next() || c.Err != nil {
			t.Errorf("%d and %q read back as %+v and %+v", n, data, first, c)
		}
		for c = In(data); c.Next(); {
			continue
		}
		if c.Err != nil && proto.Unmarshal(data, new(emptypb.Empty)) == nil {
			t.Errorf("%q is sound, and gave %v", data, c.Err)
		}
	})
}
