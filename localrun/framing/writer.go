package framing

import (
	"encoding/binary"
	"io"

	"github.com/riffle-mr/riffle/internal/keys"
	"github.com/riffle-mr/riffle/internal/record"
)

const bufferSize = 256 << 10

// A Writer frames records for a command's standard input. It remembers its
// first error.
type Writer struct {
	protocol *Protocol
	out      io.Writer
	buffer   []byte
	scratch  []byte
	err      error
}

// NewWriter returns a buffered writer of the stage's input.
func (p *Protocol) NewWriter(w io.Writer) *Writer { return &Writer{protocol: p, out: w} }

// Write frames one record.
func (w *Writer) Write(key, value []byte) error {
	p, b := w.protocol, w.buffer
	switch p.input {
	case text:
		if !p.ignoreKey {
			b = append(appendText(b, p.in.Key, key), p.inSeparator...)
		}
		b = append(appendText(b, p.in.Value, value), '\n')
	case keyOnlyText:
		b = append(appendText(b, p.in.Key, key), '\n')
	case rawBytes:
		b = appendRaw(appendRaw(b, p.in.Key, key), p.in.Value, value)
	case typedBytes:
		b = w.appendTyped(w.appendTyped(b, p.in.Key, key), p.in.Value, value)
	}
	if w.buffer = b; len(b) >= bufferSize {
		return w.Flush()
	}
	return w.err
}

// Flush writes the buffered records.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
	return w.err
}

func appendText(dst []byte, t record.Type, datum []byte) []byte {
	if isBytes(t) {
		return append(dst, datum...)
	}
	return t.AppendText(dst, datum)
}

// appendTyped follows TypedBytesWritableOutput, which sends Text by way of a Java string.
func (w *Writer) appendTyped(dst []byte, t record.Type, datum []byte) []byte {
	if t == record.Text {
		w.scratch = keys.AppendJavaString(w.scratch[:0], datum)
		datum = w.scratch
	}
	return t.AppendTypedBytes(dst, datum)
}

// appendRaw follows RawBytesInputWriter: anything but a BytesWritable is sent
// in its serialised form.
func appendRaw(dst []byte, t record.Type, datum []byte) []byte {
	if t == record.Bytes || t == record.TypedBytes {
		return record.Bytes.AppendWritable(dst, datum)
	}
	mark := len(dst)
	dst = t.AppendWritable(append(dst, 0, 0, 0, 0), datum)
	binary.BigEndian.PutUint32(dst[mark:], uint32(len(dst)-mark-4))
	return dst
}
