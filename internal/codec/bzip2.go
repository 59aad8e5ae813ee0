package codec

import (
	"bufio"
	"errors"
	"io"
	"sync"

	"github.com/dsnet/compress/bzip2"
)

// bzip2Piece leaves room for run-length coding to grow in a 900 kB block. Each
// piece is a stream of its own, as pbzip2 writes them.
const bzip2Piece = 880_000

var bzip2Layout = layout{pieceSize: bzip2Piece, appendPiece: appendBzip2, appendTrailer: emptyPiece(appendBzip2)}

var bzip2Writers = sync.Pool{New: func() any {
	w, _ := bzip2.NewWriter(nil, &bzip2.WriterConfig{Level: bzip2.BestCompression}) // Only a bad level fails.
	return w
}}

func appendBzip2(dst, plain []byte) []byte {
	w, _ := bzip2Writers.Get().(*bzip2.Writer)
	defer bzip2Writers.Put(w)
	out := appender(dst)
	_ = w.Reset(&out)
	_, _ = w.Write(plain)
	_ = w.Close()
	return out
}

type bzip2Decoder struct {
	reader  bzip2.Reader
	drained bool
}

// reset keeps the library's buffers only after a stream that was read to its
// end: its Reset would put the rest of the last block in front of the next stream.
func (d *bzip2Decoder) reset(src *bufio.Reader) error {
	if !d.drained {
		d.reader = bzip2.Reader{}
	}
	d.drained = false
	return d.reader.Reset(src)
}

func (d *bzip2Decoder) Read(p []byte) (int, error) {
	n, err := d.reader.Read(p)
	d.drained = errors.Is(err, io.EOF)
	return n, err
}
