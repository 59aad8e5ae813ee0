package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"
)

// Hadoop's BlockCompressorStream frames raw blocks; lengths are 4 bytes, big-endian.
//
//	block: | plain length | chunk | chunk | ...
//	chunk: | compressed length | one raw block |
//
// An empty stream is a plain length of zero. We write one chunk a block.

// maxBlock is far above any buffer size that Hadoop is run with, and is lzop's own limit.
const maxBlock = 64 << 20

// A blockFormat is a compression algorithm without a container.
type blockFormat struct {
	// size is half of the buffer that Hadoop and HBase read a block into, so
	// that a block fits even if it grows.
	size        int
	appendBlock func(dst, plain []byte) []byte
	// decode fills the start of dst and returns how much of it.
	decode func(src, dst []byte) (int, error)
}

var (
	snappyBlocks = blockFormat{128 << 10, appendSnappy, decodeSnappy}
	lz4Blocks    = blockFormat{128 << 10, appendLZ4, lz4.UncompressBlock}
	lzoBlocks    = blockFormat{32 << 10, appendLZO, decodeLZO}
)

func appendSnappy(dst, plain []byte) []byte {
	dst = slices.Grow(dst, s2.MaxEncodedLen(len(plain)))
	return dst[:len(dst)+len(s2.EncodeSnappy(dst[len(dst):cap(dst)], plain))]
}

func decodeSnappy(src, dst []byte) (int, error) {
	if n, err := s2.DecodedLen(src); err != nil || n > len(dst) {
		return 0, s2.ErrCorrupt
	}
	plain, err := s2.Decode(dst, src)
	return len(plain), err
}

func appendLZ4(dst, plain []byte) []byte {
	dst = slices.Grow(dst, lz4.CompressBlockBound(len(plain)))
	n, _ := lz4.CompressBlock(plain, dst[len(dst):cap(dst)], nil) // It fails only for want of room.
	return dst[:len(dst)+n]
}

func (f blockFormat) layout() layout {
	return layout{pieceSize: f.size, appendPiece: f.appendFramed, appendTrailer: emptyPiece(f.appendFramed)}
}

func (f blockFormat) appendFramed(dst, plain []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(plain)))
	if len(plain) == 0 {
		return dst
	}
	at := len(dst)
	dst = f.appendBlock(append(dst, 0, 0, 0, 0), plain)
	binary.BigEndian.PutUint32(dst[at:], uint32(len(dst)-at-4))
	return dst
}

func (f blockFormat) newDecoder() decoder {
	d := &framedDecoder{format: f}
	d.next = d.nextChunk
	return d
}

type framedDecoder struct {
	blockReader
	format            blockFormat
	src               *bufio.Reader
	remaining         int // plain bytes still due from the current block
	compressed, plain []byte
}

var errFraming = errors.New("the file is corrupt or not in Hadoop's block framing (the command-line tool's format is another; decompress such a file first)")

func (d *framedDecoder) reset(src *bufio.Reader) error {
	d.src, d.remaining, d.unread = src, 0, nil
	return nil
}

func (d *framedDecoder) nextChunk() ([]byte, error) {
	for d.remaining == 0 {
		size, err := readUint32(d.src)
		if err != nil {
			return nil, err
		}
		d.remaining = int(size)
	}
	size, err := readUint32(d.src)
	if err != nil {
		return nil, unexpected(err)
	}
	if size == 0 || size > maxBlock {
		return nil, errFraming
	}
	if d.compressed, err = readBlock(d.src, d.compressed, int(size)); err != nil {
		return nil, err
	}
	// None of these algorithms shrinks data more than 256 times.
	d.plain = resize(d.plain, min(d.remaining, 256*int(size), maxBlock))
	n, err := d.format.decode(d.compressed, d.plain)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errFraming, err)
	}
	d.remaining -= n
	return d.plain[:n], nil
}

// readUint32 returns io.EOF only if src ends before the first byte.
func readUint32(src *bufio.Reader) (uint32, error) {
	b, err := src.Peek(4)
	if err != nil {
		if len(b) > 0 {
			err = unexpected(err)
		}
		return 0, err
	}
	n := binary.BigEndian.Uint32(b)
	_, err = src.Discard(4)
	return n, err
}

func readBlock(src io.Reader, buf []byte, size int) ([]byte, error) {
	buf = resize(buf, size)
	_, err := io.ReadFull(src, buf)
	return buf, unexpected(err)
}

func resize(b []byte, size int) []byte { return slices.Grow(b[:0], size)[:size] }
