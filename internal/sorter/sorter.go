// Package sorter sorts records by the bytes of their keys: stably, on every
// core, and in bounded memory.
//
// The simple way to use it is [Sorter.Add] and then [Sorter.Sort]. A shuffle
// gives each map a [Writer], calls [Sorter.Finish], and reads each partition
// with [Sorter.Read].
//
// It is a sample sort. Records are appended to chunks as they come. When the
// input ends, sampled keys give splitters, and each chunk is regrouped by
// bucket. Then each bucket, small enough for the processor's cache, is
// gathered, radix-sorted and handed on. No index of all records exists, and
// memory is only ever read in long stretches. When the memory is full, the same
// steps write a sorted run to a temporary file, and reading merges the runs.
package sorter

import (
	"cmp"
	"context"
	"sync"

	"github.com/riffle-mr/riffle/internal/proc"
)

// MaxPartitions is the largest number of partitions.
const MaxPartitions = 1 << 16

// Options configure a Sorter. The zero value works.
type Options struct {
	Memory     int64  // bytes for records and working space; 256 MiB by default
	TempDir    string // for spills; the system's by default
	Parallel   int    // the most writers, readers or cores at once; all cores by default
	Partitions int    // 1 by default
}

// A Sorter collects records and gives them back in order. It must be closed.
type Sorter struct {
	options Options
	prefix  int   // the width of a partition number
	budget  int64 // the part of the memory that is for chunks
	arena   arena
	file    spillFile
	spaces  sync.Pool // of *workspace

	spilling sync.Mutex // held throughout a spill
	mu       sync.Mutex
	writers  []*Writer // by order

	single   *Writer
	iterator *Iterator

	// After Finish the records are in one of these.
	table *table
	runs  []*run
}

// New returns an empty Sorter.
func New(options Options) *Sorter {
	options.Memory = cmp.Or(options.Memory, 256<<20)
	options.Parallel = cmp.Or(options.Parallel, proc.Cores)
	options.Partitions = cmp.Or(options.Partitions, 1)
	s := &Sorter{options: options}
	for 1<<(8*s.prefix) < options.Partitions {
		s.prefix++
	}
	s.arena.chunkSize = 4 << 20
	for s.arena.chunkSize > 16<<10 && int64(s.arena.chunkSize*options.Parallel) > options.Memory/32 {
		s.arena.chunkSize /= 2
	}
	working := int64(4 * s.arena.chunkSize * options.Parallel)
	s.budget = max(options.Memory-working, options.Memory/2)
	s.file.dir = options.TempDir
	s.spaces.New = func() any { return new(workspace) }
	return s
}

// bucketSize is the number of bytes that are sorted at once.
func (s *Sorter) bucketSize() int { return s.arena.chunkSize / 16 }

func (s *Sorter) sampleStride() int { return s.bucketSize() / oversampling }

// Finish ends the writing. Every writer must have committed or been discarded.
func (s *Sorter) Finish(ctx context.Context) (err error) {
	if !s.file.used() {
		var chunks []chunk
		for _, w := range s.writers {
			chunks = append(chunks, w.takeChunks()...)
		}
		s.table, err = s.distribute(ctx, chunks)
		return err
	}
	for spilled := true; spilled; {
		if spilled, err = s.spill(ctx); err != nil {
			return err
		}
	}
	s.arena.trim()
	for _, w := range s.writers {
		s.runs = append(s.runs, w.runs...)
	}
	return s.reduceRuns(ctx)
}

// Empty reports whether a partition of a finished Sorter has no records.
func (s *Sorter) Empty(partition int) bool { return s.Size(partition) == 0 }

// Size returns the bytes that a partition of a finished Sorter takes.
func (s *Sorter) Size(partition int) int64 {
	if s.table != nil {
		return s.table.size(s.table.partitions[partition], s.table.partitions[partition+1])
	}
	var size int64
	for _, r := range s.runs {
		size += r.partitions[partition+1] - r.partitions[partition]
	}
	return size
}

// Records returns the number of records in a finished Sorter.
func (s *Sorter) Records() (n int64) {
	for _, w := range s.writers {
		n += w.records
	}
	return n
}

// Spilled returns how many records have been written to disk.
func (s *Sorter) Spilled() int64 { return s.file.records.Load() }

// Read passes a partition of a finished Sorter to emit, in order. Partitions
// may be read at the same time, and each more than once.
func (s *Sorter) Read(ctx context.Context, partition int, layout Layout, emit func(*Block) error) error {
	if s.table == nil {
		return s.merge(ctx, s.runs, partition, layout, emit)
	}
	workers := max(2, s.options.Parallel/s.options.Partitions)
	return s.table.read(ctx, s.table.partitions[partition], s.table.partitions[partition+1], layout, workers, emit)
}

// Close frees the memory and the temporary file. Nothing may be in use.
func (s *Sorter) Close() error {
	if s.iterator != nil {
		s.iterator.stop()
	}
	for _, w := range s.writers {
		w.seal()
		s.release(w.takeChunks())
	}
	s.table.release()
	s.writers, s.table = nil, nil
	s.arena.trim()
	return s.file.close()
}

func (s *Sorter) release(chunks []chunk) {
	for _, c := range chunks {
		s.arena.put(c.data)
	}
}
