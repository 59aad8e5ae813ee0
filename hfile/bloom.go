package hfile

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sort"
)

// A row bloom filter is a series of chunks, each a bare bit array for a range
// of rows. These settings are HBase's own, for 1% of false positives.
const (
	bloomChunkBytes = 128 << 10
	bloomChunkRows  = 109306
	bloomProbes     = 7
)

// These belong to the file format.
const (
	bloomVersion    = 3
	bloomMurmurHash = 1
	bloomHeaderSize = 4 + 8 + 4 + 4 + 8 + 8 + 4 + 1
)

// murmur is HBase's MurmurHash: MurmurHash2, except that the bytes after the
// last whole word are signed, as Java's are.
func murmur(data []byte, seed uint32) uint32 {
	const m = 0x5bd1e995
	h := seed ^ uint32(len(data))
	for ; len(data) >= 4; data = data[4:] {
		k := binary.LittleEndian.Uint32(data) * m
		h = h*m ^ (k^k>>24)*m
	}
	if len(data) > 0 {
		for i, b := range data {
			h ^= uint32(int8(b)) << (8 * i)
		}
		h *= m
	}
	h = (h ^ h>>13) * m
	return h ^ h>>15
}

// A rowHash yields a row's probes: the i-th is |first + i*step| modulo the
// number of bits, in 32-bit arithmetic.
type rowHash struct{ first, step int32 }

func hashRow(row []byte) rowHash {
	first := murmur(row, 0)
	return rowHash{int32(first), int32(murmur(row, first))}
}

func (h rowHash) probe(i int32) uint32 {
	n := h.first + i*h.step
	sign := n >> 31
	return uint32((n ^ sign) - sign)
}

// A bloomWriter keeps the hashes of a chunk's rows until it knows how many
// there are, so that a small file gets a small filter.
type bloomWriter struct {
	out      *blockWriter
	hashes   []rowHash
	firstRow []byte
	chunks   []indexEntry
	bits     []byte

	rows, capacity, size int64
}

func (w *bloomWriter) add(row []byte) {
	if len(w.hashes) == 0 {
		w.firstRow = bytes.Clone(row)
	}
	w.hashes = append(w.hashes, hashRow(row))
}

// nearlyFull tells, between data blocks, whether the chunk should end here: a
// block of the usual size adds up to a few thousand rows.
func (w *bloomWriter) nearlyFull() bool { return len(w.hashes) >= bloomChunkRows-4096 }

func (w *bloomWriter) writeChunk() {
	if len(w.hashes) == 0 {
		return
	}
	// A power of two turns the modulo into a mask.
	size := 1 << bits.Len(uint(len(w.hashes)*bloomChunkBytes-1)/bloomChunkRows)
	w.bits = append(w.bits[:0], make([]byte, size)...)
	array, mask := w.bits, uint32(8*size-1)
	for _, h := range w.hashes {
		for i := range int32(bloomProbes) {
			bit := h.probe(i) & mask
			array[bit>>3] |= 1 << (bit & 7)
		}
	}
	w.chunks = append(w.chunks, indexEntry{w.out.write(bloomChunkMagic, array), w.firstRow})
	w.rows += int64(len(w.hashes))
	w.size += int64(size)
	w.capacity += max(int64(len(w.hashes)), int64(size)*bloomChunkRows/bloomChunkBytes)
	w.hashes = w.hashes[:0]
}

func (w *bloomWriter) writeIndex() {
	p := binary.BigEndian.AppendUint32(nil, bloomVersion)
	p = binary.BigEndian.AppendUint64(p, uint64(w.size))
	p = binary.BigEndian.AppendUint32(p, bloomProbes)
	p = binary.BigEndian.AppendUint32(p, bloomMurmurHash)
	p = binary.BigEndian.AppendUint64(p, uint64(w.rows))
	p = binary.BigEndian.AppendUint64(p, uint64(w.capacity))
	p = binary.BigEndian.AppendUint32(p, uint32(len(w.chunks)))
	p = append(p, 0) // Rows are compared as plain bytes: no comparator is named.
	w.out.write(bloomIndexMagic, appendRootIndex(p, w.chunks))
}

// A bloomIndex lists the chunks of a file's row filter.
type bloomIndex struct {
	probes int32
	chunks []indexEntry
}

// decodeBloomIndex returns nil for a filter with a hash that is not Murmur.
func decodeBloomIndex(p []byte) (*bloomIndex, error) {
	if len(p) < bloomHeaderSize || binary.BigEndian.Uint32(p) != bloomVersion || p[bloomHeaderSize-1] != 0 {
		return nil, corruptf("the bloom filter's header is not that of a row filter")
	}
	if binary.BigEndian.Uint32(p[16:]) != bloomMurmurHash {
		return nil, nil
	}
	probes := binary.BigEndian.Uint32(p[12:])
	if probes > 1024 {
		return nil, corruptf("the bloom filter has %d hash functions", probes)
	}
	chunks, err := decodeRootIndex(p[bloomHeaderSize:], uint64(binary.BigEndian.Uint32(p[36:])))
	return &bloomIndex{int32(probes), chunks}, err
}

// A bloomReader tests rows against a filter, keeping the last chunk it read.
type bloomReader struct {
	*bloomIndex
	blocks blockReader
	chunk  int
	bits   []byte
}

func (r *bloomReader) mayContain(row []byte) (bool, error) {
	chunk := sort.Search(len(r.chunks), func(i int) bool { return bytes.Compare(r.chunks[i].key, row) > 0 }) - 1
	if chunk < 0 {
		return false, nil
	}
	if r.bits == nil || chunk != r.chunk {
		b, err := r.blocks.read(r.chunks[chunk].offset, bloomChunkMagic)
		if err != nil {
			return false, err
		}
		if len(b.payload) == 0 {
			return false, blockError(b.offset, corruptf("a bloom chunk is empty"))
		}
		r.chunk, r.bits = chunk, b.payload
	}
	h := hashRow(row)
	for i := range r.probes {
		if bit := h.probe(i) % uint32(8*len(r.bits)); r.bits[bit>>3]&(1<<(bit&7)) == 0 {
			return false, nil
		}
	}
	return true, nil
}
