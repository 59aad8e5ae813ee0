package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"hash/crc32"
)

// An lzop file is a header, blocks, and four zero bytes. Numbers are big-endian.
//
//	header: | magic | lzopHeader | file name | checksum |
//	block:  | plain length | stored length | checksums | LZO1X data |
//
// A block whose two lengths are equal is stored as it is.
const lzopMagic = "\x89LZO\x00\r\n\x1a\n"

type lzopHeader struct {
	Version, LibraryVersion, VersionNeeded uint16
	Method, Level                          uint8
	Flags, Mode                            uint32
	Time                                   uint64
	NameLength                             uint8
}

// The header's flags.
const (
	lzopAdlerPlain  = 0x1
	lzopAdlerStored = 0x2
	lzopExtraField  = 0x40
	lzopCRCPlain    = 0x100
	lzopCRCStored   = 0x200
	lzopFilter      = 0x800
	lzopCRCHeader   = 0x1000
	lzopUnix        = 0x03000000
)

// lzopOldest is the version that gave the header its present fields.
const lzopOldest = 0x0940

var lzopLayout = layout{
	header:        newLzopHeader(),
	pieceSize:     128 << 10,
	appendPiece:   appendLzopBlock,
	appendTrailer: func(dst []byte, _ total) []byte { return append(dst, 0, 0, 0, 0) },
}

// newLzopHeader claims lzop 1.01, the newest that hadoop-lzo reads without a warning.
// It is written by hand to keep reflection out of every program's start.
func newLzopHeader() []byte {
	const versionsMethodAndLevel = "\x10\x10\x20\x60\x09\x40\x01\x05"
	h := binary.BigEndian.AppendUint32([]byte(lzopMagic+versionsMethodAndLevel), lzopUnix|lzopAdlerPlain)
	h = binary.BigEndian.AppendUint32(h, 0o100644)
	h = append(h, make([]byte, 9)...) // No time and no name.
	return binary.BigEndian.AppendUint32(h, adler32.Checksum(h[len(lzopMagic):]))
}

func appendLzopBlock(dst, plain []byte) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(plain)))
	lengthAt := len(dst)
	dst = binary.BigEndian.AppendUint32(append(dst, 0, 0, 0, 0), adler32.Checksum(plain))
	dataAt := len(dst)
	if dst = appendLZO(dst, plain); len(dst)-dataAt >= len(plain) {
		dst = append(dst[:dataAt], plain...)
	}
	binary.BigEndian.PutUint32(dst[lengthAt:], uint32(len(dst)-dataAt))
	return dst
}

var (
	errNotLzop     = errors.New("the file does not start as lzop's files do")
	errLzopCorrupt = errors.New("a length or checksum is wrong; the file is corrupt")
)

type lzopDecoder struct {
	blockReader
	src           *bufio.Reader
	flags         uint32
	stored, plain []byte
}

func newLzopDecoder() decoder {
	d := new(lzopDecoder)
	d.next = d.nextBlock
	return d
}

func (d *lzopDecoder) reset(src *bufio.Reader) error {
	d.src, d.unread = src, nil
	var h lzopHeader
	fixed, err := readBlock(src, nil, len(lzopMagic)+binary.Size(h))
	if err != nil {
		return err
	}
	magic, fixed := fixed[:len(lzopMagic)], fixed[len(lzopMagic):]
	if _, err := binary.Decode(fixed, binary.BigEndian, &h); err != nil || string(magic) != lzopMagic {
		return errNotLzop
	}
	if h.Version < lzopOldest || h.Method < 1 || h.Method > 3 || h.Flags&(lzopFilter|lzopExtraField) != 0 {
		return errors.New("the file uses a filter or a method other than LZO1X, which Hadoop does not read either; recompress it with plain `lzop`")
	}
	rest, err := readBlock(src, nil, int(h.NameLength)+4)
	if err != nil {
		return err
	}
	checksum := adler32.Checksum
	if h.Flags&lzopCRCHeader != 0 {
		checksum = crc32.ChecksumIEEE
	}
	if checksum(append(fixed, rest[:h.NameLength]...)) != binary.BigEndian.Uint32(rest[h.NameLength:]) {
		return errLzopCorrupt
	}
	d.flags = h.Flags
	return nil
}

func (d *lzopDecoder) nextBlock() ([]byte, error) {
	plainSize, err := readUint32(d.src)
	if err != nil {
		return nil, unexpected(err)
	}
	if plainSize == 0 {
		if _, err := d.src.Peek(1); err != nil {
			return nil, err
		}
		return nil, d.reset(d.src) // Files may be concatenated.
	}
	field := func(present bool) (n uint32) {
		if present && err == nil {
			n, err = readUint32(d.src)
		}
		return n
	}
	storedSize := field(true)
	adler, crc := field(d.flags&lzopAdlerPlain != 0), field(d.flags&lzopCRCPlain != 0)
	// Checking the plain bytes makes the checksums of the stored ones redundant.
	field(storedSize < plainSize && d.flags&lzopAdlerStored != 0)
	field(storedSize < plainSize && d.flags&lzopCRCStored != 0)
	if err != nil {
		return nil, unexpected(err)
	}
	plain, err := d.readData(int(storedSize), int(plainSize))
	if err != nil {
		return nil, err
	}
	if d.flags&lzopAdlerPlain != 0 && adler32.Checksum(plain) != adler || d.flags&lzopCRCPlain != 0 && crc32.ChecksumIEEE(plain) != crc {
		return nil, errLzopCorrupt
	}
	return plain, nil
}

func (d *lzopDecoder) readData(storedSize, plainSize int) (plain []byte, err error) {
	if plainSize > maxBlock || storedSize > plainSize {
		return nil, errLzopCorrupt
	}
	if d.stored, err = readBlock(d.src, d.stored, storedSize); err != nil || storedSize == plainSize {
		return d.stored, err
	}
	d.plain = resize(d.plain, plainSize)
	if n, err := decodeLZO(d.stored, d.plain); err != nil || n != plainSize {
		return nil, errLzopCorrupt
	}
	return d.plain, nil
}
