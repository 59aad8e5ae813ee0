package storage

import (
	"os"
	"sync/atomic"
)

const (
	// keptSize is how much of a passing file stays in the page cache anyway.
	keptSize = 128 << 20
	// evictionStep is how much is read or written between two evictions.
	evictionStep = 16 << 20
	// maxEvictionLag is how far a disk may fall behind before it counts as slow.
	maxEvictionLag = 256 << 20
)

// A PassingFile is a local file that one goroutine writes, or reads for the last
// time, from start to end. The bulk of a large one leaves the page cache as soon
// as the disk has it, so that the same pages serve again: finding fresh ones for
// gigabytes costs more than a fast disk does. A slow disk is never waited for,
// and once it has fallen behind the rest of the file stays cached.
type PassingFile struct {
	*os.File
	position, evicted int64
	evicting          atomic.Bool
}

// Write appends to the file.
func (f *PassingFile) Write(p []byte) (int, error) {
	f.advance(f.position + int64(len(p)))
	return f.File.Write(p)
}

// ReadAt does not count a read that jumps ahead, such as that of a trailer.
func (f *PassingFile) ReadAt(p []byte, offset int64) (int, error) {
	if offset <= f.position {
		f.advance(offset + int64(len(p)))
	}
	return f.File.ReadAt(p, offset)
}

// advance evicts what has passed so far, in the background, and moves on to next.
func (f *PassingFile) advance(next int64) {
	start, end := max(f.evicted, keptSize), f.position&^(evictionStep-1)
	if f.position = next; end <= start || end-start > maxEvictionLag || f.evicting.Swap(true) {
		return
	}
	f.evicted = end
	go func() {
		defer f.evicting.Store(false)
		evict(f.File, start, end-start)
	}()
}
