package input

import (
	"bytes"
	"io"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/record"
)

var byteOrderMark = []byte("\xef\xbb\xbf")

// A text holds the lines of a part, and no others.
type text struct {
	*lines.Reader
	base         int64 // what to add to the Reader's offsets to get the file's
	compressed   bool
	decompressor io.Closer
}

func (f *format) openText(src *stored, p part) (*text, error) {
	c := f.codec(p.File)
	switch {
	case c == nil:
		return f.openPlainText(src, p)
	case p.start == 0 && p.end == p.Size:
		content := c.NewReader(src)
		return &text{Reader: f.newLineReader(content), compressed: true, decompressor: content}, nil
	}
	if err := src.seek(p.start); err != nil {
		return nil, err
	}
	content := &bzip2Lines{format: f, blocks: codec.NewBzip2Split(src, p.start, p.length())}
	t := &text{Reader: f.newLineReader(content), base: p.start, compressed: true}
	if p.start > 0 {
		t.Next()
	}
	return t, nil
}

func (f *format) openPlainText(src *stored, p part) (_ *text, err error) {
	start, end := p.start, p.end
	if end < p.Size && !p.aligned {
		if end, err = f.boundary(src, end); err != nil {
			return nil, err
		}
	}
	if start > 0 && !p.aligned {
		if start, err = f.boundary(src, start); err != nil {
			return nil, err
		}
	}
	if err := src.seek(start); err != nil {
		return nil, err
	}
	src.count.Store(0)
	var content io.Reader = src
	// The last part has no limit, so that it cannot cut a line of a file that has grown.
	if p.end < p.Size {
		content = io.LimitReader(src, end-start)
	}
	return &text{Reader: f.newLineReader(content), base: start}, nil
}

// atByteOrderMark reports whether the current line or block starts the file with one.
func (t *text) atByteOrderMark(data []byte) bool {
	return t.base+t.Offset() == 0 && bytes.HasPrefix(data, byteOrderMark)
}

// Release stops the decompressor and gives up the buffers.
func (t *text) Release() {
	if t.decompressor != nil {
		_ = t.decompressor.Close() // Its errors have come through Read.
	}
	t.Reader.Release()
}

// lineRecords is LineRecordReader or, for keyValueFormat, KeyValueLineRecordReader.
type lineRecords struct {
	*text
	maxLength  int64
	keyed      bool
	separator  byte
	count      int64 // of lines, with those that were skipped
	key, value []byte
	scratch    record.Scratch
}

func (f *format) newLineRecords(t *text) *lineRecords {
	return &lineRecords{text: t, maxLength: f.maxLength, keyed: f.class == keyValueFormat, separator: f.separator}
}

func (r *lineRecords) Next() bool {
	for r.text.Next() {
		r.count++
		line, length := r.Line(), r.End()-r.Offset()
		if r.atByteOrderMark(line) {
			line, length = line[len(byteOrderMark):], length-int64(len(byteOrderMark))
		}
		if length == 0 || length >= r.maxLength {
			continue
		}
		if !r.keyed {
			r.key, r.value = record.AppendInteger(r.scratch[:0], r.base+r.Offset()), line
		} else if at := bytes.IndexByte(line, r.separator); at >= 0 {
			r.key, r.value = line[:at], line[at+1:]
		} else {
			r.key, r.value = line, nil
		}
		return true
	}
	return false
}

func (r *lineRecords) Key() []byte   { return r.key }
func (r *lineRecords) Value() []byte { return r.value }
