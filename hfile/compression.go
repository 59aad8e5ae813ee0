package hfile

import (
	"strings"

	"github.com/riffle-mr/riffle/internal/codec"
)

// A Compression is the codec of a file's blocks, by HBase's name for it. The
// zero value means [None].
type Compression string

// The codecs that a Writer offers. A Reader also knows LZO, BZIP2 and the ZSTD
// of native Hadoop.
const (
	None   Compression = "NONE"
	GZ     Compression = "GZ"
	Snappy Compression = "SNAPPY"
	LZ4    Compression = "LZ4"
)

// An algorithm is one constant of HBase's Compression.Algorithm.
type algorithm struct {
	name     Compression
	codec    *codec.Codec // nil for None
	writable bool
	framed   bool
}

// algorithms is indexed by the code in the trailer.
var algorithms = [...]algorithm{
	{name: "LZO", codec: codec.LZO, framed: true},
	{name: GZ, codec: codec.Gzip, writable: true},
	{name: None, writable: true},
	{name: Snappy, codec: codec.Snappy, writable: true, framed: true},
	{name: LZ4, codec: codec.LZ4, writable: true, framed: true},
	{name: "BZIP2", codec: codec.Bzip2},
	{name: "ZSTD", codec: codec.Zstd},
}

// maxFrame keeps a frame within the server's 256 KiB buffer even when
// compression makes it grow.
const maxFrame = 128 << 10

// ParseCompression returns the codec that a family's COMPRESSION attribute
// names, and whether a Writer offers it.
func ParseCompression(name string) (Compression, bool) {
	code, ok := writableCode(Compression(strings.ToUpper(name)))
	if !ok {
		return None, false
	}
	return algorithms[code].name, true
}

func writableCode(name Compression) (uint64, bool) {
	if name == "" {
		name = None
	}
	for code, a := range algorithms {
		if a.name == name {
			return uint64(code), a.writable
		}
	}
	return 0, false
}

func (a algorithm) appendCompressed(dst, payload []byte) []byte {
	for a.framed && len(payload) > maxFrame {
		dst, payload = a.codec.Encode(dst, payload[:maxFrame]), payload[maxFrame:]
	}
	return a.codec.Encode(dst, payload)
}
