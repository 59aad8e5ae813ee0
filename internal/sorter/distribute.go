package sorter

import (
	"bytes"
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	oversampling = 8
	maxSplitters = 4095
	// maxSplitterLength bounds the memory of the splitters. Keys that share more
	// than this fall into one large bucket, which is slower but still right.
	maxSplitterLength = 32 << 10
)

// distribute regroups chunks by bucket. It takes them over, even if it fails.
func (s *Sorter) distribute(ctx context.Context, chunks []chunk) (*table, error) {
	t := &table{sorter: s, splitters: s.chooseSplitters(chunks)}
	classes := newClassifier(t.splitters, 0, 0)
	buckets := 2*len(t.splitters) + 1
	t.partitions = make([]int, s.options.Partitions+1)
	for p := 1; p < s.options.Partitions; p++ {
		t.partitions[p] = classes.bucket(s.firstKey(p), 0, s.prefix)
	}
	t.partitions[s.options.Partitions] = buckets

	batches := batchUp(chunks, s.arena.chunkSize-slack)
	t.shelves = make([]shelf, len(batches))
	var next atomic.Int64
	var group errgroup.Group
	for range min(s.options.Parallel, len(batches)) {
		group.Go(func() (err error) {
			var places []placement
			for i := int(next.Add(1)) - 1; i < len(batches); i = int(next.Add(1)) - 1 {
				if err == nil {
					err = context.Cause(ctx)
				}
				if err == nil {
					t.shelves[i], places, err = s.shelve(batches[i], classes, buckets, places)
				}
				s.release(batches[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		t.release()
		return nil, err
	}
	t.starts = make([]int64, buckets+1)
	for _, shelf := range t.shelves {
		for bucket, start := range shelf.starts {
			t.starts[bucket] += int64(start)
		}
	}
	return t, nil
}

// chooseSplitters picks sampled keys that cut the records into even buckets,
// and the least key of each partition, so that no bucket spans two.
func (s *Sorter) chooseSplitters(chunks []chunk) [][]byte {
	var sample [][]byte
	var size int
	for _, c := range chunks {
		size += len(c.data)
	}
	count := min(size/s.bucketSize(), maxSplitters)
	thinning, seen := max(1, size/s.bucketSize()/maxSplitters), 0
	for _, c := range chunks {
		for _, at := range c.samples {
			if seen++; seen%thinning == 0 {
				key, value, _ := locate(c.data, int(at))
				sample = append(sample, c.data[key:min(value, key+maxSplitterLength)])
			}
		}
	}
	slices.SortFunc(sample, bytes.Compare)
	count = min(count, len(sample))

	var splitters [][]byte
	for i := 1; i <= count; i++ {
		key := sample[i*len(sample)/(count+1)]
		splitters = append(splitters, append(sized[byte](nil, len(key))[:0], key...))
	}
	for p := 1; p < s.options.Partitions; p++ {
		splitters = append(splitters, s.firstKey(p))
	}
	slices.SortFunc(splitters, bytes.Compare)
	return slices.CompactFunc(splitters, bytes.Equal)
}

func (s *Sorter) firstKey(partition int) []byte {
	return appendPartition(sized[byte](nil, s.prefix)[:0], partition, s.prefix)
}

// batchUp joins neighbouring small chunks, since each shelf needs a table of all buckets.
func batchUp(chunks []chunk, limit int) [][]chunk {
	var batches [][]chunk
	for len(chunks) > 0 {
		n, size := 1, len(chunks[0].data)
		for ; n < len(chunks) && size+len(chunks[n].data) <= limit; n++ {
			size += len(chunks[n].data)
		}
		batches, chunks = append(batches, chunks[:n]), chunks[n:]
	}
	return batches
}

// shelve copies a batch into a new chunk, grouped by bucket: a counting sort.
func (s *Sorter) shelve(batch []chunk, classes *classifier, buckets int, places []placement) (shelf, []placement, error) {
	size, records := 0, 0
	for _, c := range batch {
		size += len(c.data)
		records += c.records
	}
	// Sizes are counted two places up, so that the scatter leaves each bucket's start in its place.
	starts := make([]uint32, buckets+2)
	places = sized(places, records)
	rest := places
	for _, c := range batch {
		classes.place(c.data, rest[:c.records], starts[2:])
		rest = rest[c.records:]
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	data, err := s.arena.get(size)
	if err != nil {
		return shelf{}, places, err
	}
	data, rest = data[:size], places
	for _, c := range batch {
		scatter(data, c.data, rest[:c.records], starts[1:])
		rest = rest[c.records:]
	}
	return shelf{data: data, starts: starts[:buckets+1]}, places, nil
}

func scatter(dst, src []byte, places []placement, next []uint32) {
	from := 0
	for _, p := range places {
		to, size := int(next[p.bucket]), int(p.size)
		next[p.bucket] += uint32(size)
		if last := uint(size - 8); last <= 24 {
			// Four overlapping words copy 8 to 32 bytes exactly, with no branch on the size.
			d, s := (*[slack + 8]byte)(dst[to:to+slack+8]), (*[slack + 8]byte)(src[from:from+slack+8])
			a, b, c := last/3&31, 2*last/3&31, last&31
			*(*[8]byte)(d[:]), *(*[8]byte)(d[a:]) = [8]byte(s[:]), [8]byte(s[a:])
			*(*[8]byte)(d[b:]), *(*[8]byte)(d[c:]) = [8]byte(s[b:]), [8]byte(s[c:])
		} else {
			copy(dst[to:to+size], src[from:from+size])
		}
		from += size
	}
}
