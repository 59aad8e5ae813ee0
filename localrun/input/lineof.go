package input

import (
	"bytes"
	"context"
)

// LineOf returns the file that a split's nth record is in and its line there,
// both counted from 1. A number past the end means the last record. The line
// is 0 if records are not lines. It reads the file up to the record.
func (s *Source) LineOf(ctx context.Context, split Split, n int64) (file string, line int64, err error) {
	r, err := s.Open(ctx, split)
	if err != nil {
		return "", 0, err
	}
	defer r.closePart()
	found := r.part
	for ; n > 0 && r.Next(); n-- {
		found = r.part
		areLines := s.format.delimiter == nil || string(s.format.delimiter) == "\n" && found.start == 0
		if records, ok := r.records.(*lineRecords); ok && areLines {
			line = records.count
		}
	}
	if r.Err() != nil || line == 0 || found.start == 0 {
		return found.Name(), line, r.Err()
	}
	found.start, found.end = 0, found.start
	before, err := s.format.countLines(ctx, found)
	return found.Name(), before + line, found.explain(err)
}

// LinesOf is [Source.LineOf] for the records from first to last. It returns
// nothing if they are not in one file, or cannot be read.
func (s *Source) LinesOf(ctx context.Context, split Split, first, last int64) (file string, firstLine, lastLine int64) {
	file, firstLine, err := s.LineOf(ctx, split, first)
	lastFile, lastLine := file, firstLine
	if err == nil && last != first {
		lastFile, lastLine, err = s.LineOf(ctx, split, last)
	}
	if err != nil || file != lastFile {
		return "", 0, 0
	}
	return file, firstLine, lastLine
}

func (f *format) countLines(ctx context.Context, p part) (count int64, err error) {
	src, err := openStored(ctx, p.File)
	if err != nil {
		return 0, err
	}
	defer src.close()
	t, err := f.openText(src, p)
	if err != nil {
		return 0, err
	}
	defer t.Release()
	for block := t.Block(); block != nil; block = t.Block() {
		count += int64(bytes.Count(block, []byte{'\n'}))
	}
	return count, t.Err()
}
