package builtin

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/keys"
	"github.com/riffle-mr/riffle/internal/record"
)

// An aggregator folds the values of one key after another.
type aggregator interface {
	reset()
	add(value []byte) error
	// appendResult appends what the reducer writes.
	appendResult(dst []byte) []byte
}

// A collector is an aggregator whose result is no valid input for it, so a
// combiner passes on the items that it has collected.
type collector interface {
	writeItems(key []byte, w record.Writer) error
}

type namedAggregator struct {
	name string
	aggregator
}

func newAggregators() []namedAggregator {
	return []namedAggregator{
		{"LongValueSum", &longFold{fold: func(a, b int64) int64 { return a + b }}},
		{"LongValueMax", &longFold{fold: func(a, b int64) int64 { return max(a, b) }}},
		{"LongValueMin", &longFold{fold: func(a, b int64) int64 { return min(a, b) }}},
		{"DoubleValueSum", &doubleSum{}},
		{"StringValueMax", &stringExtreme{sign: +1}},
		{"StringValueMin", &stringExtreme{sign: -1}},
		{"UniqValueCount", &distinctCount{}},
		{"ValueHistogram", &histogram{}},
	}
}

// aggregating returns ValueAggregatorReducer, or ValueAggregatorCombiner. A key
// is TYPE:NAME; the reducer writes NAME alone.
func aggregating(combine bool) *Stage {
	return &Stage{Run: func(r record.Reader, w record.Writer) error {
		a := aggregation{aggregators: newAggregators(), combine: combine, out: w}
		for r.Next() {
			if a.current == nil || !bytes.Equal(r.Key(), a.key) {
				if err := a.finish(); err != nil {
					return err
				}
				if err := a.start(r.Key()); err != nil {
					return err
				}
			}
			if err := a.current.add(r.Value()); err != nil {
				return fmt.Errorf("aggregate: key %.80q: %w", a.key, err)
			}
		}
		if err := r.Err(); err != nil {
			return err
		}
		return a.finish()
	}}
}

type aggregation struct {
	aggregators []namedAggregator
	combine     bool
	out         record.Writer

	current           aggregator
	key, name, result []byte
}

func (a *aggregation) start(key []byte) error {
	a.key = append(a.key[:0], key...)
	kind, name, typed := bytes.Cut(key, []byte(":"))
	for _, candidate := range a.aggregators {
		if typed && strings.EqualFold(string(kind), candidate.name) {
			a.current, a.name = candidate.aggregator, keys.AppendJavaString(a.name[:0], name)
			a.current.reset()
			return nil
		}
	}
	var names []string
	for _, candidate := range a.aggregators {
		names = append(names, candidate.name)
	}
	return fmt.Errorf("aggregate: the mapper wrote the key %.80q, but keys must be TYPE:NAME, where TYPE is one of %s",
		key, strings.Join(names, ", "))
}

func (a *aggregation) finish() error {
	if a.current == nil {
		return nil
	}
	key := a.name
	if a.combine {
		key = a.key
		if items, ok := a.current.(collector); ok {
			return items.writeItems(key, a.out)
		}
	}
	a.result = a.current.appendResult(a.result[:0])
	return a.out.Write(key, a.result)
}
