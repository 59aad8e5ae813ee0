package output

import (
	"cmp"
	"io"

	"github.com/riffle-mr/riffle/internal/record"
)

// flushSize keeps the pending text in the processor's second-level cache.
const flushSize = 256 << 10

// A textWriter is TextOutputFormat, which leaves out a NullWritable and its separator.
type textWriter struct {
	dst       io.WriteCloser
	types     record.Types
	separator string
	pending   []byte // grows on demand, since many parts are small
	err       error
}

func newTextWriter(f *Format, dst io.WriteCloser) *textWriter {
	return &textWriter{dst: dst, types: f.types, separator: f.separator}
}

func (w *textWriter) Write(key, value []byte) error {
	b := w.pending
	switch hasKey, hasValue := w.types.Key != record.Null, w.types.Value != record.Null; {
	case hasKey && hasValue:
		b = w.types.Value.AppendText(append(w.types.Key.AppendText(b, key), w.separator...), value)
	case hasKey:
		b = w.types.Key.AppendText(b, key)
	case hasValue:
		b = w.types.Value.AppendText(b, value)
	default:
		return nil
	}
	if w.pending = append(b, '\n'); len(w.pending) >= flushSize {
		w.flush()
	}
	return w.err
}

func (w *textWriter) flush() {
	if w.err == nil && len(w.pending) > 0 {
		_, w.err = w.dst.Write(w.pending)
	}
	w.pending = w.pending[:0]
}

func (w *textWriter) Close() error {
	w.flush()
	w.err = cmp.Or(w.err, w.dst.Close())
	return w.err
}
