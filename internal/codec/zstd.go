package codec

import (
	"bufio"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// zstdPiece is the window of Hadoop's default level, so a frame for each piece
// costs little in size.
const zstdPiece = 2 << 20

// maxZstdWindow admits `zstd --long`, and is the zstd tool's own default limit.
const maxZstdWindow = 128 << 20

var zstdLayout = layout{pieceSize: zstdPiece, appendPiece: appendZstd, appendTrailer: emptyPiece(appendZstd)}

var zstdEncoders = sync.Pool{New: func() any {
	// Only a bad option fails.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(zstdPiece), zstd.WithZeroFrames(true))
	return e
}}

func appendZstd(dst, plain []byte) []byte {
	e, _ := zstdEncoders.Get().(*zstd.Encoder)
	defer zstdEncoders.Put(e)
	return e.EncodeAll(plain, dst)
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
