package sorter

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// allocate returns a chunk with room for size bytes, spilling first if the memory is full.
func (s *Sorter) allocate(ctx context.Context, size int) ([]byte, error) {
	full := func() bool { return s.arena.inUse()+int64(size) > s.budget }
	if full() {
		s.spilling.Lock()
		defer s.spilling.Unlock()
		for spilled := true; spilled && full(); {
			var err error
			if spilled, err = s.spill(ctx); err != nil {
				return nil, err
			}
		}
	}
	return s.arena.get(size)
}

// spill writes some chunks as a run, and reports whether there were any.
func (s *Sorter) spill(ctx context.Context) (bool, error) {
	if err := s.file.failure(); err != nil {
		return false, err
	}
	owner, chunks := s.takeForSpill()
	if owner == nil {
		return false, nil
	}
	r, err := s.writeRun(ctx, chunks)
	if err != nil {
		// The chunks may have been another writer's, so no retry can make up for them.
		return false, s.file.fail(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	owner.runs = append(owner.runs, r)
	return true, nil
}

// takeForSpill takes chunks that can form one run without disturbing the order
// of equal keys: those of consecutive committed writers, which will not grow
// any more, or else those of the writer that holds the most.
func (s *Sorter) takeForSpill() (owner *Writer, chunks []chunk) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, w := range s.writers {
		if w.committed && w.held > 0 {
			chunks = w.takeChunks()
			for j, next := range s.writers[i+1:] {
				if !next.committed || len(next.runs) > 0 || next.order != w.order+j+1 {
					break
				}
				chunks = append(chunks, next.takeChunks()...)
			}
			return w, chunks
		}
		if w.held > 0 && (owner == nil || w.held > owner.held) {
			owner = w
		}
	}
	if owner == nil {
		return nil, nil
	}
	return owner, owner.takeChunks()
}

// A run is sorted records in the spill file.
type run struct {
	partitions []int64 // the file offset of each partition, and the end
}

func (s *Sorter) writeRun(ctx context.Context, chunks []chunk) (*run, error) {
	t, err := s.distribute(ctx, chunks)
	if err != nil {
		return nil, err
	}
	defer t.release()
	r := &run{partitions: make([]int64, len(t.partitions))}
	for p, bucket := range t.partitions {
		r.partitions[p] = s.file.size + t.starts[bucket]
	}
	return r, t.read(ctx, 0, len(t.starts)-1, framed, s.options.Parallel, s.file.append)
}

// A spillFile holds every run, so that a sort needs one descriptor. It has no
// name, so that nothing is left behind however the process ends.
type spillFile struct {
	dir     string
	file    *os.File
	size    int64
	records atomic.Int64

	mu  sync.Mutex
	err error
}

// A SpillError reports that records were lost on their way to the temporary
// file. The Sorter is then of no more use.
type SpillError struct{ Err error }

func (e *SpillError) Error() string {
	return fmt.Sprintf("cannot spill sorted records: %v; free some space, raise -memory, or point TMPDIR at a larger disk", e.Err)
}

func (e *SpillError) Unwrap() error { return e.Err }

func (f *spillFile) append(b *Block) error {
	if f.file == nil {
		file, err := os.CreateTemp(f.dir, "riffle-spill-")
		if err != nil {
			return err
		}
		f.file = file
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	n, err := f.file.Write(b.Data)
	f.size += int64(n)
	f.records.Add(int64(b.Records))
	return err
}

func (f *spillFile) used() bool { return f.file != nil || f.failure() != nil }

func (f *spillFile) fail(err error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.err = &SpillError{err}
	return f.err
}

func (f *spillFile) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *spillFile) close() error {
	file := f.file
	if f.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
