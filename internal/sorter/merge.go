package sorter

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/bits"
	"os"
	"slices"
)

const (
	minRunBuffer = 32 << 10
	maxRunBuffer = 256 << 10
)

// mergeMemory is what one reader may use. Half is left to the collector.
func (s *Sorter) mergeMemory() int64 {
	return s.options.Memory / 2 / int64(min(s.options.Parallel, s.options.Partitions))
}

// reduceRuns merges runs until the rest can be read side by side.
func (s *Sorter) reduceRuns(ctx context.Context) error {
	fanIn := max(4, int(s.mergeMemory()/minRunBuffer))
	for at := 0; len(s.runs) > fanIn; at++ {
		if at+1 >= len(s.runs) {
			at = 0
		}
		end := at + min(fanIn, len(s.runs)-fanIn+1, len(s.runs)-at)
		merged := &run{partitions: []int64{s.file.size}}
		for p := range s.options.Partitions {
			if err := s.merge(ctx, s.runs[at:end], p, framed, s.file.append); err != nil {
				return s.file.fail(err)
			}
			merged.partitions = append(merged.partitions, s.file.size)
		}
		s.runs = slices.Replace(s.runs, at, end, merged)
	}
	return nil
}

// A cursor is at one record of a run.
type cursor struct {
	file        *os.File
	offset, end int64 // what is left to read
	bufferSize  int

	buf                   []byte
	at, key, value, after int
}

// exhausted is the word of a cursor at its end, above that of every key.
const exhausted = math.MaxUint64

// advance moves to the next record and returns its key's first word.
func (c *cursor) advance(depth int) (uint64, error) {
	c.at = c.after
	for {
		need := longHeader
		if left := len(c.buf) - c.at; left >= longHeader || left > 0 && c.offset == c.end {
			if c.key, c.value, c.after = locate(c.buf, c.at); c.after <= len(c.buf) {
				return wordAt(c.buf, c.key+depth, c.value), nil
			}
			need = c.after - c.at
		}
		if c.offset == c.end {
			return exhausted, nil
		}
		if err := c.refill(need); err != nil {
			return 0, err
		}
	}
}

func (c *cursor) refill(need int) error {
	kept := c.buf[c.at:]
	size := int(min(int64(max(need, c.bufferSize)), int64(len(kept))+c.end-c.offset))
	if cap(c.buf) > 4*max(size, c.bufferSize) {
		c.buf = nil // made for one long record
	}
	c.buf, c.at = sized(c.buf, size), 0
	n, err := c.file.ReadAt(c.buf[copy(c.buf, kept):], c.offset)
	c.offset += int64(n)
	if err != nil {
		return fmt.Errorf("cannot read spilled records back: %w", err)
	}
	return nil
}

// A contender is a cursor in the tournament.
type contender struct {
	word   uint64
	cursor int
}

// A tournament is a tree of losers: the winner is at 0.
type tournament struct {
	cursors []cursor
	nodes   []contender
	depth   int
}

// precedes orders two contenders with the same word. The earlier run wins a tie.
func (t *tournament) precedes(a, b contender) bool {
	if byte(a.word) == continues {
		x, y := &t.cursors[a.cursor], &t.cursors[b.cursor]
		if order := bytes.Compare(x.buf[x.key:x.value], y.buf[y.key:y.value]); order != 0 {
			return order < 0
		}
	}
	return a.cursor < b.cursor
}

// start plays the matches below a node and returns their winner.
func (t *tournament) start(node int) (contender, error) {
	if i := node - len(t.cursors); i >= 0 {
		word, err := t.cursors[i].advance(t.depth)
		return contender{word, i}, err
	}
	a, err := t.start(2 * node)
	if err != nil {
		return a, err
	}
	b, err := t.start(2*node + 1)
	if b.word < a.word || b.word == a.word && err == nil && t.precedes(b, a) {
		a, b = b, a
	}
	t.nodes[node] = b
	return a, err
}

// replay returns the winner once the last one has advanced to c.
func (t *tournament) replay(c contender) contender {
	for node := (c.cursor + len(t.cursors)) / 2; node > 0; node /= 2 {
		other := t.nodes[node]
		_, loses := bits.Sub64(other.word, c.word, 0)
		if other.word == c.word && t.precedes(other, c) {
			loses = 1
		}
		// A swap by masks: who wins is a coin toss to the branch predictor.
		word, cursor := (other.word^c.word)&-loses, (other.cursor^c.cursor)&-int(loses)
		t.nodes[node] = contender{other.word ^ word, other.cursor ^ cursor}
		c = contender{c.word ^ word, c.cursor ^ cursor}
	}
	return c
}

func (s *Sorter) newTournament(runs []*run, partition int) *tournament {
	t := &tournament{depth: s.prefix}
	bufferSize := int(min(max(s.mergeMemory()/int64(max(len(runs), 1)), minRunBuffer), maxRunBuffer))
	for _, r := range runs {
		if start, end := r.partitions[partition], r.partitions[partition+1]; start < end {
			t.cursors = append(t.cursors, cursor{file: s.file.file, offset: start, end: end, bufferSize: bufferSize})
		}
	}
	t.nodes = make([]contender, len(t.cursors))
	return t
}

// merge passes one partition of runs to emit, in order.
func (s *Sorter) merge(ctx context.Context, runs []*run, partition int, layout Layout, emit func(*Block) error) error {
	t := s.newTournament(runs, partition)
	if len(t.cursors) == 0 {
		return nil
	}
	winner, err := t.start(1)
	block := blocks.Get().(*Block)
	defer blocks.Put(block)
	block.reset(layout, s.prefix, maxRunBuffer)
	var lastKey []byte
	for lastWord := uint64(exhausted); err == nil && winner.word != exhausted; {
		c := &t.cursors[winner.cursor]
		if size := c.after - c.at; len(block.Data)+size > maxRunBuffer {
			if err := emitBlock(ctx, block, emit); err != nil {
				return err
			}
			block.reset(layout, s.prefix, max(size, maxRunBuffer))
		}
		e := [1]entry{{at: c.at}}
		long := byte(winner.word) == continues
		if key := c.buf[c.key:c.value]; winner.word == lastWord && (!long || bytes.Equal(key, lastKey)) {
			e[0].word = repeated
		} else if lastWord = winner.word; long {
			lastKey = append(lastKey[:0], key...)
		}
		block.fill(c.buf, e[:])
		if winner.word, err = c.advance(t.depth); err == nil {
			winner = t.replay(winner)
		}
	}
	if err != nil {
		return err
	}
	return emitBlock(ctx, block, emit)
}

func emitBlock(ctx context.Context, block *Block, emit func(*Block) error) error {
	if err := context.Cause(ctx); err != nil || block.Records == 0 {
		return err
	}
	return emit(block)
}
