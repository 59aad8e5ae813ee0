package streaming

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
)

// ParseInt reads a field as a decimal number, without allocating.
func ParseInt(field []byte) (int64, error) {
	if len(field) == 1 && field[0]-'0' < 10 {
		return int64(field[0] - '0'), nil
	}
	n, err := strconv.ParseInt(string(field), 10, 64)
	if errors.Is(err, strconv.ErrRange) {
		return 0, fmt.Errorf("%.40q overflows a 64-bit integer", string(field))
	} else if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number", string(field))
	}
	return n, nil
}

// Sum is a [ReduceFunc] that emits each key with the total of its values. It is
// a valid combiner too.
func Sum(t *Task, key []byte, values *Values) error {
	var total int64
	for value := range values.All() {
		n, err := ParseInt(value)
		if err != nil {
			return err
		}
		if overflows(total, n) {
			return errors.New("the total overflows a 64-bit integer")
		}
		total += n
	}
	t.EmitInt(key, total)
	return nil
}

func overflows(a, b int64) bool { return (a^(a+b))&(b^(a+b)) < 0 }

// Add is [Task.EmitInt] for numbers that the reducer will add up: it keeps a
// total for each key, and emits the totals when the task ends or when they fill
// about 50 MiB. A key that repeats then crosses the shuffle once.
//
// It reports whether it started a new total, so that a costly check of the key
// need not be repeated for every record.
func (t *Task) Add(key []byte, n int64) (isNew bool) {
	table := &t.sums
	if table.room == 0 {
		t.makeRoom()
	}
	if cap(key) < headSize {
		key = append(table.padded[:0], key...)
	}
	lo, hi := maskedHead(key, len(key))
	size := uint32(len(key)) + 1
	hash := mix(lo, hi)
	if len(key) > headSize {
		hash = mixTail(hash, key)
	}
	for i, mask := hash, uint64(len(table.slots)-1); ; i++ {
		s := &table.slots[i&mask]
		if s.lo == lo && s.hi == hi && s.size == size && (size <= headSize+1 || string(table.key(s)) == string(key)) {
			if overflows(s.total, n) {
				t.EmitInt(key, s.total)
				s.total = 0
			}
			s.total += n
			return false
		}
		if s.size == 0 {
			*s = sumSlot{lo: lo, hi: hi, total: n, size: size, start: uint32(len(table.keys))}
			table.keys = append(table.keys, key...)
			if table.room--; len(table.keys) > maxKeyBytes {
				t.emitSums()
			}
			return true
		}
	}
}

const (
	minSlots    = 1 << 10
	maxSlots    = 1 << 20
	maxKeyBytes = 16 << 20
	// slotsPerKey keeps the table sparse, because a second probe is a branch
	// that the processor mispredicts.
	slotsPerKey = 4
)

// A sumTable is a hash table with open addressing. A slot holds the head of its
// key, so that adding to a short key touches one cache line and calls nothing.
type sumTable struct {
	slots  []sumSlot
	keys   []byte
	padded [headSize]byte
	room   int // keys that may still be added
}

type sumSlot struct {
	lo, hi      uint64 // the key's head
	total       int64
	start, size uint32 // in keys; size is one more than the length, and 0 if free
}

func (table *sumTable) key(s *sumSlot) []byte { return table.keys[s.start : s.start+s.size-1] }

// makeRoom doubles a full table, or empties it if it may grow no more.
func (t *Task) makeRoom() {
	old := t.sums
	if len(old.slots) == maxSlots {
		t.emitSums()
		return
	}
	size := max(2*len(old.slots), minSlots)
	t.sums = sumTable{slots: make([]sumSlot, size), keys: make([]byte, 0, len(old.keys)), room: size / slotsPerKey}
	for i := range old.slots {
		if s := &old.slots[i]; s.size != 0 {
			t.Add(old.key(s), s.total)
		}
	}
}

func (t *Task) emitSums() {
	table := &t.sums
	for i := range table.slots {
		if s := &table.slots[i]; s.size != 0 {
			t.EmitInt(table.key(s), s.total)
			*s = sumSlot{}
		}
	}
	table.keys, table.room = table.keys[:0], len(table.slots)/slotsPerKey
}

// headMasks[n] keeps the first n bytes of two little-endian words.
var headMasks = func() (masks [headSize + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// maskedHead returns the first n bytes of b, or 16 if n is more, padded with
// zeros. It reads 16 bytes, so b must have that capacity.
func maskedHead(b []byte, n int) (lo, hi uint64) {
	head, mask := (*[headSize]byte)(b[:headSize]), &headMasks[min(uint(n), headSize)]
	return binary.LittleEndian.Uint64(head[:8]) & mask[0], binary.LittleEndian.Uint64(head[8:]) & mask[1]
}

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd6e8feb86659fd93)
	h := (hi ^ lo) * 0x9e3779b97f4a7c15
	return h >> 32
}

// mixTail adds what follows the head to a hash. Its last word overlaps.
func mixTail(hash uint64, key []byte) uint64 {
	for i := headSize; i < len(key); i += 8 {
		hash = mix(hash, binary.LittleEndian.Uint64(key[min(i, len(key)-8):]))
	}
	return hash
}
