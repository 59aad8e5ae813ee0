package hbaseio

import (
	"testing"

	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

func TestLessMemoryMeansFewerLanes(t *testing.T) {
	regions := make([]hbase.Region, 20)
	for memory, want := range map[string]int{"": 8, "4294967296": 8, "16777216": 2, "1": 1} {
		t.Setenv(sidecar.MemoryVariable, memory)
		in := newIntake(new(URL), regions)
		if len(in.lanes) != want {
			t.Errorf("%s=%s gives %d lanes, want %d", sidecar.MemoryVariable, memory, len(in.lanes), want)
		}
		in.close()
	}
}
