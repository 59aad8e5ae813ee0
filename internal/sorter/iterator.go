package sorter

import (
	"context"
	"errors"
	"iter"
)

// Add adds a record to a Sorter that has one partition and no other writers.
func (s *Sorter) Add(key, value []byte) error {
	if s.single == nil {
		s.single = s.NewWriter(context.Background(), 0)
	}
	return s.single.AddPair(0, key, value)
}

// Sort ends the adding and returns the records in order.
func (s *Sorter) Sort() (*Iterator, error) {
	if s.single != nil {
		if err := s.single.Commit(); err != nil {
			return nil, err
		}
	}
	if err := s.Finish(context.Background()); err != nil {
		return nil, err
	}
	s.iterator = s.Iterate(context.Background(), 0, nil)
	return s.iterator, nil
}

// An Iterator steps through one partition.
type Iterator struct {
	nextBlock  func() ([]byte, bool)
	stop       func()
	prefix     int
	block      []byte
	at         int
	key, value []byte
	err        error
}

var errStopped = errors.New("sorter: iterator closed")

// Iterate is [Sorter.Read] a record at a time. It shows each block to observe,
// if that is not nil. Close the Iterator before the Sorter.
func (s *Sorter) Iterate(ctx context.Context, partition int, observe func(*Block)) *Iterator {
	it := &Iterator{prefix: s.prefix}
	it.nextBlock, it.stop = iter.Pull(func(yield func([]byte) bool) {
		err := s.Read(ctx, partition, framed, func(b *Block) error {
			if observe != nil {
				observe(b)
			}
			if !yield(b.Data) {
				return errStopped
			}
			return nil
		})
		if !errors.Is(err, errStopped) {
			it.err = err
		}
	})
	return it
}

// Next advances to the next record. It returns false at the end or on an error.
func (it *Iterator) Next() bool {
	for it.at == len(it.block) {
		var more bool
		it.at = 0
		if it.block, more = it.nextBlock(); !more {
			return false
		}
	}
	key, value, end := locate(it.block, it.at)
	it.key, it.value, it.at = it.block[key+it.prefix:value:value], it.block[value:end:end], end
	return true
}

// Key returns the current key. It is borrowed: Next overwrites it.
func (it *Iterator) Key() []byte { return it.key }

// Value returns the current value. It is borrowed: Next overwrites it.
func (it *Iterator) Value() []byte { return it.value }

// Err returns the error that ended the iteration, if any.
func (it *Iterator) Err() error { return it.err }

// Close ends the iteration.
func (it *Iterator) Close() { it.stop() }
