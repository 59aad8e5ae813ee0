package codec

import (
	"io"
	"runtime"
	"sync"
)

// cores limits how many pieces are being encoded at once, over all pipelines.
var cores = make(chan struct{}, runtime.GOMAXPROCS(0))

type piece struct {
	plain, encoded []byte
	done           chan struct{}
}

var pieces = sync.Pool{New: func() any { return &piece{done: make(chan struct{}, 1)} }}

// A Pipeline encodes pieces of data on every core and writes the results in
// order. Only its caller's goroutine writes, so one that is dropped without
// Close leaves nothing behind. It remembers its first error.
type Pipeline struct {
	// Piece is the data gathered so far. Append to it, then call Cut.
	Piece []byte

	dst    io.Writer
	encode func(dst, plain []byte) []byte
	queue  []*piece
	err    error
}

// NewPipeline returns a pipeline that writes to dst what encode appends for each
// piece. Encode is called concurrently.
func NewPipeline(dst io.Writer, encode func(dst, plain []byte) []byte) *Pipeline {
	return &Pipeline{dst: dst, encode: encode}
}

// Cut starts encoding Piece, if it is not empty, and leaves an empty one.
func (p *Pipeline) Cut() error {
	if len(p.Piece) == 0 {
		return p.err
	}
	next, _ := pieces.Get().(*piece)
	next.plain, p.Piece = p.Piece, next.plain[:0]
	p.queue = append(p.queue, next)
	cores <- struct{}{}
	go func() {
		next.encoded = p.encode(next.encoded[:0], next.plain)
		<-cores
		next.done <- struct{}{}
	}()
	for len(p.queue) > 2*cap(cores) || len(p.queue) > 0 && len(p.queue[0].done) > 0 {
		p.writeOldest()
	}
	return p.err
}

// Flush cuts the last piece and waits until all are written.
func (p *Pipeline) Flush() error {
	_ = p.Cut() // The error is remembered.
	for len(p.queue) > 0 {
		p.writeOldest()
	}
	return p.err
}

func (p *Pipeline) writeOldest() {
	oldest := p.queue[0]
	p.queue = p.queue[1:]
	<-oldest.done
	p.write(oldest.encoded)
	pieces.Put(oldest)
}

func (p *Pipeline) write(b []byte) {
	if p.err == nil && len(b) > 0 {
		_, p.err = p.dst.Write(b)
	}
}
