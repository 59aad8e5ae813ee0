package framing

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/record"
)

// NewReader returns a reader of the records that the stage's command prints.
func (p *Protocol) NewReader(r io.Reader) record.Reader {
	switch p.output {
	case rawBytes:
		return &binaryReader{name: "rawbytes", read: readRaw, in: bufio.NewReaderSize(r, bufferSize)}
	case typedBytes:
		return &binaryReader{name: "typedbytes", read: record.ReadTypedBytes, in: bufio.NewReaderSize(r, bufferSize)}
	default:
		return &textReader{protocol: p, lines: lines.NewReader(r, lines.Hadoop)}
	}
}

// pair holds a reader's current record.
type pair struct{ key, value []byte }

func (p *pair) Key() []byte   { return p.key }
func (p *pair) Value() []byte { return p.value }

type textReader struct {
	pair
	protocol *Protocol
	lines    *lines.Reader
}

func (r *textReader) Next() bool {
	if !r.lines.Next() {
		return false
	}
	if p := r.protocol; p.output == keyOnlyText {
		r.key = r.lines.Line()
	} else {
		r.key, r.value = Cut(r.lines.Line(), p.outSeparator, p.keyFields)
	}
	return true
}

func (r *textReader) Err() error { return r.lines.Err() }

type binaryReader struct {
	pair
	name  string
	read  func(dst []byte, r *bufio.Reader, limit int) ([]byte, error) // io.EOF only before a datum
	in    *bufio.Reader
	count int64
	err   error
}

func (r *binaryReader) Next() bool {
	if r.err != nil {
		return false
	}
	r.count++
	if r.key, r.err = r.read(r.key[:0], r.in, lines.MaxLength); r.err != nil {
		return false
	}
	if r.value, r.err = r.read(r.value[:0], r.in, lines.MaxLength); errors.Is(r.err, io.EOF) {
		r.err = errors.New("a key has no value")
	}
	return r.err == nil
}

func (r *binaryReader) Err() error {
	if r.err == nil || errors.Is(r.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("output record %d is not %s: %w; check that the command prints nothing else", r.count, r.name, r.err)
}

// readRaw copies a buffer at a time, so that a false length allocates nothing.
func readRaw(dst []byte, r *bufio.Reader, limit int) ([]byte, error) {
	header, err := r.Peek(4)
	if err != nil {
		if len(header) > 0 {
			err = cutShort(err)
		}
		return dst, err
	}
	length := int(binary.BigEndian.Uint32(header))
	if length > limit {
		return dst, fmt.Errorf("the length %q is over the limit of %d bytes", header, limit)
	}
	_, _ = r.Discard(len(header)) // Peeked bytes are there to discard.
	for length > 0 {
		chunk, err := r.Peek(min(length, r.Size()))
		if err != nil {
			return dst, cutShort(err)
		}
		dst, length = append(dst, chunk...), length-len(chunk)
		_, _ = r.Discard(len(chunk))
	}
	return dst, nil
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
