package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
)

// Gzip and zlib streams are written as one member, so that every tool reads them
// whole and a cut anywhere is noticed. Each piece ends in a sync flush, which
// brings it to a byte boundary where the next can be joined on.

// deflateLevel is several times faster than zlib's default, for files about a tenth
// larger. The next level that closes the gap is as slow as zlib.
const deflateLevel = 5

const (
	deflatePiece      = 512 << 10
	finalDeflateBlock = "\x03\x00"
)

var gzipLayout = layout{
	header:      []byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"),
	pieceSize:   deflatePiece,
	appendPiece: appendDeflate,
	newChecksum: crc32.NewIEEE,
	appendTrailer: func(dst []byte, t total) []byte {
		dst = binary.LittleEndian.AppendUint32(append(dst, finalDeflateBlock...), t.checksum.Sum32())
		return binary.LittleEndian.AppendUint32(dst, uint32(t.size))
	},
}

var zlibLayout = layout{
	header:      []byte("\x78\x9c"),
	pieceSize:   deflatePiece,
	appendPiece: appendDeflate,
	newChecksum: func() hash.Hash32 { return adler32.New() },
	appendTrailer: func(dst []byte, t total) []byte {
		return t.checksum.Sum(append(dst, finalDeflateBlock...))
	},
}

// An appender is a Writer that cannot fail.
type appender []byte

func (a *appender) Write(p []byte) (int, error) {
	*a = append(*a, p...)
	return len(p), nil
}

type deflater struct {
	*flate.Writer
	out appender
}

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, deflateLevel) // Only a bad level fails.
	return &deflater{Writer: w}
}}

func appendDeflate(dst, plain []byte) []byte {
	d, _ := deflaters.Get().(*deflater)
	defer deflaters.Put(d)
	d.out = dst
	d.Reset(&d.out)
	_, _ = d.Write(plain)
	_ = d.Flush()
	dst, d.out = d.out, nil
	return dst
}

type gzipDecoder struct{ gzip.Reader }

func (d *gzipDecoder) reset(src *bufio.Reader) error { return d.Reset(src) }

type zlibReader interface {
	io.Reader
	zlib.Resetter
}

// A zlibDecoder goes on to a following stream, as Hadoop's DecompressorStream does.
type zlibDecoder struct {
	src    *bufio.Reader
	stream zlibReader
}

func (d *zlibDecoder) reset(src *bufio.Reader) error {
	d.src = src
	if d.stream != nil {
		return d.stream.Reset(src, nil)
	}
	stream, err := zlib.NewReader(src)
	d.stream, _ = stream.(zlibReader)
	return err
}

func (d *zlibDecoder) Read(p []byte) (int, error) {
	n, err := d.stream.Read(p)
	if errors.Is(err, io.EOF) {
		if _, err = d.src.Peek(1); err == nil {
			err = unexpected(d.reset(d.src))
		}
	}
	return n, err
}
