package sorter

import (
	"context"
	"sync"
)

// A shelf is a chunk whose records are grouped by bucket.
type shelf struct {
	data   []byte
	starts []uint32 // of each bucket, and the end
}

// A table is records in memory, ready to be read in order.
type table struct {
	sorter     *Sorter
	splitters  [][]byte
	shelves    []shelf // in the order that the records came
	starts     []int64 // where each bucket starts in the sorted whole, and the end
	partitions []int   // the first bucket of each partition, and the end
}

// A span is neighbouring buckets, on some of the shelves, that make one block.
type span struct {
	low, high int
	shelves   []shelf
	size      int
	oneKey    bool // nothing to sort
	continued bool // the span before ended with the same key
}

// A workspace is what it takes to make one block.
type workspace struct {
	records []byte
	entries []entry
	radix   radix
}

var blocks = sync.Pool{New: func() any { return new(Block) }}

func (t *table) size(low, high int) int64 { return t.starts[high] - t.starts[low] }

func (t *table) release() {
	if t != nil {
		for _, shelf := range t.shelves {
			t.sorter.arena.put(shelf.data)
		}
	}
}

// spans cuts the buckets from low to high into work of an even size.
func (t *table) spans(low, high int) []span {
	target := int64(t.sorter.bucketSize())
	frequent := func(bucket int) bool { return bucket%2 == 1 && t.size(bucket, bucket+1) > target/8 }
	var spans []span
	for end := low + 1; low < high; low, end = end, end+1 {
		if frequent(low) {
			spans = t.appendOneKey(spans, low)
			continue
		}
		for end < high && !frequent(end) && (t.size(low, end+1) <= target || t.size(end, end+1) < target/16 && end%2 == 1) {
			end++
		}
		if size := t.size(low, end); size > 0 {
			spans = append(spans, span{low: low, high: end, shelves: t.shelves, size: int(size)})
		}
	}
	return spans
}

// appendOneKey cuts a bucket of one key, which may be of any size, between shelves.
func (t *table) appendOneKey(spans []span, bucket int) []span {
	first, size, continued := 0, 0, false
	for i, shelf := range t.shelves {
		size += int(shelf.starts[bucket+1] - shelf.starts[bucket])
		if size >= t.sorter.bucketSize() || size > 0 && i == len(t.shelves)-1 {
			spans = append(spans, span{bucket, bucket + 1, t.shelves[first : i+1], size, true, continued})
			first, size, continued = i+1, 0, true
		}
	}
	return spans
}

// read has workers sort the buckets from low to high, a little ahead of emit.
func (t *table) read(ctx context.Context, low, high int, layout Layout, workers int, emit func(*Block) error) error {
	spans := t.spans(low, high)
	workers = min(workers, len(spans))
	var working sync.WaitGroup
	defer working.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	// Worker w makes the blocks w, w+workers and so on, so reading them in turn keeps the order.
	made := make([]chan *Block, workers)
	for w := range made {
		made[w] = make(chan *Block, 2)
		working.Go(func() {
			space := t.sorter.spaces.Get().(*workspace)
			defer t.sorter.spaces.Put(space)
			for i := w; i < len(spans); i += workers {
				select {
				case made[w] <- t.makeBlock(spans[i], layout, space):
				case <-ctx.Done():
					return
				}
			}
		})
	}
	for i := range spans {
		select {
		case block := <-made[i%workers]:
			if err := emit(block); err != nil {
				return err
			}
			blocks.Put(block)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (t *table) makeBlock(s span, layout Layout, space *workspace) *Block {
	records := sized(space.records, s.size)[:0]
	for _, shelf := range s.shelves {
		records = append(records, shelf.data[shelf.starts[s.low]:shelf.starts[s.high]]...)
	}
	space.records = records
	block := blocks.Get().(*Block)
	block.reset(layout, t.sorter.prefix, s.size)
	if s.oneKey {
		fillOneKey(block, records, s.continued)
		return block
	}
	depth := t.sharedPrefix(s)
	entries := space.entries[:0]
	for at := 0; at < len(records); {
		key, value, end := locate(records, at)
		entries = append(entries, entry{wordAt(records, key+depth, value), at})
		at = end
	}
	space.entries = entries
	space.radix.sort(records, entries, depth)
	block.fill(records, entries)
	return block
}

func fillOneKey(block *Block, records []byte, continued bool) {
	var entries [256]entry
	var word uint64
	if continued {
		word = repeated
	}
	for at := 0; at < len(records); {
		n := 0
		for ; n < len(entries) && at < len(records); n++ {
			entries[n], word = entry{word, at}, repeated
			_, _, at = locate(records, at)
		}
		block.fill(records, entries[:n])
	}
}

// sharedPrefix returns how many bytes all keys of a span must share, given
// the splitters around it.
func (t *table) sharedPrefix(s span) int {
	below, above := (s.low+1)/2-1, (s.high-1)/2
	if below < 0 || above >= len(t.splitters) {
		return 0
	}
	return commonPrefix(t.splitters[below], t.splitters[above])
}
