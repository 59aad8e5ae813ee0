//go:build services

package hbase

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/riffle-mr/riffle/internal/sidecar"
)

// The rows are out of order, so that both modes must hold them all.
func TestWritesStayWithinMemory(t *testing.T) {
	t.Parallel()
	const memory, count = 64 << 20, 100_000
	rows := slices.Collect(strings.Lines(numberedRows(count, 1000)))
	slices.Reverse(rows)
	for _, mode := range []string{"put", "bulk"} {
		table := newTable(t, "f")
		writer := script(t, `exec hbase-io write "$1"`, table.URL("columns=f:a&mode="+mode))
		writer.Stdin = strings.NewReader(strings.Join(rows, ""))
		// This is the share of -memory that riffle gives a side-car.
		writer.Env = append(writer.Env, fmt.Sprint(sidecar.MemoryVariable, "=", memory/4))
		if peak := writer.peakMemory(); peak > memory {
			t.Errorf("mode=%s took %d MiB", mode, peak>>20)
		}
		if stored, _ := table.Count(); stored != count {
			t.Errorf("mode=%s stored %d rows, want %d", mode, stored, count)
		}
	}
}

// peakMemory runs a script that must succeed, and follows its high-water mark to
// the end. The figure that wait returns would include the test's own memory.
func (s *shell) peakMemory() (peak int64) {
	s.t.Helper()
	if err := s.Start(); err != nil {
		s.t.Fatal(err)
	}
	for ; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Process.Pid))
		_, mark, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			break
		}
		_, _ = fmt.Sscan(mark, &peak)
	}
	if err := s.Wait(); err != nil || peak == 0 {
		s.t.Fatalf("%v, with a peak of %d KiB\n%s", err, peak, &s.stderr)
	}
	return peak << 10
}
