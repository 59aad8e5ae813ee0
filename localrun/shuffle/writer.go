package shuffle

import (
	"bytes"
	"context"
	"encoding/binary"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/sorter"
	"github.com/riffle-mr/riffle/localrun/framing"
)

// A Writer takes the output of one attempt, which counts only once it commits.
type Writer struct {
	*sorter.Writer
	shuffle   *Shuffle
	order     int
	partition func(key []byte) int // nil if pinned
	pinned    int
	records   uint64
	buf       []byte
}

// NewWriter returns the Writer for the map that has the given place in the input.
func (s *Shuffle) NewWriter(ctx context.Context, order int) *Writer {
	w := &Writer{Writer: s.Sorter.NewWriter(ctx, order), shuffle: s, order: order}
	if s.options.Partitions > 1 {
		w.partition = s.options.Partition
	}
	return w
}

// Pin sends all further records to one partition, as Hadoop does with a combiner's.
func (w *Writer) Pin(partition int) { w.partition, w.pinned = nil, partition }

func (w *Writer) partitionOf(key []byte) int {
	if w.partition == nil {
		return w.pinned
	}
	return w.partition(key)
}

// Write adds one record.
func (w *Writer) Write(key, value []byte) error {
	options := &w.shuffle.options
	buf, sortKeyLength := w.buf[:0], len(key)
	if w.shuffle.ordered {
		buf = w.appendSortKey(buf, key)
		sortKeyLength = len(buf)
		if !options.Lines {
			buf = binary.AppendUvarint(buf, uint64(len(key)))
		}
	}
	buf = append(buf, key...)
	if options.Lines {
		buf = append(append(append(buf, options.Separator...), value...), '\n')
	} else {
		buf = append(buf, value...)
	}
	w.buf = buf
	return w.Add(w.partitionOf(key), buf, sortKeyLength)
}

func (w *Writer) appendSortKey(dst, key []byte) []byte {
	options := &w.shuffle.options
	if options.Order != nil {
		dst = options.Order.Append(dst, key)
	}
	if options.ValueRank == nil {
		return dst
	}
	if options.Order == nil {
		// No key may be a prefix of another once something follows it.
		dst = append(append(dst, bytes.ReplaceAll(key, []byte{0}, []byte{0, 1})...), 0, 0)
	}
	w.records++
	return binary.BigEndian.AppendUint64(dst, options.ValueRank(w.order, w.records))
}

// WriteLines adds a block of whole lines, cut as [framing.Cut] does, and returns their number.
func (w *Writer) WriteLines(block []byte, separator string, keyFields int) (n int64, err error) {
	options := &w.shuffle.options
	asIs := options.Lines && options.Separator == separator && !w.shuffle.ordered
	direct := asIs && keyFields == 1 && len(separator) == 1
	for ; len(block) > 0 && err == nil; n++ {
		cut, end := lines.First(block, separator[0])
		line := block[:end+1]
		block = block[end+1:]
		if direct && cut < end {
			err = w.Add(w.partitionOf(line[:cut]), line, cut)
			continue
		}
		if key, value := framing.Cut(line[:end], separator, keyFields); asIs && len(key) < end {
			err = w.Add(w.partitionOf(key), line, len(key))
		} else {
			err = w.Write(key, value)
		}
	}
	return n, err
}
