package sidecar

import (
	"io"
	"testing"

	"github.com/riffle-mr/riffle/internal/status"
)

func TestAGaugeGivesAReadItsTotal(t *testing.T) {
	meter := new(status.Meter)
	g := &gaugedWriter{w: &pulseWriter{w: io.Discard, pulse: new(pulse), meter: meter}, meter: meter}
	gauge := Gauge(func(earlier int64, _ []byte) float64 { return float64(earlier) / 4 })
	g.ask = func([]byte) { g.gauge.Store(&gauge) }
	// The table turns out to have more than its four rows.
	for i, total := range []int64{0, 200, 202, 303} {
		_, _ = g.Write(append(make([]byte, 98), "\n\n"...))
		if got := meter.Peek(); got.Total != total || got.Done != int64(100*(i+1)) {
			t.Errorf("block %d: got %+v, want a total of %d", i, got, total)
		}
	}
}
