package hfile

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/riffle-mr/riffle/internal/record"
)

// An encoding is the code of one of HBase's DataBlockEncodings. It opens the
// payload of an encoded block.
type encoding uint16

const (
	plainEncoding    encoding = 0
	prefixEncoding   encoding = 2
	diffEncoding     encoding = 3
	fastDiffEncoding encoding = 4
	rowIndexEncoding encoding = 7
)

// The flags that open a cell under DiffKeyDeltaEncoder.
const (
	diffSameKeyLength   = 1 << 0
	diffSameValueLength = 1 << 1
	diffSameType        = 1 << 2
	diffRelativeTime    = 1 << 3
	diffTimeSizeShift   = 4
	diffNegativeTime    = 1 << 7
)

// The flags that open a cell under FastDiffDeltaEncoder.
const (
	fastSharedTimeMask  = 7
	fastSameKeyLength   = 1 << 3
	fastSameValueLength = 1 << 4
	fastSameType        = 1 << 5
	fastSameValue       = 1 << 6
)

// suffixes tells what follows the value of every cell in a file.
type suffixes struct{ tags, compressedTags, sequence bool }

// A cellDecoder reads the cells of one data block after another.
type cellDecoder struct {
	suffixes
	encoding encoding
	data     []byte // what is left of the block
	overrun  bool   // a read went past its end
	cell     Cell

	// The encodings that store differences rebuild each key here.
	key    []byte
	family []byte // with its length byte
}

func (d *cellDecoder) reset(b block) error {
	d.data, d.encoding, d.key, d.cell = b.payload, plainEncoding, d.key[:0], Cell{}
	if b.kind == encodedDataMagic {
		d.encoding = encoding(d.bigEndian(2))
	}
	switch d.encoding {
	case plainEncoding:
	case rowIndexEncoding:
		// Plain cells, then the offsets of the rows, then the size of the cells.
		cells := d.take(len(d.data) - 4)
		size := d.bigEndian(4)
		d.data, d.encoding = cells, plainEncoding
		d.data = d.take(int(size))
	case prefixEncoding, diffEncoding, fastDiffEncoding:
		d.take(4) // the size of the cells before encoding
		if d.encoding == diffEncoding && d.more() {
			d.family = d.take(1 + int(d.data[0]))
		}
	default:
		return fmt.Errorf("data block encoding %d is not supported", d.encoding)
	}
	if d.overrun || !d.more() {
		return corruptf("a data block holds no cell")
	}
	return nil
}

func (d *cellDecoder) more() bool { return len(d.data) > 0 }

func (d *cellDecoder) next() (err error) {
	switch d.encoding {
	case prefixEncoding:
		err = d.nextPrefix()
	case diffEncoding:
		err = d.nextDiff()
	case fastDiffEncoding:
		err = d.nextFastDiff()
	default:
		d.data, err = d.cell.DecodeKeyValue(d.data)
	}
	if err != nil {
		return err
	}
	if d.tags && d.encoding == plainEncoding {
		d.cell.Tags = d.take(int(d.bigEndian(2)))
	} else if d.tags {
		length := d.length()
		if length > 0 && d.compressedTags {
			return errors.New("tags compressed with a dictionary are not supported")
		}
		d.cell.Tags = d.take(length)
	}
	if d.sequence {
		_, size := record.ReadVInt(d.data)
		d.overrun = d.overrun || size == 0
		d.take(size)
	}
	if d.overrun {
		return corruptf("a cell overruns its block")
	}
	return nil
}

func (d *cellDecoder) nextPrefix() error {
	rest, valueLength, shared := d.length(), d.length(), d.length()
	d.keepOfKey(shared)
	d.fillKey(shared + rest)
	d.cell.Value = d.take(valueLength)
	return d.cell.DecodeKey(d.key)
}

func (d *cellDecoder) nextDiff() error {
	flags := d.bigEndian(1)
	keyLength, valueLength := d.lengths(flags&diffSameKeyLength != 0, flags&diffSameValueLength != 0)
	d.fillNames(d.length(), keyLength)

	var timestamp int64
	for i, b := range d.take(1 + int(flags>>diffTimeSizeShift&7)) {
		timestamp |= int64(b) << (8 * i)
	}
	if flags&diffNegativeTime != 0 {
		timestamp = -timestamp
	}
	if flags&diffRelativeTime != 0 {
		timestamp = d.cell.Timestamp - timestamp
	}
	d.key = binary.BigEndian.AppendUint64(d.key, uint64(timestamp))
	d.fillType(flags&diffSameType != 0)
	d.cell.Value = d.take(valueLength)
	return d.cell.DecodeKey(d.key)
}

func (d *cellDecoder) nextFastDiff() error {
	flags, first := d.bigEndian(1), len(d.key) == 0
	keyLength, valueLength := d.lengths(flags&fastSameKeyLength != 0, flags&fastSameValueLength != 0)
	if shared := d.length(); first {
		whole := d.take(keyLength)
		if err := d.cell.DecodeKey(whole); err != nil {
			return err
		}
		d.key = append(d.key, whole...)
		d.family = whole[2+len(d.cell.Row):][:1+len(d.cell.Family)]
	} else {
		d.fillNames(shared, keyLength)
		d.key = binary.BigEndian.AppendUint64(d.key, uint64(d.cell.Timestamp))
		end := len(d.key)
		d.keepOfKey(end - 8 + int(flags&fastSharedTimeMask))
		d.fillKey(end)
		d.fillType(flags&fastSameType != 0)
	}
	if flags&fastSameValue == 0 {
		d.cell.Value = d.take(valueLength)
	}
	return d.cell.DecodeKey(d.key)
}

// lengths reads those of the key's and the value's length that differ from the
// last cell's.
func (d *cellDecoder) lengths(sameKey, sameValue bool) (key, value int) {
	key, value = len(d.key), len(d.cell.Value)
	if !sameKey {
		key = d.length()
	}
	if !sameValue {
		value = d.length()
	}
	return key, value
}

// fillNames rebuilds a key up to its timestamp. The family is stored only once
// in a block.
func (d *cellDecoder) fillNames(shared, keyLength int) {
	d.keepOfKey(shared)
	if d.fillKey(max(len(d.key), 2)); d.overrun {
		return
	}
	if rowEnd := 2 + int(binary.BigEndian.Uint16(d.key)); len(d.key) <= rowEnd {
		d.fillKey(rowEnd)
		d.key = append(d.key, d.family...)
	}
	d.fillKey(keyLength - 8 - 1)
}

func (d *cellDecoder) fillType(same bool) {
	if same {
		d.key = append(d.key, byte(d.cell.Type))
	} else {
		d.fillKey(len(d.key) + 1)
	}
}

// keepOfKey keeps the first n bytes of the last key.
func (d *cellDecoder) keepOfKey(n int) {
	d.overrun = d.overrun || n > len(d.key)
	d.key = d.key[:min(n, len(d.key))]
}

// fillKey extends the key to n bytes from the block.
func (d *cellDecoder) fillKey(n int) { d.key = append(d.key, d.take(n-len(d.key))...) }

// take consumes n bytes, or notes that there are not so many.
func (d *cellDecoder) take(n int) []byte {
	if n < 0 || n > len(d.data) {
		d.overrun, n = true, 0
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *cellDecoder) bigEndian(size int) (n uint64) {
	for _, b := range d.take(size) {
		n = n<<8 | uint64(b)
	}
	return n
}

// length consumes a length in groups of seven bits.
func (d *cellDecoder) length() int {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || n > MaxBlockSize {
		d.overrun = true
		return 0
	}
	d.take(size)
	return int(n)
}
