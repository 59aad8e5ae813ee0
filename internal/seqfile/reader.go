package seqfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/record"
)

// A Reader is a [record.Reader] of a SequenceFile or of a split of one.
type Reader struct {
	Header

	src  source
	sync []byte
	end  int64 // a sync at or after this offset belongs to another split
	done bool
	at   int64 // where the current record or block starts

	block, unread sections
	remaining     int64 // records in the block

	key, value, plainValue   []byte
	keyScratch, valueScratch record.Scratch
}

// NewReader reads the header of the file in src.
func NewReader(src io.Reader) (*Reader, error) {
	r := &Reader{end: math.MaxInt64}
	r.src.buffered, _ = buffers.Get().(*bufio.Reader)
	r.src.buffered.Reset(src)
	if err := r.readHeader(); err != nil {
		r.Release()
		return nil, err
	}
	return r, nil
}

// NewSplitReader reads the records that follow the syncs from start up to end,
// counting the end of the header as a sync. Src must be at the start of the file.
func NewSplitReader(src io.ReadSeeker, start, end int64) (*Reader, error) {
	r, err := NewReader(src)
	if err != nil {
		return nil, err
	}
	r.end = end
	if start <= r.src.offset {
		r.done = end <= r.src.offset
		return r, nil
	}
	if _, err := src.Seek(start, io.SeekStart); err != nil {
		return nil, err
	}
	r.src.buffered.Reset(src)
	r.src.offset, r.at = start, start
	r.done = !r.src.skipTo(r.sync, end)
	return r, nil
}

func (r *Reader) readHeader() error {
	s := &r.src
	switch start := s.take(int64(len(magic))); {
	case s.err != nil:
		return fmt.Errorf("no SequenceFile header: %w", s.err)
	case string(start[:3]) != magic[:3]:
		return errors.New("not a SequenceFile, since it does not start with SEQ; check the input format")
	case string(start) != magic:
		return fmt.Errorf("SequenceFile version %d is not supported; Hadoop has written version 6 since 2007", start[3])
	}
	keyClass, valueClass := string(s.sized()), string(s.sized())
	compressed, blocks := s.bool(), s.bool()
	var codecClass string
	if compressed {
		codecClass = string(s.sized())
	}
	for metadata := 2 * s.int32(); metadata > 0 && s.err == nil; metadata-- {
		s.sized()
	}
	r.sync = append([]byte(syncEscape), s.take(markerSize)...)
	if s.err != nil {
		return fmt.Errorf("SequenceFile header: %w", s.err)
	}
	var err error
	if r.Types.Key, err = record.ByClass(keyClass); err != nil {
		return err
	}
	if r.Types.Value, err = record.ByClass(valueClass); err != nil || !compressed {
		return err
	}
	r.Blocks = blocks
	r.Codec, err = codec.ByName(codecClass)
	return err
}

// Next advances to the next record.
func (r *Reader) Next() bool {
	if r.done {
		return false
	}
	var key, value []byte
	if r.Blocks {
		key, value = r.nextInBlock()
	} else {
		key, value = r.nextRecord()
	}
	if !r.done && r.src.err == nil {
		r.key = r.decode(r.Types.Key, &r.keyScratch, key)
		r.value = r.decode(r.Types.Value, &r.valueScratch, value)
	}
	r.done = r.done || r.src.err != nil
	return !r.done
}

func (r *Reader) decode(t record.Type, scratch *record.Scratch, b []byte) []byte {
	datum, err := t.FromWritable(scratch, b)
	if err != nil {
		r.src.fail(fmt.Errorf("%w: %w", ErrCorrupt, err))
	}
	return datum
}

// begin reads the first field of a record or a block, and the marker if that
// field is a sync's. It sets done at the end of the file or of the split.
func (r *Reader) begin() (length int64, synced bool) {
	s := &r.src
	if r.at, r.done = s.offset, s.atEnd(); r.done {
		return 0, false
	}
	if length = s.int32(); length != -1 {
		return length, false
	}
	// The marker is checked even at the end, for the next split cannot find a damaged one.
	if !bytes.Equal(s.take(markerSize), r.sync[len(syncEscape):]) {
		s.fail(ErrCorrupt)
	}
	r.done = r.at >= r.end || s.atEnd() && !r.Blocks
	return 0, true
}

func (r *Reader) nextRecord() (key, value []byte) {
	length, synced := r.begin()
	for synced && !r.done {
		length, synced = r.begin()
	}
	if r.done {
		return nil, nil
	}
	keyLength := r.src.int32()
	if keyLength < 0 || keyLength > length {
		r.src.fail(ErrCorrupt)
	}
	b := r.src.take(length)
	if r.src.err != nil {
		return nil, nil
	}
	if r.Codec == nil {
		return b[:keyLength], b[keyLength:]
	}
	r.plainValue = r.decompress(r.plainValue, b[keyLength:])
	return b[:keyLength], r.plainValue
}

func (r *Reader) decompress(buf, stream []byte) []byte {
	if r.src.err != nil {
		return nil
	}
	buf, r.src.err = r.Codec.Decode(buf[:0], stream, maxLength)
	return buf
}

func (r *Reader) nextInBlock() (key, value []byte) {
	for r.remaining == 0 {
		if r.readBlock(); r.done || r.src.err != nil {
			return nil, nil
		}
	}
	r.remaining--
	return r.cut(keyLengths, keys), r.cut(valueLengths, values)
}

func (r *Reader) readBlock() {
	if len(r.unread[keyLengths]) > 0 {
		r.src.fail(ErrCorrupt) // The count was too low.
		return
	}
	_, synced := r.begin()
	if r.done {
		return
	}
	if r.remaining = r.src.vint(); !synced || r.remaining < 0 {
		r.src.fail(ErrCorrupt)
	}
	for i := range r.block {
		r.block[i] = r.decompress(r.block[i], r.src.sized())
	}
	r.unread = r.block
}

// cut takes the next item from a section of the block.
func (r *Reader) cut(lengths, items int) (item []byte) {
	n, size := record.ReadVInt(r.unread[lengths])
	if size == 0 || n < 0 || n > int64(len(r.unread[items])) {
		r.src.fail(ErrCorrupt)
		return nil
	}
	r.unread[lengths] = r.unread[lengths][size:]
	item, r.unread[items] = r.unread[items][:n], r.unread[items][n:]
	return item
}

// Key returns the current key. It is borrowed: Next overwrites it.
func (r *Reader) Key() []byte { return r.key }

// Value returns the current value, borrowed like the key.
func (r *Reader) Value() []byte { return r.value }

// Err returns what stopped Next, or nil at the end of the records.
func (r *Reader) Err() error {
	if r.src.err == nil {
		return nil
	}
	return fmt.Errorf("at byte %d: %w", r.at, r.src.err)
}

// Release lets another Reader use the buffer. Calling it is optional. The
// Reader is then at its end.
func (r *Reader) Release() {
	if r.src.buffered != nil {
		r.src.buffered.Reset(nil)
		buffers.Put(r.src.buffered)
	}
	r.src.buffered, r.done = nil, true
}
