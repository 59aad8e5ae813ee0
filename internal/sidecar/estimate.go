package sidecar

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/riffle-mr/riffle/internal/status"
)

const (
	// slowRead is how long a read goes on before the server is troubled for an estimate.
	slowRead = 500 * time.Millisecond
	// rowStart is as much of the first row as an Estimator gets.
	rowStart = 1 << 10
)

// A gaugedWriter passes blocks of rows on, and gives the meter a total.
type gaugedWriter struct {
	w     io.Writer
	meter *status.Meter
	// ask is called with the first row, and sets gauge later or never.
	ask   func(first []byte)
	gauge atomic.Pointer[Gauge]

	rows, bytes int64
}

// gauged returns w, made to estimate the size of the read if the store can and someone may be watching.
func (s *server) gauged(ctx context.Context, table *URL, w io.Writer) io.Writer {
	estimator, ok := s.store.(Estimator)
	if !ok || !s.watched {
		return w
	}
	g := &gaugedWriter{w: w, meter: s.Meter}
	g.ask = func(first []byte) {
		time.AfterFunc(slowRead, func() {
			// Without an estimate the read is just as good.
			if gauge, err := estimator.Estimate(ctx, table, first); err == nil && gauge != nil {
				g.gauge.Store(&gauge)
			}
		})
	}
	return g
}

func (g *gaugedWriter) Write(block []byte) (int, error) {
	if g.bytes == 0 && len(block) > 0 {
		g.ask(bytes.Clone(block[:min(len(block), rowStart)]))
	}
	if gauge := g.gauge.Load(); gauge != nil && len(block) > 0 {
		// An estimate may fall short, and the read is not over until it ends.
		if share := min((*gauge)(g.rows, block), 0.99); share > 1e-6 {
			g.meter.Revise(status.Bytes, g.bytes, int64(float64(g.bytes)/share))
		}
	}
	g.rows, g.bytes = g.rows+int64(bytes.Count(block, newline)), g.bytes+int64(len(block))
	return g.w.Write(block)
}
