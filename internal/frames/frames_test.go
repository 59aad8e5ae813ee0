package frames

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"testing"
)

// A recording plays a server's bytes, a few at a time.
type recording struct {
	net.Conn
	data *bytes.Reader
	step int
}

func (r recording) Read(p []byte) (int, error) { return r.data.Read(p[:min(len(p), r.step)]) }
func (recording) Close() error                 { return nil }

func FuzzConn(f *testing.F) {
	f.Add([]byte("HTTP/1.1 400 Bad Request"), uint8(1))
	f.Add([]byte("\x00\x00\x00\x04HTTP\x00\x00\x00\x00\x00\x00\x00\x01x"), uint8(2))
	f.Add([]byte("\x00\x00\x00\x01x\xff\xff\xff\xff"), uint8(200))
	f.Fuzz(func(t *testing.T, stream []byte, step uint8) {
		foreign := false
		for rest := stream; len(rest) >= 4 && !foreign; {
			length := int(binary.BigEndian.Uint32(rest))
			foreign, rest = length > MaxLength, rest[min(4+length, len(rest)):]
		}
		got, err := io.ReadAll(&Conn{Conn: recording{data: bytes.NewReader(stream), step: int(step) + 1}})
		if errors.Is(err, ErrForeign) != foreign || !foreign && !bytes.Equal(got, stream) {
			t.Errorf("%q gave %q, %v", stream, got, err)
		}
	})
}
