// Package lines cuts a stream into lines, one at a time or a block at a time.
package lines

import (
	"bytes"
	"errors"
	"io"
	"sync"
)

// MaxLength is the size of the longest line, in bytes.
const MaxLength = 256 << 20

// ErrTooLong reports a line of more than [MaxLength] bytes.
var ErrTooLong = errors.New("a line is longer than the limit of 256 MiB; is the data binary, or does it use another record delimiter?")

// Ends says which bytes end a line.
type Ends int

const (
	// LF ends a line at a line feed only.
	LF Ends = iota
	// Hadoop ends a line at LF, CRLF or a lone CR, like Hadoop's LineReader.
	Hadoop
)

// bufferSize keeps a block in the processor's second-level cache.
const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// A Reader reads lines. A last line with no terminator counts as a line,
// unless a read error cut it off.
type Reader struct {
	src       io.Reader
	ends      Ends
	delimiter []byte

	buf        []byte
	next, fill int   // buf[next:fill] is unread
	base       int64 // the stream offset of buf[0]
	hasCR      bool  // whether buf[next:fill] may hold a CR that ends a line
	err        error

	line       []byte
	offset     int64
	terminated bool
}

// NewReader returns a Reader of the lines of src.
func NewReader(src io.Reader, ends Ends) *Reader {
	return &Reader{src: src, ends: ends, delimiter: []byte{'\n'}}
}

// NewDelimited returns a Reader of records that end in a non-empty delimiter.
func NewDelimited(src io.Reader, delimiter []byte) *Reader {
	return &Reader{src: src, delimiter: delimiter}
}

// Next advances to the next line. It returns false at the end or on an error.
func (r *Reader) Next() bool {
	for searched := 0; ; {
		unread := r.buf[r.next:r.fill]
		if at, width := r.findEnd(unread[searched:]); at >= 0 {
			r.take(searched+at, width)
			return true
		}
		if r.err != nil {
			return r.takeRest()
		}
		searched = max(0, len(unread)-len(r.delimiter))
		r.read()
	}
}

// Block returns the next run of whole lines, each ending in one LF however it
// ended in the stream, or nil at the end or on an error. The block is borrowed
// until the next call. It is not for a Reader made by [NewDelimited].
func (r *Reader) Block() []byte {
	for searched := 0; ; {
		unread := r.buf[r.next:r.fill]
		if at := r.findLastEnd(unread[searched:]); at >= 0 {
			r.take(searched+at+1, 0)
			r.terminated = true
			if r.hasCR {
				return ToLF(r.line)
			}
			return r.line
		}
		if r.err != nil {
			if !r.takeRest() {
				return nil
			}
			return append(r.line, '\n')
		}
		searched = max(0, len(unread)-1)
		r.read()
	}
}

// Line returns the current line without its terminator. It is borrowed until
// the next call of Next.
func (r *Reader) Line() []byte { return r.line }

// Terminated reports whether the stream had a terminator after the current
// line or block.
func (r *Reader) Terminated() bool { return r.terminated }

// Offset returns the stream offset at which the current line or block starts.
func (r *Reader) Offset() int64 { return r.offset }

// End returns the stream offset just past the current line or block and its
// terminator.
func (r *Reader) End() int64 { return r.base + int64(r.next) }

// Err returns the error that ended the reading, or nil at a clean end.
func (r *Reader) Err() error {
	if r.err == io.EOF { //nolint:errorlint // A wrapped EOF is a stream that broke off.
		return nil
	}
	return r.err
}

// Release lets another Reader use the buffer. Calling it is optional; it saves
// allocations where there are many short streams. The Reader is then at its end.
func (r *Reader) Release() {
	if len(r.buf) == bufferSize {
		buffers.Put((*[bufferSize]byte)(r.buf))
	}
	r.base = r.End()
	r.buf, r.line, r.next, r.fill = nil, nil, 0, 0
	if r.err == nil {
		r.err = io.EOF
	}
}

// ToLF rewrites each CRLF and lone CR of text as LF, in place.
func ToLF(text []byte) []byte {
	out := text[:0]
	for {
		at := bytes.IndexByte(text, '\r')
		if at < 0 {
			return append(out, text...)
		}
		out = append(append(out, text[:at]...), '\n')
		if text = text[at+1:]; len(text) > 0 && text[0] == '\n' {
			text = text[1:]
		}
	}
}

// findEnd returns the place and width of the first terminator, or -1.
func (r *Reader) findEnd(data []byte) (at, width int) {
	if len(r.delimiter) > 1 {
		return bytes.Index(data, r.delimiter), len(r.delimiter)
	}
	if !r.hasCR {
		return bytes.IndexByte(data, r.delimiter[0]), 1
	}
	// Short windows keep a file without any LF from being searched to its end for every line.
	for at = 0; at < len(data); at += 128 {
		window := data[at:min(at+128, len(data))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return r.endAtCR(data, at+cr)
		}
		if lf >= 0 {
			return at + lf, 1
		}
	}
	return -1, 0
}

func (r *Reader) endAtCR(data []byte, cr int) (at, width int) {
	switch {
	case cr+1 < len(data) && data[cr+1] == '\n':
		return cr, 2
	case cr+1 == len(data) && r.err == nil:
		return -1, 0 // an LF may follow
	}
	return cr, 1
}

// findLastEnd returns the place of the last byte of the last terminator, or -1.
func (r *Reader) findLastEnd(data []byte) int {
	if r.hasCR {
		if r.err == nil {
			data = bytes.TrimSuffix(data, []byte{'\r'}) // an LF may follow
		}
		return bytes.LastIndexAny(data, "\r\n")
	}
	if bytes.IndexByte(data, '\n') < 0 { // vectorised, unlike the backward search
		return -1
	}
	return bytes.LastIndexByte(data, '\n')
}

func (r *Reader) take(length, terminator int) {
	r.line = r.buf[r.next : r.next+length]
	r.offset = r.base + int64(r.next)
	r.next += length + terminator
	r.terminated = terminator > 0
}

func (r *Reader) takeRest() bool {
	if r.Err() != nil || r.next == r.fill {
		return false
	}
	r.take(r.fill-r.next, 0)
	return true
}

// read moves the unfinished line to the front of the buffer and reads more.
func (r *Reader) read() {
	if r.buf == nil {
		r.buf = buffers.Get().(*[bufferSize]byte)[:]
	}
	if r.next > 0 {
		r.base += int64(r.next)
		r.fill = copy(r.buf, r.buf[r.next:r.fill])
		r.next = 0
		r.hasCR = r.hasCR && bytes.IndexByte(r.buf[:r.fill], '\r') >= 0
	}
	if r.fill == len(r.buf) {
		limit := MaxLength + len(r.delimiter) + 1
		if r.fill >= limit {
			r.err = ErrTooLong
			return
		}
		grown := make([]byte, min(2*len(r.buf)+bufferSize, limit))
		copy(grown, r.buf)
		r.buf = grown
	}
	room := r.buf[r.fill:min(len(r.buf), r.fill+bufferSize)]
	n, err := r.src.Read(room)
	r.fill += n
	r.err = err
	r.hasCR = r.hasCR || r.ends == Hadoop && bytes.IndexByte(room[:n], '\r') >= 0
}
