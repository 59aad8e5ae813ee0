package input

import (
	"bytes"
	"io"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/lines"
)

// A split reads on from its end through the next line terminator, and the
// following split skips the same bytes (LineRecordReader). So each line is read
// once, wherever the file is cut.

func (f *format) newLineReader(src io.Reader) *lines.Reader {
	if f.delimiter != nil {
		return lines.NewDelimited(src, f.delimiter)
	}
	return lines.NewReader(src, lines.Hadoop)
}

// boundary returns the end of the first terminator that starts at or after
// offset, or the end of the file.
func (f *format) boundary(src *stored, offset int64) (int64, error) {
	from, err := f.safeStart(src, offset)
	if err != nil {
		return 0, err
	}
	if err := src.seek(from); err != nil {
		return 0, err
	}
	r := f.newLineReader(src)
	defer r.Release()
	for r.Next() {
		if from+r.Offset()+int64(len(r.Line())) >= offset {
			break
		}
	}
	return from + r.End(), r.Err()
}

func overlapsItself(delimiter []byte) bool {
	for n := 1; n < len(delimiter); n++ {
		if bytes.HasSuffix(delimiter, delimiter[:n]) {
			return true
		}
	}
	return false
}

// safeStart goes back from offset to a place that no delimiter lies across. From
// the middle of ";;;" there is no telling which two bytes are the delimiter ";;".
func (f *format) safeStart(src *stored, offset int64) (int64, error) {
	if !overlapsItself(f.delimiter) {
		return offset, nil
	}
	reach := int64(len(f.delimiter) - 1)
	window := make([]byte, 64<<10+2*reach)
	for offset > 0 {
		base := max(offset+reach-int64(len(window)), 0)
		if err := src.seek(base); err != nil {
			return 0, err
		}
		n := min(offset+reach, src.size) - base
		if _, err := io.ReadFull(src, window[:n]); err != nil {
			return 0, err
		}
		for ; offset > 0 && (base == 0 || offset-reach >= base); offset-- {
			if at := offset - base; !bytes.Contains(window[max(at-reach, 0):min(at+reach, n)], f.delimiter) {
				return offset, nil
			}
		}
	}
	return 0, nil
}

// A bzip2Lines reads the blocks of a split, and then through the next terminator.
type bzip2Lines struct {
	format *format
	blocks *codec.Bzip2Split
	offset int64
	tail   *bytes.Buffer
}

func (b *bzip2Lines) Read(p []byte) (int, error) {
	if b.tail != nil {
		return b.tail.Read(p)
	}
	n, err := b.blocks.Read(p)
	if b.offset += int64(n); b.offset <= b.blocks.Owned() {
		return n, err
	}
	// A Read stays within one block, so all of this one is past the split.
	b.tail = new(bytes.Buffer)
	r := b.format.newLineReader(io.TeeReader(io.MultiReader(bytes.NewReader(p[:n]), b.blocks), b.tail))
	defer r.Release()
	if r.Next(); r.Err() != nil {
		return 0, r.Err()
	}
	b.tail.Truncate(int(r.End()))
	return b.tail.Read(p)
}
