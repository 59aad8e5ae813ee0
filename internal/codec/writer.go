package codec

import (
	"hash"
	"io"
	"io/fs"
)

// A layout describes a stream as a header, pieces that are compressed without
// regard to each other, and a trailer.
type layout struct {
	header      []byte
	pieceSize   int
	appendPiece func(dst, plain []byte) []byte
	newChecksum func() hash.Hash32 // nil if the trailer has none
	// appendTrailer also writes whatever stands for an empty stream.
	appendTrailer func(dst []byte, t total) []byte
	// newWriter, if set, writes streams in place of a Pipeline.
	newWriter func(dst io.Writer) io.WriteCloser
}

// A total sums up the plain content of a stream.
type total struct {
	size     int64
	checksum hash.Hash32
}

func (l *layout) newTotal() total {
	if l.newChecksum == nil {
		return total{}
	}
	return total{checksum: l.newChecksum()}
}

func (t *total) add(plain []byte) {
	t.size += int64(len(plain))
	if t.checksum != nil {
		t.checksum.Write(plain)
	}
}

// emptyPiece is the trailer of a format that has none, and whose streams hold at least one piece.
func emptyPiece(appendPiece func(dst, plain []byte) []byte) func([]byte, total) []byte {
	return func(dst []byte, t total) []byte {
		if t.size > 0 {
			return dst
		}
		return appendPiece(dst, nil)
	}
}

// minTask keeps small pieces from costing a goroutine each.
const minTask = 512 << 10

// NewWriter returns a writer that compresses into dst on every core. Close ends
// the stream and any goroutines, and leaves dst open.
func (c *Codec) NewWriter(dst io.Writer) io.WriteCloser {
	l := &c.layout
	if l.newWriter != nil {
		return l.newWriter(dst)
	}
	w := &writer{layout: l, total: l.newTotal(), taskSize: max(minTask/l.pieceSize, 1) * l.pieceSize}
	w.pipeline = NewPipeline(dst, l.appendPieces)
	w.pipeline.write(l.header)
	return w
}

func (l *layout) appendPieces(dst, plain []byte) []byte {
	for len(plain) > 0 {
		n := min(len(plain), l.pieceSize)
		dst, plain = l.appendPiece(dst, plain[:n]), plain[n:]
	}
	return dst
}

type writer struct {
	layout   *layout
	pipeline *Pipeline
	taskSize int
	total    total
	closed   bool
}

func (w *writer) Write(b []byte) (int, error) {
	if w.closed {
		return 0, fs.ErrClosed
	}
	p, written := w.pipeline, 0
	for written < len(b) && p.err == nil {
		part := b[written:min(len(b), written+w.taskSize-len(p.Piece))]
		w.total.add(part)
		p.Piece = append(p.Piece, part...)
		written += len(part)
		if len(p.Piece) == w.taskSize {
			_ = p.Cut() // The error is remembered.
		}
	}
	return written, p.err
}

func (w *writer) Close() error {
	if !w.closed && w.pipeline.Flush() == nil {
		w.pipeline.write(w.layout.appendTrailer(nil, w.total))
	}
	w.closed = true
	return w.pipeline.err
}
