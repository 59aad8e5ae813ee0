package streaming

import (
	"bytes"
	"errors"
	"hash/maphash"
)

const (
	rememberedKeys = 1 << 20
	sortAdvice     = `put "riffle sort" before the reducer`
)

var (
	errRegrouped = errors.New("this key came earlier too, so the input is not grouped by key; " + sortAdvice)
	errUnordered = errors.New("this key is out of byte order, and there are too many keys to tell whether it came earlier; " + sortAdvice)
)

// An orderCheck makes sure that a reducer fed by hand meets each key once.
// Plain sort does not promise that: many locales ignore the tab after the key.
type orderCheck struct {
	separator []byte
	// Two keys with one hash can only cause a refusal, about once in 30 million
	// unsorted inputs of the largest size, and never a wrong result.
	seen map[uint64]struct{}
	seed maphash.Seed
	// The greatest key in the order of riffle sort, and in that of LC_ALL=C sort,
	// which compares the separator too. A key above either must be new.
	greatestKey, greatestLine []byte
	line                      []byte
}

// admit returns an error unless it is sure that key has not come before.
func (c *orderCheck) admit(key []byte) error {
	c.line = append(append(c.line[:0], key...), c.separator...)
	aboveKeys, aboveLines := raise(&c.greatestKey, key), raise(&c.greatestLine, c.line)
	if len(c.seen) == rememberedKeys {
		if aboveKeys || aboveLines {
			return nil
		}
		return errUnordered
	}
	if c.seen == nil {
		c.seen, c.seed = make(map[uint64]struct{}), maphash.MakeSeed()
	}
	known := len(c.seen)
	c.seen[maphash.Bytes(c.seed, key)] = struct{}{}
	if len(c.seen) == known && !aboveKeys && !aboveLines {
		return errRegrouped
	}
	return nil
}

// raise replaces *greatest with a copy of b if b is greater.
func raise(greatest *[]byte, b []byte) bool {
	if bytes.Compare(b, *greatest) <= 0 {
		return false
	}
	*greatest = append((*greatest)[:0], b...)
	return true
}
