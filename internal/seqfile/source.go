package seqfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/record"
)

const bufferSize = 128 << 10

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, bufferSize) }}

// A source reads the fields of a file. After the first error it returns zeros,
// so that a parser can check once for each record.
type source struct {
	buffered *bufio.Reader
	offset   int64
	long     []byte
	err      error
}

func (s *source) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = codec.ErrTruncated
	}
	if s.err == nil {
		s.err = err
	}
}

// take returns the next n bytes, which are borrowed until the next call, or nil.
func (s *source) take(n int64) []byte {
	if n < 0 || n > maxLength {
		s.fail(ErrCorrupt)
	}
	if s.err != nil {
		return nil
	}
	if n > bufferSize {
		// Growing with the data keeps a false length from costing memory.
		for s.long = s.long[:0]; int64(len(s.long)) < n; {
			if s.long = append(s.long, s.take(min(n-int64(len(s.long)), bufferSize))...); s.err != nil {
				return nil
			}
		}
		return s.long
	}
	b, err := s.buffered.Peek(int(n))
	if err != nil {
		s.fail(err)
		return nil
	}
	_, _ = s.buffered.Discard(len(b)) // Peeked bytes are there to discard.
	s.offset += n
	return b
}

func (s *source) int32() int64 {
	if b := s.take(4); s.err == nil {
		return int64(int32(binary.BigEndian.Uint32(b)))
	}
	return 0
}

func (s *source) bool() bool { return string(s.take(1)) != "\x00" }

func (s *source) vint() int64 {
	first, err := s.buffered.Peek(1)
	if err != nil {
		s.fail(err)
		return 0
	}
	n, _ := record.ReadVInt(s.take(int64(record.VIntSize(first[0]))))
	return n
}

// sized returns bytes that follow their length.
func (s *source) sized() []byte { return s.take(s.vint()) }

// atEnd reports a clean end of the file, or an error.
func (s *source) atEnd() bool {
	_, err := s.buffered.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		s.fail(err)
	}
	return err != nil || s.err != nil
}

// skipTo advances to the next pattern, and reports whether one starts before limit.
func (s *source) skipTo(pattern []byte, limit int64) bool {
	for s.offset < limit {
		window, err := s.buffered.Peek(bufferSize)
		if at := bytes.Index(window, pattern); at >= 0 {
			s.take(int64(at))
			return s.offset < limit
		}
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.fail(err)
			}
			break
		}
		s.take(int64(len(window) - len(pattern) + 1))
	}
	return false
}
