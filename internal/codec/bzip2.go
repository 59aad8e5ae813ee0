package codec

import (
	"bufio"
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

type bzip2Decoder struct{ bzip2.Reader }

func (d *bzip2Decoder) reset(src *bufio.Reader) error { return d.Reset(src) }
