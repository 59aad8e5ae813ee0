package hfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"time"
)

// ErrOrder marks a cell that sorts before the one appended last.
var ErrOrder = errors.New("cells are out of order")

var errClosed = errors.New("hfile: the writer is closed")

// Options are the settings of a file. The zero value gives HBase's defaults.
type Options struct {
	// Compression is the codec of every block.
	Compression Compression
	// BlockSize is the size at which a data block ends, before compression.
	// The default is 64 KiB.
	BlockSize int
	// IndexBlockSize is the same for the index. The default is 128 KiB.
	IndexBlockSize int
	// NoBloom leaves out the row bloom filter.
	NoBloom bool
	// Tags makes room for [Cell.Tags], at two bytes a cell.
	Tags bool
	// Created is the time of creation that the file records. The default is now.
	Created time.Time
}

// A Writer writes the cells of one family as an HFile. It keeps its first
// error and returns it from every later call.
type Writer struct {
	options Options
	out     blockWriter
	index   indexWriter
	bloom   bloomWriter
	trailer trailer
	err     error

	blockKey []byte // the first key of the open data block; nil if none is open
	family   []byte
	// last is the key appended last. Its row and qualifier point into the open
	// block, or into lastKey when there is none.
	last    Cell
	lastKey []byte

	keyBytes, valueBytes        int64
	oldest, newest, earliestPut int64
	familyDeletes               int64
	longestTags                 int
}

// NewWriter returns a Writer that writes to dst, in large pieces.
func NewWriter(dst io.Writer, options Options) (*Writer, error) {
	code, ok := writableCode(options.Compression)
	if !ok {
		return nil, fmt.Errorf("hfile: cannot write compression %s; use NONE, GZ, SNAPPY or LZ4", options.Compression)
	}
	options.BlockSize = min(cmp.Or(max(options.BlockSize, 0), 64<<10), MaxBlockSize/2)
	if options.Created.IsZero() {
		options.Created = time.Now()
	}
	w := &Writer{
		options: options,
		out:     blockWriter{dst: dst, algorithm: algorithms[code], previous: make(map[magic]int64)},
		trailer: trailer{code: code},
		oldest:  math.MaxInt64, earliestPut: math.MaxInt64,
	}
	w.index = indexWriter{out: &w.out, blockSize: cmp.Or(options.IndexBlockSize, 128<<10)}
	w.bloom.out = &w.out
	return w, nil
}

// Append adds a copy of a cell. It must be of the same family as the others,
// and must not sort before the last one, or the error wraps [ErrOrder].
func (w *Writer) Append(c *Cell) error {
	if w.err != nil {
		return w.err
	}
	rowOrder := bytes.Compare(w.last.Row, c.Row)
	order := rowOrder
	if order == 0 {
		order = compareWithinRow(&w.last, c)
	}
	if w.trailer.cells == 0 {
		w.family = bytes.Clone(c.Family)
	}
	if err := w.check(c, order); err != nil {
		w.err = fmt.Errorf("hfile: %w", err)
		return w.err
	}
	// Equal keys stay together: the index could not tell their blocks apart.
	if w.blockKey == nil || w.out.payloadSize() >= w.options.BlockSize && order != 0 {
		w.finishBlock()
		w.blockKey = c.AppendKey(nil)
		w.out.begin()
	}
	if rowOrder != 0 && !w.options.NoBloom {
		w.bloom.add(c.Row)
	}
	w.encode(c)
	w.count(c)
	if w.out.payloadSize() > MaxBlockSize {
		w.err = fmt.Errorf("hfile: cell %v takes its block beyond the limit of %d MiB", c, MaxBlockSize>>20)
	} else if w.out.err != nil {
		w.err = w.out.err
	}
	return w.err
}

func (w *Writer) check(c *Cell, order int) error {
	switch {
	case len(c.Row) == 0 || len(c.Row) > MaxRowLength:
		return fmt.Errorf("a row key has %d bytes; HBase takes 1 to %d", len(c.Row), MaxRowLength)
	case len(c.Family) == 0 || len(c.Family) > MaxFamilyLength:
		return fmt.Errorf("a family name has %d bytes; HBase takes 1 to %d", len(c.Family), MaxFamilyLength)
	case !bytes.Equal(c.Family, w.family):
		return fmt.Errorf("cell %v is in a file of the family %q; a file holds one family", c, w.family)
	case order > 0:
		return fmt.Errorf("%w: %v follows %v", ErrOrder, c, &w.last)
	case c.Timestamp < 0 || c.Timestamp == math.MaxInt64:
		return fmt.Errorf("cell %v needs a real timestamp: HBase stores it as written", c)
	case c.Type != Put && c.Type != Delete && c.Type != DeleteFamilyVersion && c.Type != DeleteColumn && c.Type != DeleteFamily:
		return fmt.Errorf("cell %v is neither a put nor a delete", c)
	case len(c.Tags) > 0 && (!w.options.Tags || len(c.Tags) > math.MaxUint16):
		return fmt.Errorf("cell %v has %d bytes of tags; they need Options.Tags, and at most %d bytes", c, len(c.Tags), math.MaxUint16)
	}
	return nil
}

func (w *Writer) encode(c *Cell) {
	rowStart := len(w.out.buf) + 4 + 4 + 2
	buf := c.AppendKeyValue(w.out.buf)
	if w.options.Tags {
		buf = append(binary.BigEndian.AppendUint16(buf, uint16(len(c.Tags))), c.Tags...)
		w.longestTags = max(w.longestTags, len(c.Tags))
	}
	w.out.buf = buf
	w.last.Row = buf[rowStart:][:len(c.Row)]
	w.last.Family = w.family
	w.last.Qualifier = buf[rowStart+len(c.Row)+1+len(c.Family):][:len(c.Qualifier)]
	w.last.Timestamp, w.last.Type = c.Timestamp, c.Type
}

func (w *Writer) count(c *Cell) {
	w.trailer.cells++
	w.keyBytes += int64(c.KeyLength())
	w.valueBytes += int64(len(c.Value))
	w.oldest, w.newest = min(w.oldest, c.Timestamp), max(w.newest, c.Timestamp)
	if c.Type == Put {
		w.earliestPut = min(w.earliestPut, c.Timestamp)
		return
	}
	if c.Type == DeleteColumn || c.Type == DeleteFamily {
		w.oldest = 0 // The marker covers all earlier times, so no scan may skip this file.
	}
	if c.Type == DeleteFamily || c.Type == DeleteFamilyVersion {
		w.familyDeletes++
	}
}

func (w *Writer) finishBlock() {
	if w.blockKey == nil {
		return
	}
	w.lastKey = w.last.AppendKey(w.lastKey[:0])
	_ = w.last.DecodeKey(w.lastKey) // It was encoded on the line above.
	data := w.out.finish(dataMagic)
	w.trailer.lastBlock = uint64(data.offset)
	w.index.add(indexEntry{data, w.blockKey})
	w.blockKey = nil
	if w.bloom.nearlyFull() {
		w.bloom.writeChunk()
	}
}

// Size returns about how many bytes the file has so far.
func (w *Writer) Size() int64 { return w.out.offset() }

// Close finishes the file. It does not close the underlying writer. A file
// with no cells is valid, but HBase refuses to load it.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	w.finishBlock()
	w.bloom.writeChunk()
	if w.trailer.cells == 0 {
		w.trailer.firstBlock, w.trailer.lastBlock = math.MaxUint64, math.MaxUint64 // Java's -1
	}
	w.index.finish(&w.trailer)
	w.out.write(rootMagic, nil)
	w.trailer.fileInfoOffset = uint64(w.out.write(fileInfoMagic, appendFileInfo(nil, w.fileInfo())).offset)
	if len(w.bloom.chunks) > 0 {
		w.bloom.writeIndex()
	}
	w.trailer.plainSize = uint64(w.out.plain + trailerSize)
	w.out.buf = w.trailer.append(w.out.buf)
	w.out.flush()
	w.err = cmp.Or(w.out.err, errClosed)
	return w.out.err
}

func (w *Writer) fileInfo() map[string][]byte {
	int32Of := func(n int64) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }
	int64Of := func(n int64) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }
	cells := max(int64(w.trailer.cells), 1)
	info := map[string][]byte{
		infoAverageKey:    int32Of(w.keyBytes / cells),
		infoAverageValue:  int32Of(w.valueBytes / cells),
		infoCreated:       int64Of(w.options.Created.UnixMilli()),
		infoBulkLoadTime:  int64Of(w.options.Created.UnixMilli()),
		infoEarliestPut:   int64Of(w.earliestPut),
		infoFamilyDeletes: int64Of(w.familyDeletes),
	}
	if w.trailer.cells > 0 {
		info[infoLastKey] = w.lastKey
		info[infoTimeRange] = append(int64Of(w.oldest), int64Of(w.newest)...)
	}
	if len(w.bloom.chunks) > 0 {
		info[infoBloomType], info[infoLastBloomKey] = []byte(rowBloom), w.last.Row
	}
	if w.options.Tags {
		info[infoMaxTagsLength], info[infoTagsCompressed] = int32Of(int64(w.longestTags)), []byte{0}
	}
	return info
}
