package input

import (
	"bytes"
	"context"
	"math"
	"os"
)

// minSplice is the size below which copying a block is as cheap as lending its pages.
const minSplice = 16 << 10

// PlainLines reports whether a mapper that takes text gets just the lines of
// its split, so that [Source.Feed] can serve it.
func (s *Source) PlainLines() bool {
	f := &s.format
	return s.IgnoreKey && f.isLines() && f.class != keyValueFormat && f.delimiter == nil && f.maxLength == math.MaxInt
}

// Feed writes the lines of a split to a mapper's pipe, each ending in LF, and
// returns how many it wrote or had begun to write. It requires [Source.PlainLines].
// After each block it tells progress, which may be nil, how many more bytes of
// the split are done; these add up to its Length. An error from the pipe is
// returned as it is, and any other names the file.
func (s *Source) Feed(ctx context.Context, split Split, pipe *os.File, progress func(bytes int64)) (records int64, err error) {
	f := feeder{pipe: pipe, progress: progress, unreported: split.Length}
	for _, p := range split.parts {
		if err := f.feed(ctx, &s.format, p); err != nil {
			return f.records, err
		}
	}
	f.report(f.unreported)
	return f.records, nil
}

type feeder struct {
	pipe       *os.File
	progress   func(bytes int64)
	unreported int64
	records    int64
}

func (f *feeder) report(n int64) {
	if n = min(n, f.unreported); f.progress != nil {
		f.unreported -= n
		f.progress(n)
	}
}

func (f *feeder) feed(ctx context.Context, format *format, p part) error {
	src, err := openStored(ctx, p.File)
	if err != nil {
		return p.explain(err)
	}
	defer src.close()
	t, err := format.openText(src, p)
	if err != nil {
		return p.explain(err)
	}
	defer t.Release()
	local, canSplice := src.file.(*os.File)
	canSplice = canSplice && !t.compressed
	for block := t.Block(); block != nil; block = t.Block() {
		if t.atByteOrderMark(block) {
			if t.End() == int64(len(byteOrderMark)) {
				continue // The mark alone is not a line.
			}
			block = block[len(byteOrderMark):]
		}
		f.records += int64(bytes.Count(block, []byte{'\n'}))
		if canSplice && !src.sawCR && t.Terminated() && len(block) >= minSplice {
			// Whatever stops a splice, writing the rest either succeeds or tells why.
			block = block[splice(f.pipe, local, t.base+t.End()-int64(len(block)), len(block)):]
			canSplice = len(block) == 0
		}
		if len(block) > 0 {
			if _, err := f.pipe.Write(block); err != nil {
				return err
			}
		}
		f.report(src.count.Swap(0))
	}
	return p.explain(t.Err())
}
