package seqfile

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"io"
	"sync"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/record"
)

// blockSize is Hadoop's default for io.seqfile.compress.blocksize.
const blockSize = 1_000_000

// A Writer writes a SequenceFile, compressing on every core.
type Writer struct {
	header   Header
	sync     []byte
	pipeline *codec.Pipeline // its pieces are uncompressed records
	size     int             // of a piece
	err      error
}

// NewWriter starts a file in dst. Any error in doing so comes from Write or Close.
func NewWriter(dst io.Writer, h Header) *Writer {
	w := &Writer{header: h, sync: []byte(syncEscape + string(make([]byte, markerSize))), size: SyncInterval}
	_, _ = rand.Read(w.sync[len(syncEscape):]) // It never fails.
	encode := w.appendCompressedValues
	switch {
	case h.Codec == nil:
		encode = func(dst, records []byte) []byte { return append(dst, records...) }
	case h.Blocks:
		encode, w.size = w.appendBlock, blockSize
	}
	w.pipeline = codec.NewPipeline(dst, encode)
	_, w.err = dst.Write(w.encodeHeader())
	return w
}

func (w *Writer) encodeHeader() []byte {
	h := w.header
	b := record.Text.AppendWritable([]byte(magic), []byte(h.Types.Key.Class()))
	b = record.Text.AppendWritable(b, []byte(h.Types.Value.Class()))
	switch {
	case h.Codec == nil:
		b = append(b, 0, 0)
	case h.Blocks:
		b = record.Text.AppendWritable(append(b, 1, 1), []byte(h.Codec.Class))
	default:
		b = record.Text.AppendWritable(append(b, 1, 0), []byte(h.Codec.Class))
	}
	b = append(b, 0, 0, 0, 0) // No metadata.
	return append(b, w.sync[len(syncEscape):]...)
}

// Write adds a record.
func (w *Writer) Write(key, value []byte) error {
	p := w.pipeline
	if w.err == nil && len(key)+len(value) > maxLength/2 {
		w.err = fmt.Errorf("a record of %d bytes is too long for a SequenceFile; the limit is 512 MiB", len(key)+len(value))
	}
	if w.err == nil && len(p.Piece) >= w.size {
		w.err = p.Cut()
		p.Piece = append(p.Piece, w.sync...)
	}
	if w.err != nil {
		return w.err
	}
	start := len(p.Piece)
	b := w.header.Types.Key.AppendWritable(append(p.Piece, 0, 0, 0, 0, 0, 0, 0, 0), key)
	binary.BigEndian.PutUint32(b[start+4:], uint32(len(b)-start-8))
	b = w.header.Types.Value.AppendWritable(b, value)
	binary.BigEndian.PutUint32(b[start:], uint32(len(b)-start-8))
	p.Piece = b
	return nil
}

// Close writes what is buffered, and leaves the destination open.
func (w *Writer) Close() error {
	if w.err == nil {
		w.err = w.pipeline.Flush()
	}
	return w.err
}

// cutRecord takes apart a record that Write made.
func cutRecord(b []byte) (key, value, rest []byte) {
	length, keyLength := binary.BigEndian.Uint32(b), binary.BigEndian.Uint32(b[4:])
	return b[8 : 8+keyLength], b[8+keyLength : 8+length], b[8+length:]
}

func (w *Writer) appendCompressedValues(dst, records []byte) []byte {
	records, synced := bytes.CutPrefix(records, w.sync)
	if synced {
		dst = append(dst, w.sync...)
	}
	for len(records) > 0 {
		key, value, rest := cutRecord(records)
		start := len(dst)
		dst = w.header.Codec.Encode(append(dst, records[:8+len(key)]...), value)
		binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-8))
		records = rest
	}
	return dst
}

// sections are the parts of a block, in the file's order.
type sections [4][]byte

const (
	keyLengths = iota
	keys
	valueLengths
	values
)

type blockBuffers struct {
	sections
	compressed []byte
}

var blockPool = sync.Pool{New: func() any { return new(blockBuffers) }}

func (w *Writer) appendBlock(dst, records []byte) []byte {
	b, _ := blockPool.Get().(*blockBuffers)
	defer blockPool.Put(b)
	s, count := &b.sections, int64(0)
	for records = bytes.TrimPrefix(records, w.sync); len(records) > 0; count++ {
		var key, value []byte
		key, value, records = cutRecord(records)
		s[keyLengths], s[keys] = record.AppendVInt(s[keyLengths], int64(len(key))), append(s[keys], key...)
		s[valueLengths], s[values] = record.AppendVInt(s[valueLengths], int64(len(value))), append(s[values], value...)
	}
	dst = record.AppendVInt(append(dst, w.sync...), count)
	for i := range s {
		b.compressed = w.header.Codec.Encode(b.compressed[:0], s[i])
		dst = record.Text.AppendWritable(dst, b.compressed)
		s[i] = s[i][:0]
	}
	return dst
}
