package hfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// A magic opens a block and tells its kind.
type magic string

const (
	dataMagic         magic = "DATABLK*"
	encodedDataMagic  magic = "DATABLKE"
	leafMagic         magic = "IDXLEAF2"
	intermediateMagic magic = "IDXINTE2"
	rootMagic         magic = "IDXROOT2"
	bloomChunkMagic   magic = "BLMFBLK2"
	bloomIndexMagic   magic = "BLMFMET2"
	fileInfoMagic     magic = "FILEINF2"
)

// These belong to the file format.
const (
	headerSize     = 33
	checksumNone   = 0
	checksumCRC32  = 1
	checksumCRC32C = 2
)

const bytesPerChecksum = 16 << 10

// MaxBlockSize limits the payload of a block, and so the size of a cell. HBase
// refuses to put cells above 10 MiB by default.
const MaxBlockSize = 256 << 20

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A handle locates a block, with its header and checksums.
type handle struct {
	offset int64
	size   int32
}

func (h handle) end() int64 { return h.offset + int64(h.size) }

func checksumCount(size, per int64) int64 { return (size + per - 1) / per }

// flushSize is how many bytes of finished blocks a blockWriter gathers.
const flushSize = 512 << 10

// A blockWriter builds blocks in place in its output buffer: between begin and
// finish, the payload is appended to buf.
type blockWriter struct {
	dst       io.Writer
	algorithm algorithm
	buf       []byte
	start     int   // of the open block in buf
	flushed   int64 // bytes before buf
	plain     int64 // headers and payloads before compression
	previous  map[magic]int64
	scratch   []byte
	err       error
}

func (w *blockWriter) offset() int64 { return w.flushed + int64(len(w.buf)) }

func (w *blockWriter) begin() {
	w.start = len(w.buf)
	w.buf = append(w.buf, make([]byte, headerSize)...)
}

func (w *blockWriter) payloadSize() int { return len(w.buf) - w.start - headerSize }

func (w *blockWriter) finish(kind magic) handle {
	plainSize := w.payloadSize()
	if w.algorithm.codec != nil {
		payloadStart := w.start + headerSize
		w.scratch = w.algorithm.appendCompressed(w.scratch[:0], w.buf[payloadStart:])
		w.buf = append(w.buf[:payloadStart], w.scratch...)
	}
	offset, block := w.flushed+int64(w.start), w.buf[w.start:]
	size := int64(len(block)) + 4*checksumCount(int64(len(block)), bytesPerChecksum)
	previous, ok := w.previous[kind]
	if !ok {
		previous = -1
	}
	w.previous[kind] = offset
	w.plain += int64(headerSize + plainSize)

	copy(block, kind)
	binary.BigEndian.PutUint32(block[8:], uint32(size-headerSize))
	binary.BigEndian.PutUint32(block[12:], uint32(plainSize))
	binary.BigEndian.PutUint64(block[16:], uint64(previous))
	block[24] = checksumCRC32C
	binary.BigEndian.PutUint32(block[25:], bytesPerChecksum)
	binary.BigEndian.PutUint32(block[29:], uint32(len(block)))
	for piece := range slices.Chunk(block, bytesPerChecksum) {
		w.buf = binary.BigEndian.AppendUint32(w.buf, crc32.Checksum(piece, castagnoli))
	}
	if len(w.buf) >= flushSize {
		w.flush()
	}
	return handle{offset, int32(size)}
}

// write writes a whole block.
func (w *blockWriter) write(kind magic, payload []byte) handle {
	w.begin()
	w.buf = append(w.buf, payload...)
	return w.finish(kind)
}

func (w *blockWriter) flush() {
	if w.err == nil {
		_, w.err = w.dst.Write(w.buf)
	}
	w.flushed += int64(len(w.buf))
	w.buf = w.buf[:0]
}

// A block has been read and its checksums found right.
type block struct {
	handle
	kind      magic
	previous  int64
	plainSize int
	// These are borrowed from the blockReader.
	stored, payload []byte
}

// A blockReader reads blocks through a window, so that a scan makes few calls.
type blockReader struct {
	src       io.ReaderAt
	limit     int64 // where the trailer starts
	algorithm algorithm
	readAhead int64
	window    []byte
	start     int64 // of window in the file
	plain     []byte
}

// bytes returns size bytes at offset, valid until the next call.
func (r *blockReader) bytes(offset, size int64) ([]byte, error) {
	if offset < 0 || size > r.limit-offset {
		return nil, corruptf("it lies outside the file")
	}
	if offset < r.start || offset+size > r.start+int64(len(r.window)) {
		length := min(max(size, r.readAhead), r.limit-offset)
		r.window = slices.Grow(r.window[:0], int(length))
		if err := readFullAt(r.src, r.window[:length], offset); err != nil {
			return nil, err
		}
		r.window, r.start = r.window[:length], offset
	}
	return r.window[offset-r.start:][:size], nil
}

func readFullAt(src io.ReaderAt, p []byte, offset int64) error {
	n, err := src.ReadAt(p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	}
	return err
}

// read returns the block at offset, which must be of one of the kinds.
func (r *blockReader) read(offset int64, kinds ...magic) (block, error) {
	b, err := r.readStored(offset, kinds)
	if err == nil {
		err = r.decompress(&b)
	}
	if err != nil {
		return block{}, blockError(offset, err)
	}
	return b, nil
}

func blockError(offset int64, err error) error {
	return fmt.Errorf("block at offset %d: %w", offset, err)
}

// readStored leaves the payload compressed, and takes any kind if none is given.
func (r *blockReader) readStored(offset int64, kinds []magic) (block, error) {
	header, err := r.bytes(offset, headerSize)
	if err != nil {
		return block{}, err
	}
	size := headerSize + int64(binary.BigEndian.Uint32(header[8:]))
	plainSize := int64(binary.BigEndian.Uint32(header[12:]))
	checked := int64(binary.BigEndian.Uint32(header[29:]))
	if size > 2*MaxBlockSize || plainSize > MaxBlockSize || checked < headerSize || checked > size {
		return block{}, corruptf("its header gives impossible sizes")
	}
	raw, err := r.bytes(offset, size)
	if err != nil {
		return block{}, err
	}
	if err := verifyChecksums(raw[:checked], raw[checked:]); err != nil {
		return block{}, err
	}
	b := block{handle: handle{offset, int32(size)}, previous: int64(binary.BigEndian.Uint64(raw[16:]))}
	if b.kind, err = matchKind(raw[:8], kinds); err != nil {
		return block{}, err
	}
	b.stored, b.payload, b.plainSize = raw, raw[headerSize:checked], int(plainSize)
	return b, nil
}

func (r *blockReader) decompress(b *block) (err error) {
	if r.algorithm.codec != nil {
		if r.plain, err = r.algorithm.codec.Decode(r.plain[:0], b.payload, b.plainSize); err != nil {
			return corruptf("%s: %v", r.algorithm.name, err)
		}
		b.payload = r.plain
	}
	if len(b.payload) != b.plainSize {
		return corruptf("it holds %d bytes, not the %d of its header", len(b.payload), b.plainSize)
	}
	return nil
}

func matchKind(found []byte, kinds []magic) (magic, error) {
	if len(kinds) == 0 {
		return magic(found), nil
	}
	for _, kind := range kinds {
		if string(kind) == string(found) {
			return kind, nil
		}
	}
	return "", corruptf("it is marked %q where %q belongs", found, kinds[0])
}

// verifyChecksums checks a block's header and stored payload against its sums.
func verifyChecksums(data, sums []byte) error {
	var table *crc32.Table
	switch data[24] {
	case checksumNone:
		return nil
	case checksumCRC32:
		table = crc32.IEEETable
	case checksumCRC32C:
		table = castagnoli
	default:
		return corruptf("checksum type %d is unknown", data[24])
	}
	per := int32(binary.BigEndian.Uint32(data[25:]))
	if per <= 0 || int64(len(sums)) != 4*checksumCount(int64(len(data)), int64(per)) {
		return corruptf("its checksums do not cover it")
	}
	for piece := range slices.Chunk(data, int(per)) {
		if crc32.Checksum(piece, table) != binary.BigEndian.Uint32(sums) {
			return corruptf("a checksum is wrong")
		}
		sums = sums[4:]
	}
	return nil
}
