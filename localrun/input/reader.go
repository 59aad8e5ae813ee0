package input

import (
	"context"

	"github.com/riffle-mr/riffle/internal/record"
)

// partRecords are the records of one part.
type partRecords interface {
	record.Reader
	Release()
}

// A Reader is a [record.ReadCloser] of a split. Its errors name the file.
type Reader struct {
	ctx     context.Context // Next opens files.
	format  *format
	pending []part

	part    part
	src     *stored
	records partRecords
	done    int64 // the length of the finished parts
	err     error
}

// Open returns a reader of the split's records, which have the source's Types.
func (s *Source) Open(ctx context.Context, split Split) (*Reader, error) {
	r := &Reader{ctx: ctx, format: &s.format, pending: split.parts}
	if r.openNext(); r.err != nil {
		return nil, r.err
	}
	return r, nil
}

func (r *Reader) openNext() {
	if len(r.pending) == 0 {
		return
	}
	r.part, r.pending = r.pending[0], r.pending[1:]
	var err error
	if r.src, err = openStored(r.ctx, r.part.File); err == nil {
		if r.records, err = r.format.open(r.src, r.part); err != nil {
			r.src.close()
		}
	}
	r.err = r.part.explain(err)
}

func (f *format) open(src *stored, p part) (partRecords, error) {
	switch {
	case f.isSequence():
		return f.openSequence(src, p)
	case f.class == streamFormat:
		return f.openXML(src, p)
	}
	t, err := f.openText(src, p)
	if err != nil {
		return nil, err
	}
	return f.newLineRecords(t), nil
}

// Next advances to the next record.
func (r *Reader) Next() bool {
	for r.records != nil {
		if r.records.Next() {
			return true
		}
		r.err = r.part.explain(r.records.Err())
		if r.closePart(); r.err == nil {
			r.openNext()
		}
	}
	return false
}

func (r *Reader) closePart() {
	if r.records != nil {
		r.records.Release()
		r.src.close()
		r.records = nil
		r.done += r.part.length()
	}
}

// Key returns the current key. It is borrowed: Next overwrites it.
func (r *Reader) Key() []byte { return r.records.Key() }

// Value returns the current value, borrowed like the key.
func (r *Reader) Value() []byte { return r.records.Value() }

// Err returns what stopped Next, or nil at the end of the split.
func (r *Reader) Err() error { return r.err }

// Progress returns how many of the split's stored bytes have been read.
func (r *Reader) Progress() int64 {
	if r.records == nil {
		return r.done
	}
	return r.done + min(r.src.count.Load(), r.part.length())
}

// Close releases the file. It never fails.
func (r *Reader) Close() error {
	r.closePart()
	return nil
}
