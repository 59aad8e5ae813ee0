package codec

import (
	"io"
	"io/fs"
	"sync"
)

// NewReader returns a reader of the content of src, which it decompresses ahead
// of its caller on another goroutine. Concatenated streams are read as one.
// Close stops the reading and leaves src open.
func (c *Codec) NewReader(src io.Reader) io.ReadCloser {
	r := &readAhead{full: make(chan filled, 4), stop: make(chan struct{})}
	go func() {
		defer close(r.full)
		s := c.session()
		defer c.release(s)
		s.start(src)
		r.fill(s)
	}()
	return r
}

type aheadBuffer [256 << 10]byte

var aheadBuffers = sync.Pool{New: func() any { return new(aheadBuffer) }}

// filled is data, and the error that follows it.
type filled struct {
	buffer *aheadBuffer
	unread []byte
	err    error
}

type readAhead struct {
	full    chan filled
	stop    chan struct{}
	once    sync.Once
	current filled
}

func (r *readAhead) fill(src io.Reader) {
	for {
		var f filled
		f.buffer, _ = aheadBuffers.Get().(*aheadBuffer)
		for len(f.unread) < len(f.buffer) && f.err == nil {
			var n int
			n, f.err = src.Read(f.buffer[len(f.unread):])
			f.unread = f.buffer[:len(f.unread)+n]
		}
		r.full <- f
		select {
		case <-r.stop:
			return
		default:
			if f.err != nil {
				return
			}
		}
	}
}

func (r *readAhead) Read(p []byte) (int, error) {
	for len(r.current.unread) == 0 {
		if r.current.err != nil {
			return 0, r.current.err
		}
		r.replace(<-r.full)
	}
	n := copy(p, r.current.unread)
	r.current.unread = r.current.unread[n:]
	return n, nil
}

func (r *readAhead) replace(next filled) {
	if r.current.buffer != nil {
		aheadBuffers.Put(r.current.buffer)
	}
	r.current = next
}

func (r *readAhead) Close() error {
	r.once.Do(func() { close(r.stop) })
	for f := range r.full {
		r.replace(f)
	}
	r.replace(filled{err: fs.ErrClosed})
	return nil
}

// A blockReader makes a stream of the blocks that next returns.
type blockReader struct {
	next   func() ([]byte, error)
	unread []byte
}

func (r *blockReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		block, err := r.next()
		if err != nil {
			return 0, err
		}
		r.unread = block
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}
