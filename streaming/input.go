package streaming

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// blockSize makes system calls rare, yet lets a block of input and one of
	// output stay in the processor's L2 cache.
	blockSize = 128 << 10
	maxLine   = 512 << 20
)

var errAppended = errors.New("the job appended to a borrowed line or value, which overwrites the input after it; append to a copy")

// input cuts a stream into lines, a block at a time.
type input struct {
	block  []byte // whole lines, each ending in LF
	pos    int    // of the first line in block that has not been taken
	record int64  // lines taken

	r       io.Reader
	buf     []byte
	partial []byte // the start of the line after block
	ended   bool
	// byHand is set in a shell pipe, where the task must do what an engine
	// would have done: drop a BOM, and end lines at CRLF and CR too.
	byHand  bool
	afterCR bool
}

// take marks the next line, whose length is given, as read.
func (in *input) take(length int) {
	in.pos += length + 1
	in.record++
}

// lastLine returns the line that was taken last.
func (in *input) lastLine() []byte {
	before := in.block[:max(in.pos-1, 0)]
	return before[bytes.LastIndexByte(before, '\n')+1:]
}

// fill reads the next block. At the end of the input it leaves block empty.
func (in *input) fill() error {
	size := copy(in.buf, in.partial)
	in.block, in.pos = nil, 0
	for len(in.block) == 0 && !in.ended {
		if size == len(in.buf) {
			if size >= maxLine {
				return fmt.Errorf("input record %d is longer than the limit of %d MiB; is this a text file?", in.record+1, maxLine>>20)
			}
			in.buf = append(make([]byte, 0, 2*size), in.buf...)[:2*size]
		}
		n, err := in.r.Read(in.buf[size:])
		if in.ended = errors.Is(err, io.EOF); err != nil && !in.ended {
			return fmt.Errorf("reading the input: %w", err)
		}
		fresh := in.buf[size : size+n]
		if in.byHand {
			fresh = in.unifyLineEnds(fresh)
		}
		if last := bytes.LastIndexByte(fresh, '\n'); last >= 0 {
			in.block = in.buf[:size+last+1]
		}
		size += len(fresh)
		if in.ended && size > len(in.block) {
			in.block = append(in.buf[:size], '\n')
		}
	}
	in.partial = in.buf[min(len(in.block), size):size]
	if !in.byHand {
		return nil
	}
	if in.record == 0 {
		in.block = bytes.TrimPrefix(in.block, []byte("\uFEFF"))
	}
	if bytes.Contains(in.block, []byte(BrokenMark)) {
		return ErrBroken
	}
	return nil
}

// unifyLineEnds turns CRLF and CR into LF, in place.
func (in *input) unifyLineEnds(data []byte) []byte {
	if !in.afterCR && bytes.IndexByte(data, '\r') < 0 {
		return data
	}
	out := data[:0]
	for len(data) > 0 {
		if in.afterCR && data[0] == '\n' {
			data = data[1:]
		}
		var line []byte
		line, data, in.afterCR = bytes.Cut(data, []byte{'\r'})
		if out = append(out, line...); in.afterCR {
			out = append(out, '\n')
		}
	}
	return out
}
