package sorter

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
)

// A chunk is a stretch of one writer's records, in the order they came.
type chunk struct {
	data    []byte
	samples []int32 // offsets of records, about one for each sampleStride bytes
	records int
}

// A Writer adds records to a [Sorter]. They count only once it commits.
// A Writer is for one goroutine; several may work at once.
type Writer struct {
	ctx    context.Context
	sorter *Sorter
	order  int
	prefix int // the width of a partition number

	open       chunk
	limit      int // how long open.data may get before the slow path is needed
	nextSample int
	jitter     uint32

	// Guarded by sorter.mu, as any writer may spill these. Runs precede chunks.
	runs      []*run
	chunks    []chunk
	held      int64
	records   int64
	committed bool
}

// NewWriter returns a Writer. Records with equal keys come out by the order of
// their writers, which counts from 0, and then as they were added. If ctx ends
// during a spill, the whole sort fails.
func (s *Sorter) NewWriter(ctx context.Context, order int) *Writer {
	w := &Writer{ctx: ctx, sorter: s, order: order, prefix: s.prefix, jitter: uint32(order)}
	s.mu.Lock()
	defer s.mu.Unlock()
	at, _ := slices.BinarySearchFunc(s.writers, order, func(w *Writer, order int) int { return w.order - order })
	s.writers = slices.Insert(s.writers, at, w)
	return w
}

// Add adds a record whose key is record[:keyLength] and whose value is the rest.
func (w *Writer) Add(partition int, record []byte, keyLength int) error {
	data := w.open.data
	at := len(data)
	body := at + shortHeader + w.prefix
	end := body + len(record)
	if end > w.limit || len(record) >= longMark-maxPrefix || cap(record) < slack {
		return w.AddPair(partition, record[:keyLength], record[keyLength:])
	}
	// The header and the partition take one store; the record overwrites the surplus.
	head := uint32(keyLength+w.prefix)<<24 | uint32(len(record)-keyLength)<<16 | uint32(partition)<<(16-8*w.prefix&31)
	binary.BigEndian.PutUint32(data[at:at+4], head)
	move(data, body, record, 0, len(record))
	w.open.data = data[:end]
	w.open.records++
	return nil
}

// AddPair is [Writer.Add] for a key and a value that lie apart.
func (w *Writer) AddPair(partition int, key, value []byte) error {
	keyLength := w.prefix + len(key)
	if size := longHeader + keyLength + len(value); len(w.open.data)+size > w.limit {
		if err := w.makeRoom(size); err != nil {
			return err
		}
	}
	data := w.open.data
	if keyLength < longMark && len(value) <= 0xFF {
		data = append(data, byte(keyLength), byte(len(value)))
	} else {
		data = binary.LittleEndian.AppendUint64(append(data, longMark), uint64(len(value))<<32|uint64(keyLength))
	}
	w.open.data = append(append(appendPartition(data, partition, w.prefix), key...), value...)
	w.open.records++
	return nil
}

const (
	maxPrefix = 2
	// firstChunkSize spares a tiny job the clearing of a huge page.
	firstChunkSize = 64 << 10
)

func appendPartition(dst []byte, partition, width int) []byte {
	if width == 2 {
		dst = append(dst, byte(partition>>8))
	}
	if width > 0 {
		dst = append(dst, byte(partition))
	}
	return dst
}

// makeRoom prepares for a record of size bytes, and samples it if it is due.
func (w *Writer) makeRoom(size int) error {
	if size > maxRecord {
		return fmt.Errorf("a record of %d bytes is over the sorter's limit of 2 GiB", size)
	}
	if len(w.open.data)+size+slack > cap(w.open.data) {
		room := w.sorter.arena.chunkSize
		if w.open.data == nil {
			room = min(room, firstChunkSize)
		}
		w.nextSample -= len(w.open.data)
		w.seal()
		data, err := w.sorter.allocate(w.ctx, max(size, room-slack))
		if err != nil {
			return err
		}
		w.open.data = data
	}
	if at := len(w.open.data); at+size > w.nextSample {
		// Uneven strides keep periodic input from biasing the sample.
		w.jitter = w.jitter*1664525 + 1013904223
		stride := w.sorter.sampleStride()
		w.nextSample = at + size + stride/2 + int(w.jitter>>8)%stride
		w.open.samples = append(w.open.samples, int32(at))
	}
	w.limit = min(w.nextSample, cap(w.open.data)-slack)
	return nil
}

// seal moves the open chunk to where a spill can find it.
func (w *Writer) seal() {
	if w.open.data != nil {
		w.sorter.mu.Lock()
		w.chunks = append(w.chunks, w.open)
		w.held += int64(cap(w.open.data))
		w.records += int64(w.open.records)
		w.sorter.mu.Unlock()
	}
	w.open, w.limit = chunk{}, 0
}

// Commit makes the writer's records part of the result and ends its use.
func (w *Writer) Commit() error {
	s := w.sorter
	// Thousands of small writers must not hold a whole chunk each.
	if data := w.open.data; len(data) < cap(data)/2 {
		small, err := s.arena.get(len(data))
		if err != nil {
			return err
		}
		w.open.data = append(small, data...)
		s.arena.put(data)
	}
	w.seal()
	s.mu.Lock()
	defer s.mu.Unlock()
	w.committed = true
	return nil
}

// Discard drops the writer's records, unless it has committed.
func (w *Writer) Discard() {
	w.seal()
	s := w.sorter
	s.mu.Lock()
	defer s.mu.Unlock()
	if !w.committed {
		s.release(w.takeChunks())
		s.writers = slices.DeleteFunc(s.writers, func(other *Writer) bool { return other == w })
	}
}

func (w *Writer) takeChunks() []chunk {
	chunks := w.chunks
	w.chunks, w.held = nil, 0
	return chunks
}
