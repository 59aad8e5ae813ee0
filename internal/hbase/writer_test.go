package hbase

import "testing"

func TestBatchesOverlapOnlyAmongFewWriters(t *testing.T) {
	for _, c := range []struct{ cores, writers, want int }{{2, 1, 3}, {2, 2, 2}, {2, 4, 1}, {1, 8, 1}, {16, 8, 3}} {
		if got := inFlightLimit(c.cores, c.writers); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
