package codec

import (
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"math"
	"sync"

	"github.com/klauspost/compress/zstd"
)

const (
	// A stream's memory grows with its window times its cores.
	zstdWindow   = 512 << 10
	maxZstdCores = 8

	// maxZstdWindow admits `zstd --long`, and is the zstd tool's own default limit.
	maxZstdWindow = 128 << 20
)

// A stream is one frame, because many readers stop silently after the first.
// Only the library can cut a frame into pieces.
var zstdLayout = layout{
	pieceSize:     math.MaxInt,
	appendPiece:   appendZstd,
	appendTrailer: emptyPiece(appendZstd),
	newWriter:     newZstdWriter,
}

var (
	zstdEncoders       = sync.Pool{New: func() any { return newZstdEncoder(1) }}
	zstdStreamEncoders = sync.Pool{New: func() any { return newZstdEncoder(min(cap(cores), maxZstdCores)) }}
)

func newZstdEncoder(cores int) *zstd.Encoder {
	// Only a bad option fails.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(cores), zstd.WithConcurrentBlocks(true),
		zstd.WithWindowSize(zstdWindow), zstd.WithZeroFrames(true))
	return e
}

func appendZstd(dst, plain []byte) []byte {
	e, _ := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(e)
	return e.EncodeAll(plain, dst)
}

type zstdWriter struct {
	encoder *zstd.Encoder // nil once closed
	err     error
}

func newZstdWriter(dst io.Writer) io.WriteCloser {
	e, _ := zstdStreamEncoders.Get().(*zstd.Encoder)
	e.Reset(dst)
	return &zstdWriter{encoder: e}
}

func (w *zstdWriter) Write(p []byte) (n int, err error) {
	if w.encoder == nil {
		return 0, fs.ErrClosed
	}
	if w.err == nil {
		n, w.err = w.encoder.Write(p)
	}
	return n, w.err
}

func (w *zstdWriter) Close() error {
	if w.encoder != nil {
		w.err = cmp.Or(w.err, w.encoder.Close())
		w.encoder.Reset(nil) // This ends its goroutines even after an error.
		zstdStreamEncoders.Put(w.encoder)
		w.encoder = nil
	}
	return w.err
}

type zstdDecoder struct{ *zstd.Decoder }

func newZstdDecoder() decoder {
	// Only a bad option fails. Without concurrency there is no goroutine to stop.
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return zstdDecoder{d}
}

func (d zstdDecoder) reset(src *bufio.Reader) error {
	if _, err := src.Peek(1); err != nil {
		return err
	}
	return d.Reset(src)
}
