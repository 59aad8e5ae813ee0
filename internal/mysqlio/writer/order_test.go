package writer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

func keyedLayout() *Layout {
	columns := schema.Columns{schema.NewColumn("v", "text"), schema.NewColumn("id", "bigint")}
	return &Layout{
		Fields: columns, stored: columns, Key: columns[1:],
		target: Target{Mode: Insert}, table: &schema.Table{Columns: columns}, facts: facts{transactional: true},
	}
}

// sentOrder returns the row numbers in the order sent, and how many rows had
// been read when the first batch left.
func sentOrder(t *testing.T, keys []int) (numbers []int64, readAhead int64) {
	var input strings.Builder
	for _, key := range keys {
		fmt.Fprintf(&input, "some filler\t%d\n", key)
	}
	rows := sidecar.NewRows("rows", strings.NewReader(input.String()))
	err := produce(keyedLayout(), rows, func(b *batch) (*batch, error) {
		if numbers == nil {
			readAhead = rows.Count()
		}
		for _, r := range b.rows {
			if want := fmt.Sprint("some filler\t", keys[r.number-1]); string(r.text) != want {
				t.Fatalf("row %d is %q, want %q", r.number, r.text, want)
			}
			numbers = append(numbers, r.number)
		}
		b.reset()
		return b, nil
	})
	if err != nil || len(numbers) != len(keys) {
		t.Fatalf("sent %d of %d rows: %v", len(numbers), len(keys), err)
	}
	return numbers, readAhead
}

func TestShuffledKeysAreSortedStably(t *testing.T) {
	random, keys := rand.New(rand.NewPCG(1, 1)), make([]int, 50_000)
	for i := range keys {
		keys[i] = random.IntN(20_000) - 10_000
	}
	numbers, _ := sentOrder(t, keys)
	want := slices.Sorted(slices.Values(numbers))
	slices.SortStableFunc(want, func(a, b int64) int { return keys[a-1] - keys[b-1] })
	if !slices.Equal(numbers, want) {
		t.Error("the rows are not in key order, and then input order")
	}
}

func TestShortRunsAreSorted(t *testing.T) {
	keys := make([]int, 50_000)
	for i := range keys {
		keys[i] = i * 797 % len(keys)
	}
	if numbers, _ := sentOrder(t, keys); !slices.IsSortedFunc(numbers, func(a, b int64) int { return keys[a-1] - keys[b-1] }) {
		t.Error("the rows are not in key order")
	}
}

func TestOrderedRunsStream(t *testing.T) {
	keys := make([]int, 50_000)
	for i := range keys {
		keys[i] = i % 5000
	}
	if numbers, readAhead := sentOrder(t, keys); !slices.IsSorted(numbers) || readAhead == int64(len(keys)) {
		t.Errorf("the first batch left after %d rows, or the order changed", readAhead)
	}
}
