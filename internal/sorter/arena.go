package sorter

import (
	"fmt"
	"os"
	"sync"

	"github.com/riffle-mr/riffle/internal/pages"
)

// An arena hands out chunks of memory from outside Go's heap, where the
// collector would let the process grow to twice the budget.
type arena struct {
	chunkSize int

	mu   sync.Mutex
	free [][]byte
	used int64
}

// get returns an empty chunk with room for size bytes and slack.
func (a *arena) get(size int) ([]byte, error) {
	page := os.Getpagesize()
	size = (size + slack + page - 1) / page * page
	if size > a.chunkSize/8*7 {
		size = max(size, a.chunkSize)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if last := len(a.free) - 1; last >= 0 {
		spare := a.free[last]
		if size == a.chunkSize {
			a.free = a.free[:last]
			a.used += int64(size)
			return spare, nil
		}
		// Spare chunks are outside the budget only while they stand in for new ones.
		for freed := 0; freed < size && len(a.free) > keptSpares; freed += a.chunkSize {
			pages.Unmap(a.free[len(a.free)-1])
			a.free = a.free[:len(a.free)-1]
		}
	}
	chunk, err := pages.Map(size)
	if err != nil {
		return nil, fmt.Errorf("cannot get memory for sorting (lower -memory): %w", err)
	}
	a.used += int64(size)
	return chunk[:0], nil
}

const keptSpares = 2

func (a *arena) put(chunk []byte) {
	if chunk == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.used -= int64(cap(chunk))
	if cap(chunk) == a.chunkSize {
		a.free = append(a.free, chunk[:0])
		return
	}
	pages.Unmap(chunk)
}

func (a *arena) inUse() int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used
}

// trim returns the spare chunks to the system.
func (a *arena) trim() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, chunk := range a.free {
		pages.Unmap(chunk)
	}
	a.free = nil
}
