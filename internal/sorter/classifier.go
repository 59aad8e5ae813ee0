package sorter

import (
	"bytes"
	"math"
	"math/bits"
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

// lanes is how many searches run side by side, to hide the latency of their loads.
const lanes = 4

// place appends the placement of each record of buf, and adds each record's
// size to its bucket's.
func (c *classifier) place(buf []byte, places []placement, sizes []uint32) []placement {
	var (
		words        [lanes]uint64
		keys, values [lanes]int
		batch        [lanes]placement
	)
	for at := 0; at < len(buf); {
		n := 0
		for ; n < lanes && at < len(buf); n++ {
			key, value, end := locate(buf, at)
			keys[n], values[n], batch[n].size = key, value, int32(end-at)
			words[n] = noWord
			if c.hasPrefix(buf, key, value) {
				words[n] = wordAt(buf, key+len(c.prefix), value)
			}
			at = end
		}
		nodes := search(c.tree, &words)
		for i := range n {
			var bucket int32
			if words[i] == noWord {
				bucket = int32(c.bucket(buf, keys[i], values[i]))
			} else if bucket = c.leaf(nodes[i], words[i]); bucket < 0 {
				bucket = int32(c.children[^bucket].bucket(buf, keys[i]+len(c.prefix)+wordBytes, values[i]))
			}
			sizes[bucket] += uint32(batch[i].size)
			places = append(places, placement{bucket, batch[i].size})
		}
	}
	return places
}

// noWord stands for a key that leaves the prefix.
const noWord = repeated

func (c *classifier) hasPrefix(buf []byte, from, to int) bool {
	n := len(c.prefix)
	return n == 0 || n <= to-from && string(buf[from:from+n]) == string(c.prefix)
}

func search(tree []uint64, words *[lanes]uint64) [lanes]uint64 {
	w0, w1, w2, w3 := words[0], words[1], words[2], words[3]
	var n0, n1, n2, n3 uint64 = 1, 1, 1, 1
	for n0 < uint64(len(tree)) {
		n0 = descend(n0, tree[n0], w0)
		n1 = descend(n1, tree[n1], w1)
		n2 = descend(n2, tree[n2], w2)
		n3 = descend(n3, tree[n3], w3)
	}
	return [lanes]uint64{n0, n1, n2, n3}
}
