package hfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
)

// rowBloom is the one kind of filter that this package writes and consults.
const rowBloom = "ROW"

// Info describes a file.
type Info struct {
	// Cells is the number of cells.
	Cells int64
	// First and Last are the keys of the first and last cell, if there are any.
	First, Last Cell
	// Oldest and Newest bound the timestamps, inclusively.
	Oldest, Newest int64

	Compression Compression
	// Encoding is the data block encoding, such as NONE or FAST_DIFF.
	Encoding string
	// Bloom is the kind of bloom filter, such as NONE or ROW.
	Bloom       string
	IndexLevels int
	// Tags tells whether any cell has tags.
	Tags bool

	// Properties is the whole file info, as stored.
	Properties map[string][]byte
}

// A Reader reads an HFile. Errors that the file's content causes wrap
// [ErrCorrupt], unless they name a feature that is not supported.
type Reader struct {
	blocks   blockReader // never used itself: each user takes a copy
	trailer  trailer
	root     []indexEntry
	bloom    *bloomIndex
	suffixes suffixes
	info     Info
}

// NewReader reads the trailer, the root of the index and the file info of the
// file of size bytes in src.
func NewReader(src io.ReaderAt, size int64) (*Reader, error) {
	r := &Reader{blocks: blockReader{src: src, limit: size - trailerSize}}
	if err := r.open(); err != nil {
		return nil, fmt.Errorf("hfile: %w", err)
	}
	return r, nil
}

func (r *Reader) open() (err error) {
	if r.blocks.limit < 0 {
		return errNoTrailer
	}
	tail := make([]byte, trailerSize)
	if err := readFullAt(r.blocks.src, tail, r.blocks.limit); err != nil {
		return err
	}
	if r.trailer, err = decodeTrailer(tail); err != nil {
		return err
	}
	if r.trailer.code >= uint64(len(algorithms)) {
		return fmt.Errorf("compression algorithm %d is not supported", r.trailer.code)
	}
	r.blocks.algorithm = algorithms[r.trailer.code]
	blocks := r.newBlockReader(256 << 10)
	root, err := blocks.read(int64(r.trailer.rootOffset), rootMagic)
	if err != nil {
		return err
	}
	if r.root, err = decodeRootIndex(root.payload, r.trailer.rootEntries); err != nil {
		return err
	}
	fileInfo, err := blocks.read(int64(r.trailer.fileInfoOffset), fileInfoMagic)
	if err != nil {
		return err
	}
	if err := r.describe(fileInfo.payload); err != nil || r.info.Bloom != rowBloom {
		return err
	}
	bloom, err := blocks.read(fileInfo.end(), bloomIndexMagic)
	if err != nil {
		return err
	}
	r.bloom, err = decodeBloomIndex(bloom.payload)
	return err
}

func (r *Reader) describe(fileInfo []byte) error {
	properties, err := decodeFileInfo(fileInfo)
	if err != nil {
		return err
	}
	longestTags, hasTags := properties[infoMaxTagsLength]
	r.suffixes = suffixes{
		tags:           hasTags,
		compressedTags: !isZero(properties[infoTagsCompressed]),
		sequence:       !isZero(properties[infoCellVersion]),
	}
	r.info = Info{
		Cells:       int64(r.trailer.cells),
		Compression: r.blocks.algorithm.name,
		Encoding:    cmp.Or(string(properties[infoEncoding]), "NONE"),
		Bloom:       cmp.Or(string(properties[infoBloomType]), "NONE"),
		IndexLevels: int(r.trailer.indexLevels),
		Tags:        !isZero(longestTags),
		Properties:  properties,
	}
	if r.info.Oldest, r.info.Newest, err = decodeTimeRange(properties[infoTimeRange]); err != nil {
		return err
	}
	if (len(r.root) == 0) != (r.info.Cells == 0) {
		return corruptf("the trailer gives %d cells and %d index entries", r.info.Cells, len(r.root))
	}
	if r.info.Cells == 0 {
		return nil
	}
	return cmp.Or(r.info.First.DecodeKey(r.root[0].key), r.info.Last.DecodeKey(properties[infoLastKey]))
}

func isZero(number []byte) bool { return len(bytes.TrimLeft(number, "\x00")) == 0 }

// Info describes the file. The caller must not change its slices or its map.
func (r *Reader) Info() Info { return r.info }

// MayContain asks the row bloom filter about a row: false means that the file
// has no such row. Without a filter the answer is always true.
func (r *Reader) MayContain(row []byte) (bool, error) {
	if r.bloom == nil {
		return true, nil
	}
	filter := bloomReader{bloomIndex: r.bloom, blocks: r.blocks}
	found, err := filter.mayContain(row)
	if err != nil {
		return false, fmt.Errorf("hfile: %w", err)
	}
	return found, nil
}

func (r *Reader) newBlockReader(readAhead int64) blockReader {
	blocks := r.blocks
	blocks.readAhead = readAhead
	return blocks
}

// Scan returns a Scanner over the cells whose row is from or above. With an
// empty from it covers the whole file.
func (r *Reader) Scan(from []byte) *Scanner {
	from = bytes.Clone(from)
	return &Scanner{
		blocks: r.blocks,
		index:  indexCursor{blocks: r.blocks, levels: r.info.IndexLevels, path: [][]indexEntry{r.root}, from: from},
		cells:  cellDecoder{suffixes: r.suffixes},
		from:   from,
	}
}

// maxReadAhead is what a long scan reads at a time. It starts with single
// blocks, so that looking one row up stays cheap.
const maxReadAhead = 1 << 20

// A Scanner walks the cells of a file in order.
type Scanner struct {
	blocks blockReader
	index  indexCursor
	cells  cellDecoder
	entry  indexEntry // of the current block
	from   []byte
	err    error
}

// Next advances to the next cell. It returns false at the end or on an error.
func (s *Scanner) Next() bool {
	for s.err == nil {
		if !s.cells.more() {
			if !s.nextBlock() {
				return false
			}
			continue
		}
		if err := s.cells.next(); err != nil {
			s.err = blockError(s.entry.offset, err)
		} else if s.from == nil || bytes.Compare(s.cells.cell.Row, s.from) >= 0 {
			s.from = nil
			return true
		}
	}
	return false
}

func (s *Scanner) nextBlock() (ok bool) {
	if s.entry, ok, s.err = s.index.next(); !ok {
		return false
	}
	s.blocks.readAhead = min(s.blocks.readAhead+int64(s.entry.size), maxReadAhead)
	b, err := s.blocks.read(s.entry.offset, dataMagic, encodedDataMagic)
	if err != nil {
		s.err = err
	} else if b.size != s.entry.size {
		s.err = blockError(b.offset, corruptf("it has %d bytes, and %d in the index", b.size, s.entry.size))
	} else if err := s.cells.reset(b); err != nil {
		s.err = blockError(b.offset, err)
	}
	return s.err == nil
}

// Cell returns the current cell. It is borrowed: Next overwrites it.
func (s *Scanner) Cell() *Cell { return &s.cells.cell }

// Err returns the error that ended the scan, if any.
func (s *Scanner) Err() error {
	if s.err != nil {
		return fmt.Errorf("hfile: %w", s.err)
	}
	return nil
}
