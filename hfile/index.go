package hfile

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"

	"github.com/riffle-mr/riffle/internal/record"
)

const (
	handleSize = 8 + 4

	// minIndexEntries makes every level smaller than the one below, however
	// long the keys are.
	minIndexEntries = 16
	maxIndexLevels  = 16
)

// An indexEntry points to a block that holds no key below its own.
type indexEntry struct {
	handle
	key []byte
}

func appendHandle(dst []byte, h handle) []byte {
	dst = binary.BigEndian.AppendUint64(dst, uint64(h.offset))
	return binary.BigEndian.AppendUint32(dst, uint32(h.size))
}

func decodeHandle(data []byte) handle {
	return handle{int64(binary.BigEndian.Uint64(data)), int32(binary.BigEndian.Uint32(data[8:]))}
}

func appendRootIndex(dst []byte, entries []indexEntry) []byte {
	for _, e := range entries {
		dst = appendHandle(dst, e.handle)
		dst = append(record.AppendVInt(dst, int64(len(e.key))), e.key...)
	}
	return dst
}

// decodeRootIndex returns count entries, with keys of their own.
func decodeRootIndex(data []byte, count uint64) ([]indexEntry, error) {
	data = bytes.Clone(data)
	var entries []indexEntry
	for range count {
		if len(data) <= handleSize {
			return nil, corruptf("an index has fewer than its %d entries", count)
		}
		length, size := record.ReadVInt(data[handleSize:])
		rest := data[handleSize+size:]
		if size == 0 || length < 0 || length > int64(len(rest)) {
			return nil, corruptf("an index key overruns its block")
		}
		entries = append(entries, indexEntry{decodeHandle(data), rest[:length]})
		data = rest[length:]
	}
	return entries, nil
}

func appendInnerIndex(dst []byte, entries []indexEntry) []byte {
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(entries)))
	position := 0
	for _, e := range entries {
		dst = binary.BigEndian.AppendUint32(dst, uint32(position))
		position += handleSize + len(e.key)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(position))
	for _, e := range entries {
		dst = append(appendHandle(dst, e.handle), e.key...)
	}
	return dst
}

// decodeInnerIndex returns the entries of a leaf or an intermediate block, with
// keys of their own.
func decodeInnerIndex(data []byte) ([]indexEntry, error) {
	if len(data) < 4 {
		return nil, corruptf("an index block is cut off")
	}
	count := int64(binary.BigEndian.Uint32(data))
	if count == 0 || count*(4+handleSize)+8 > int64(len(data)) {
		return nil, corruptf("an index block of %d bytes cannot hold %d entries", len(data), count)
	}
	positions, body := data[4:], bytes.Clone(data[4*(count+2):])
	entries := make([]indexEntry, count)
	for i := range entries {
		start := int64(binary.BigEndian.Uint32(positions[4*i:]))
		end := int64(binary.BigEndian.Uint32(positions[4*i+4:]))
		if start+handleSize > end || end > int64(len(body)) {
			return nil, corruptf("an index entry overruns its block")
		}
		entries[i] = indexEntry{decodeHandle(body[start:]), body[start+handleSize : end]}
	}
	return entries, nil
}

// An indexChunk gathers the entries of one index block.
type indexChunk struct {
	entries []indexEntry
	size    int
}

func (c *indexChunk) add(e indexEntry) {
	c.entries = append(c.entries, e)
	c.size += 4 + handleSize + len(e.key)
}

func (c *indexChunk) full(limit int) bool {
	return c.size >= limit && len(c.entries) > minIndexEntries
}

// An indexWriter builds the tree over the data blocks, from the leaves up.
type indexWriter struct {
	out       *blockWriter
	blockSize int
	leaf      indexChunk
	leaves    indexChunk
	blocksTo  []int // for each leaf, the number of data blocks up to its end
	blocks    int
	size      int64 // of all payloads
}

func (w *indexWriter) add(e indexEntry) {
	w.leaf.add(e)
	w.blocks++
	if w.leaf.full(w.blockSize) {
		w.writeLeaf()
	}
}

func (w *indexWriter) writeLeaf() {
	w.leaves.add(w.writeChunk(leafMagic, &w.leaf))
	w.blocksTo = append(w.blocksTo, w.blocks)
}

// writeChunk writes and empties a chunk, and returns the entry for its parent.
func (w *indexWriter) writeChunk(kind magic, c *indexChunk) indexEntry {
	payload := appendInnerIndex(nil, c.entries)
	parent := indexEntry{w.out.write(kind, payload), c.entries[0].key}
	w.size += int64(len(payload))
	*c = indexChunk{}
	return parent
}

// finish writes the upper levels and the root, and notes them in the trailer.
func (w *indexWriter) finish(t *trailer) {
	root, levels := w.leaf, 1
	var middle []byte
	if len(w.blocksTo) > 0 {
		if len(w.leaf.entries) > 0 {
			w.writeLeaf()
		}
		middle = w.appendMiddle(nil)
		for root, levels = w.leaves, 2; root.full(w.blockSize); levels++ {
			root = w.writeLevel(root.entries)
		}
	}
	payload := slices.Concat(appendRootIndex(nil, root.entries), middle)
	t.rootOffset = uint64(w.out.write(rootMagic, payload).offset)
	t.rootEntries, t.indexLevels = uint64(len(root.entries)), uint64(levels)
	t.indexSize = uint64(w.size) + uint64(len(payload))
}

func (w *indexWriter) writeLevel(entries []indexEntry) (parents indexChunk) {
	var chunk indexChunk
	for i, e := range entries {
		if chunk.add(e); chunk.full(w.blockSize) || i == len(entries)-1 {
			parents.add(w.writeChunk(intermediateMagic, &chunk))
		}
	}
	return parents
}

// appendMiddle locates the leaf entry of the middle data block, where HBase
// splits a region.
func (w *indexWriter) appendMiddle(dst []byte) []byte {
	middle := (w.blocks - 1) / 2
	leaf := sort.SearchInts(w.blocksTo, middle+1)
	if leaf > 0 {
		middle -= w.blocksTo[leaf-1]
	}
	return binary.BigEndian.AppendUint32(appendHandle(dst, w.leaves.entries[leaf].handle), uint32(middle))
}

// An indexCursor walks the entries of the data blocks in order.
type indexCursor struct {
	blocks blockReader
	levels int
	// path holds the entries not yet visited at each level, from the root down.
	path [][]indexEntry
	// from is the row that the first descent looks for.
	from []byte
	// visited is the end of the last data block. Offsets must rise, or a
	// corrupt index could send a scan over the same blocks almost forever.
	visited int64
}

// next returns the next data block's entry, or false at the end.
func (c *indexCursor) next() (indexEntry, bool, error) {
	for len(c.path) > 0 {
		depth := len(c.path)
		entries := c.path[depth-1]
		if len(entries) == 0 {
			c.path = c.path[:depth-1]
			continue
		}
		if c.from != nil {
			entries = entries[lastBefore(entries, c.from):]
		}
		entry := entries[0]
		c.path[depth-1] = entries[1:]
		if depth == c.levels {
			if entry.offset < c.visited || entry.size < headerSize {
				return indexEntry{}, false, blockError(entry.offset, corruptf("the index lists it out of place"))
			}
			c.from, c.visited = nil, entry.end()
			return entry, true, nil
		}
		if err := c.descend(entry); err != nil {
			return indexEntry{}, false, err
		}
	}
	return indexEntry{}, false, nil
}

func (c *indexCursor) descend(parent indexEntry) error {
	kind := intermediateMagic
	if len(c.path) == c.levels-1 {
		kind = leafMagic
	}
	b, err := c.blocks.read(parent.offset, kind)
	if err != nil {
		return err
	}
	entries, err := decodeInnerIndex(b.payload)
	if err != nil {
		return blockError(parent.offset, err)
	}
	c.path = append(c.path, entries)
	return nil
}

// lastBefore returns the position of the last entry whose row is below row, or 0.
// The row's first cells may be at the end of that entry's block.
func lastBefore(entries []indexEntry, row []byte) int {
	return max(0, sort.Search(len(entries), func(i int) bool {
		var key Cell
		return key.DecodeKey(entries[i].key) != nil || bytes.Compare(key.Row, row) >= 0
	})-1)
}
