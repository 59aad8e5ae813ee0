// Package status holds what a job tells about itself, on either engine:
// counters, live progress, the final result and the failure of a task.
package status

import (
	"cmp"
	"slices"
	"sync"
)

// FrameworkGroup is the group of the counters that the engine itself keeps.
const FrameworkGroup = "Map-Reduce Framework"

// A Counter is one named total.
type Counter struct {
	Group string `json:"group"`
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

type counterID struct{ group, name string }

// Counters is a set of totals. The zero value is empty, and it is safe for
// concurrent use.
type Counters struct {
	mu     sync.Mutex
	totals map[counterID]int64
}

// Add adds n to a counter, creating it if need be.
func (c *Counters) Add(group, name string, n int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.totals == nil {
		c.totals = make(map[counterID]int64)
	}
	c.totals[counterID{group, name}] += n
}

// Merge adds every counter of the list.
func (c *Counters) Merge(list []Counter) {
	for _, counter := range list {
		c.Add(counter.Group, counter.Name, counter.Value)
	}
}

// Len returns the number of counters.
func (c *Counters) Len() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.totals)
}

// List returns the counters, ordered by group and name.
func (c *Counters) List() []Counter {
	c.mu.Lock()
	defer c.mu.Unlock()
	list := make([]Counter, 0, len(c.totals))
	for id, value := range c.totals {
		list = append(list, Counter{id.group, id.name, value})
	}
	slices.SortFunc(list, func(a, b Counter) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name))
	})
	return list
}
