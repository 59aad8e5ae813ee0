package hfile

import (
	"bytes"
	"fmt"
	"io"
)

// Totals are what [Reader.Verify] counted.
type Totals struct {
	Rows, Cells, DataBlocks int64
}

// Verify reads the whole file and checks all that HBase relies on: every
// checksum, the links that reverse scans follow, the order and family of the
// cells, the index, the row bloom filter, and the file's description of itself.
func (r *Reader) Verify() (Totals, error) {
	dataBlocks, err := r.verifyBlocks(io.Discard)
	if err != nil {
		return Totals{}, fmt.Errorf("hfile: %w", err)
	}
	v := verifier{info: &r.info, bloom: bloomReader{bloomIndex: r.bloom, blocks: r.blocks}, block: -1}
	cells := r.Scan(nil)
	for cells.Next() {
		if err := v.check(cells.Cell(), cells.entry); err != nil {
			return Totals{}, fmt.Errorf("hfile: %w", blockError(cells.entry.offset, err))
		}
	}
	if err := cells.Err(); err != nil {
		return Totals{}, err
	}
	switch {
	case v.DataBlocks != dataBlocks:
		err = corruptf("the index lists %d of the %d data blocks", v.DataBlocks, dataBlocks)
	case v.Cells != r.info.Cells:
		err = corruptf("the file holds %d cells, and the trailer gives %d", v.Cells, r.info.Cells)
	case Compare(&v.last, &r.info.Last) != 0:
		err = corruptf("the last cell is %v, and the file info gives %v", &v.last, &r.info.Last)
	case v.Cells > 0 && (r.trailer.firstBlock != 0 || r.trailer.lastBlock != uint64(v.block)):
		err = corruptf("the trailer misplaces the first or the last data block")
	default:
		return v.Totals, nil
	}
	return Totals{}, fmt.Errorf("hfile: %w", err)
}

// VerifyChecksums is the quick part of [Reader.Verify]: it finds damage to a
// file that was once right, without decoding any cell.
func (r *Reader) VerifyChecksums() error { return r.CopyTo(io.Discard) }

// CopyTo writes the file to dst, and does the work of [Reader.VerifyChecksums]
// in the same pass. A damaged file is left without its trailer.
func (r *Reader) CopyTo(dst io.Writer) error {
	_, err := r.verifyBlocks(dst)
	if err == nil {
		_, err = io.CopyN(dst, io.NewSectionReader(r.blocks.src, r.blocks.limit, trailerSize), trailerSize)
	}
	if err != nil {
		return fmt.Errorf("hfile: %w", err)
	}
	return nil
}

// verifyBlocks copies every block in file order, and counts the data blocks.
func (r *Reader) verifyBlocks(dst io.Writer) (dataBlocks int64, err error) {
	blocks, previous := r.newBlockReader(maxReadAhead), int64(-1)
	for offset := int64(0); offset < blocks.limit; {
		b, err := blocks.readStored(offset, nil)
		if err != nil {
			return 0, blockError(offset, err)
		}
		if b.kind == dataMagic || b.kind == encodedDataMagic {
			if b.previous != previous {
				return 0, blockError(offset, corruptf("it links back to offset %d, not %d", b.previous, previous))
			}
			previous = offset
			dataBlocks++
		}
		if _, err := dst.Write(b.stored); err != nil {
			return 0, err
		}
		offset = b.end()
	}
	return dataBlocks, nil
}

// A verifier checks each cell against the one before.
type verifier struct {
	Totals
	info    *Info
	bloom   bloomReader
	block   int64 // the offset of the last cell's block
	last    Cell
	lastKey []byte
}

func (v *verifier) check(c *Cell, entry indexEntry) error {
	switch {
	case v.Cells == 0 && Compare(c, &v.info.First) != 0:
		return corruptf("the first cell is %v, and the index gives %v", c, &v.info.First)
	case v.Cells > 0 && Compare(&v.last, c) > 0:
		return corruptf("cell %v follows %v", c, &v.last)
	case !bytes.Equal(c.Family, v.info.First.Family):
		return corruptf("cell %v is in a file of the family %q", c, v.info.First.Family)
	case c.Timestamp < v.info.Oldest || c.Timestamp > v.info.Newest:
		return corruptf("cell %v is outside the file's time range, %d to %d", c, v.info.Oldest, v.info.Newest)
	}
	if entry.offset != v.block {
		if err := v.checkIndexKey(c, entry.key); err != nil {
			return err
		}
		v.block = entry.offset
		v.DataBlocks++
	}
	if !bytes.Equal(c.Row, v.last.Row) {
		if err := v.checkBloom(c.Row); err != nil {
			return err
		}
		v.Rows++
	}
	v.Cells++
	v.lastKey = c.AppendKey(v.lastKey[:0])
	return v.last.DecodeKey(v.lastKey)
}

func (v *verifier) checkIndexKey(first *Cell, encoded []byte) error {
	var key Cell
	if err := key.DecodeKey(encoded); err != nil {
		return err
	}
	if Compare(&key, first) > 0 || v.Cells > 0 && Compare(&v.last, &key) > 0 {
		return corruptf("its index key %v is not between %v and %v", &key, &v.last, first)
	}
	return nil
}

func (v *verifier) checkBloom(row []byte) error {
	if v.bloom.bloomIndex == nil {
		return nil
	}
	found, err := v.bloom.mayContain(row)
	if err == nil && !found {
		err = corruptf("the bloom filter lacks the row %q, so a Get would miss it", row)
	}
	return err
}
