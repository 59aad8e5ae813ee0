package sorter

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// A classifier assigns keys to buckets by sorted, distinct splitters. Bucket
// 2i+1 holds the keys equal to splitter i, and bucket 2i those between it and
// the splitter before. A frequent key is sampled as a splitter, so its records
// land in a bucket of their own and are never sorted.
//
// It is a trie over words, so that long shared prefixes are compared once.
type classifier struct {
	prefix       []byte // what all splitters of this node share next
	below, above int    // the buckets of keys that leave the prefix

	tree     []uint64 // the splitters' next words, as an implicit search tree
	words    []uint64 // the same in order
	buckets  []int32  // by twice the rank, plus 1 if equal; ^i stands for children[i]
	children []*classifier
}

// newClassifier builds the node for splitters, which agree in their first depth
// bytes and the first of which has the number first. Splitters need slack.
func newClassifier(splitters [][]byte, first, depth int) *classifier {
	c := &classifier{below: 2 * first, above: 2 * (first + len(splitters))}
	if len(splitters) > 0 {
		low, high := splitters[0][depth:], splitters[len(splitters)-1][depth:]
		c.prefix = low[:commonPrefix(low, high)]
		depth += len(c.prefix)
	}
	wordOf := func(i int) uint64 { return wordAt(splitters[i], depth, len(splitters[i])) }
	for i := 0; i < len(splitters); {
		word, end := wordOf(i), i+1
		for end < len(splitters) && wordOf(end) == word {
			end++
		}
		equal := int32(2*(first+i) + 1)
		if byte(word) == continues {
			equal = ^int32(len(c.children))
			c.children = append(c.children, newClassifier(splitters[i:end], first+i, depth+wordBytes))
		}
		c.words = append(c.words, word)
		c.buckets = append(c.buckets, int32(2*(first+i)), equal)
		i = end
	}
	c.buckets = append(c.buckets, int32(c.above))

	levels := bits.Len(uint(len(c.words)))
	for len(c.words) < 1<<levels {
		c.words = append(c.words, math.MaxUint64)
	}
	c.tree = make([]uint64, 1<<levels)
	for i := 1; i < len(c.tree); i++ {
		height := levels - bits.Len(uint(i))
		c.tree[i] = c.words[(2*i+1)<<height-len(c.tree)-1]
	}
	return c
}

// bucket returns the bucket of the key, or key remainder, buf[from:to].
func (c *classifier) bucket(buf []byte, from, to int) int {
	if len(c.prefix) > 0 {
		switch bytes.Compare(buf[from:min(to, from+len(c.prefix))], c.prefix) {
		case -1:
			return c.below
		case 1:
			return c.above
		}
		from += len(c.prefix)
	}
	word := wordAt(buf, from, to)
	node := uint64(1)
	for node < uint64(len(c.tree)) {
		node = descend(node, c.tree[node], word)
	}
	bucket := c.leaf(node, word)
	if bucket < 0 {
		return c.children[^bucket].bucket(buf, from+wordBytes, to)
	}
	return int(bucket)
}

// descend takes one step down the tree without a branch.
func descend(node, pivot, word uint64) uint64 {
	_, right := bits.Sub64(pivot, word, 0)
	node, _ = bits.Add64(node, node, right)
	return node
}

func (c *classifier) leaf(node, word uint64) int32 {
	rank := node - uint64(len(c.tree))
	_, equal := bits.Sub64(c.words[rank]^word, 1, 0)
	return c.buckets[2*rank+equal]
}

// A placement is where a record goes.
type placement struct{ bucket, size int32 }

// A window is a few records on their way through the classifier. Each step is a
// loop of its own, so that the processor overlaps the work on several records.
type window struct {
	words, nodes [windowSize]uint64
	starts       [windowSize]int
}

const (
	windowSize = 256
	lanes      = 4        // searches side by side, to hide the latency of their loads
	noWord     = repeated // stands for a key that leaves the prefix
)

// place fills places for the records of buf, and adds each record's size to its bucket's.
func (c *classifier) place(buf []byte, places []placement, sizes []uint32) {
	var w window
	at := 0
	// The processor fetches short records ahead by itself, and most of a long one is not needed.
	size := len(buf) / max(len(places), 1)
	fetching := cacheLine*3/4 <= size && size <= 4*cacheLine
	for some := range slices.Chunk(places, windowSize) {
		if fetching {
			fetch(buf[at:min(at+size*windowSize, len(buf))])
		}
		at = c.load(&w, buf, at, some)
		for i := 0; i < len(some); i += lanes {
			search(c.tree, (*[lanes]uint64)(w.words[i:]), (*[lanes]uint64)(w.nodes[i:]))
		}
		c.settle(&w, buf, some, sizes)
	}
}

func (c *classifier) load(w *window, buf []byte, at int, places []placement) int {
	// A short prefix, such as a partition's number, is compared as one word.
	var head [8]byte
	n := len(c.prefix)
	mask := ^uint64(0) << (64 - 8*copy(head[:], c.prefix))
	want := binary.BigEndian.Uint64(head[:])
	for i := range places {
		key, value, end := locate(buf, at)
		word := uint64(noWord)
		if key+n <= value && binary.BigEndian.Uint64(buf[key:key+8])&mask == want && (n <= 8 || string(buf[key:key+n]) == string(c.prefix)) {
			word = wordAt(buf, key+n, value)
		}
		w.words[uint8(i)], w.starts[uint8(i)], places[i].size = word, at, int32(end-at)
		at = end
	}
	return at
}

func search(tree []uint64, words, nodes *[lanes]uint64) {
	w0, w1, w2, w3 := words[0], words[1], words[2], words[3]
	var n0, n1, n2, n3 uint64 = 1, 1, 1, 1
	for n0 < uint64(len(tree)) {
		n0 = descend(n0, tree[n0], w0)
		n1 = descend(n1, tree[n1], w1)
		n2 = descend(n2, tree[n2], w2)
		n3 = descend(n3, tree[n3], w3)
	}
	nodes[0], nodes[1], nodes[2], nodes[3] = n0, n1, n2, n3
}

func (c *classifier) settle(w *window, buf []byte, places []placement, sizes []uint32) {
	for i := range places {
		places[i].bucket = c.leaf(w.nodes[uint8(i)], w.words[uint8(i)])
	}
	for i := range places {
		p := &places[i]
		if stray := w.words[uint8(i)] == noWord; stray || p.bucket < 0 {
			key, value, _ := locate(buf, w.starts[uint8(i)])
			if stray {
				p.bucket = int32(c.bucket(buf, key, value))
			} else {
				p.bucket = int32(c.children[^p.bucket].bucket(buf, key+len(c.prefix)+wordBytes, value))
			}
		}
		sizes[p.bucket] += uint32(p.size)
	}
}
