package codec

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
)

// A bzip2 stream is "BZh", a digit, blocks, and an end; none is aligned to bytes.
//
//	block: | 48-bit block mark | 32-bit checksum | data |
//	end:   | 48-bit end mark | 32-bit checksum of the checksums | padding |
//
// So a reader can start anywhere by looking for a mark at every bit.
const (
	blockMark = 0x314159265359
	endMark   = 0x177245385090
	markBits  = 48
	sumBits   = 32

	// maxBzip2Stored is more than a block of 900 kB can compress to, and
	// maxBzip2Plain more than it can hold.
	maxBzip2Stored = 3 << 20
	maxBzip2Plain  = 48 << 20
)

var errBzip2Corrupt = errors.New("a block is missing or damaged")

// A Bzip2Split reads the content of a bzip2 file from the first block that
// starts in a range of it. It reads on past the range, for a caller that must
// finish a line.
type Bzip2Split struct {
	blockReader
	src     io.Reader
	srcErr  error
	window  []byte // of src, from the byte that holds the current mark
	offset  int64  // of the window in the range
	length  int64  // of the range
	mark    int    // the current mark's bit in the window; negative at the end
	started bool
	first   bool // whether the range starts the file

	produced, owned int64
	stream, plain   []byte
}

// NewBzip2Split returns a reader for the range of length bytes at start. Src
// must be at start, and go on to the end of the file.
func NewBzip2Split(src io.Reader, start, length int64) *Bzip2Split {
	s := &Bzip2Split{src: src, length: length, first: start == 0, owned: math.MaxInt64}
	s.next = func() ([]byte, error) {
		block, err := s.nextBlock()
		return block, Bzip2.explain(err)
	}
	return s
}

// Owned returns how much of the content comes from blocks that start in the
// range. It is math.MaxInt64 until a Read has gone beyond them.
func (s *Bzip2Split) Owned() int64 { return s.owned }

func (s *Bzip2Split) nextBlock() (plain []byte, err error) {
	if !s.started {
		s.started = true
		if s.mark, err = s.findMark(0); err == nil && s.first {
			err = s.checkHeader(0, s.mark)
		}
		return nil, err
	}
	if s.mark < 0 || s.offset+int64(s.mark/8) >= s.length {
		s.owned = min(s.owned, s.produced)
	}
	// With no block of its own, a later range has no line to finish.
	if s.mark < 0 || s.owned == 0 && !s.first {
		return nil, io.EOF
	}
	s.offset += int64(s.mark / 8)
	s.window = s.window[:copy(s.window, s.window[s.mark/8:])]
	s.mark %= 8
	next, err := s.findMark(s.mark + markBits + sumBits)
	if err != nil {
		return nil, err
	}
	if s.bits(s.mark, markBits) == endMark {
		if end := (s.mark + markBits + sumBits + 7) / 8; next >= 0 || len(s.window) != end {
			err = s.checkHeader(end, next)
		}
		s.mark = next
		return nil, err
	}
	return s.decodeBlock(next)
}

// checkHeader makes sure that a stream starts at the given byte, and that the
// next mark is its first; else a damaged mark would hide a block.
func (s *Bzip2Split) checkHeader(at, nextMark int) error {
	switch {
	case len(s.window) >= at+3 && !bytes.HasPrefix(s.window[at:], []byte("BZh")):
		return errors.New("the data does not start with BZh")
	case nextMark < 0:
		return io.ErrUnexpectedEOF
	case nextMark != 8*(at+4):
		return errBzip2Corrupt
	}
	return nil
}

// decodeBlock decodes the block that ends at the next mark or, since data can
// look like a mark by chance, at the one after.
func (s *Bzip2Split) decodeBlock(next int) (_ []byte, err error) {
	if next < 0 {
		return nil, io.ErrUnexpectedEOF
	}
	for range 2 {
		if s.plain, err = Bzip2.Decode(s.plain[:0], s.isolate(next), maxBzip2Plain); err == nil {
			s.mark = next
			s.produced += int64(len(s.plain))
			return s.plain, nil
		}
		if next, err = s.findMark(next + 1); err != nil {
			return nil, err
		} else if next < 0 {
			break
		}
	}
	return nil, errBzip2Corrupt
}

// isolate makes a stream of the block that runs from the current mark to end.
func (s *Bzip2Split) isolate(end int) []byte {
	s.stream = append(s.stream[:0], "BZh9"...)
	at := s.mark
	for ; at+8 <= end; at += 8 {
		s.stream = append(s.stream, s.window[at/8]<<s.mark|s.window[at/8+1]>>(8-s.mark))
	}
	var pending uint64
	count := 0
	put := func(value uint64, width int) {
		pending = pending<<width | value
		for count += width; count >= 8; count -= 8 {
			s.stream = append(s.stream, byte(pending>>(count-8)))
		}
	}
	put(s.bits(at, end-at), end-at)
	put(endMark, markBits)
	put(s.bits(s.mark+markBits, sumBits), sumBits) // A lone block's checksum is the stream's.
	put(0, (8-count)%8)
	return s.stream
}

func (s *Bzip2Split) bits(at, width int) (value uint64) {
	for i := at; i < at+width; i++ {
		value = value<<1 | uint64(s.window[i/8]>>(7-i%8)&1)
	}
	return value
}

// findMark returns the bit of the first mark at or after from, or -1 if the file ends first.
func (s *Bzip2Split) findMark(from int) (int, error) {
	var recent uint64
	for i := from / 8; ; i++ {
		for i >= len(s.window) {
			if errors.Is(s.srcErr, io.EOF) {
				return -1, nil
			}
			if err := s.extend(); err != nil {
				return -1, err
			}
		}
		recent = recent<<8 | uint64(s.window[i])
		if !insideMark[byte(recent>>8)] {
			continue
		}
		for shift := 7; shift >= 0; shift-- {
			candidate, at := recent>>shift&(1<<markBits-1), 8*(i+1)-shift-markBits
			if (candidate == blockMark || candidate == endMark) && at >= from {
				return at, nil
			}
		}
	}
}

// insideMark holds the bytes that can come before the one in which a mark ends.
var insideMark = func() (table [256]bool) {
	for shift := range 8 {
		table[byte(uint64(blockMark)<<shift>>8)] = true
		table[byte(uint64(endMark)<<shift>>8)] = true
	}
	return table
}()

func (s *Bzip2Split) extend() error {
	if s.srcErr != nil {
		return s.srcErr
	}
	if len(s.window) > maxBzip2Stored {
		return errBzip2Corrupt
	}
	const step = 64 << 10
	have := len(s.window)
	s.window = slices.Grow(s.window, step)
	var n int
	n, s.srcErr = s.src.Read(s.window[have : have+step])
	s.window = s.window[:have+n]
	return nil
}
