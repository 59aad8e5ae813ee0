package localrun_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun"
)

// model is MapReduce with cat for a mapper and a reducer.
func model(lines []string, reducers int) [][]byte {
	key := func(line string) string { k, _, _ := strings.Cut(line, "\t"); return k }
	parts := make([][]byte, reducers)
	for _, line := range slices.SortedStableFunc(slices.Values(lines), func(a, b string) int { return strings.Compare(key(a), key(b)) }) {
		k, v, _ := strings.Cut(line, "\t")
		hash := int32(1)
		for _, b := range []byte(k) {
			hash = 31*hash + int32(int8(b))
		}
		p := int(hash&0x7fffffff) % reducers
		parts[p] = fmt.Appendf(parts[p], "%s\t%s\n", k, v)
	}
	return parts
}

func randomLine(r *rand.Rand, longest int) string {
	line := make([]byte, r.IntN(longest))
	for i := range line {
		line[i] = "aab\t\x00\x01\xff "[r.IntN(8)]
	}
	return string(line)
}

func TestAgainstTheModel(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			var all []string
			files, longest := map[string]string{}, 1+r.IntN(1<<r.IntN(10))
			for f := range 1 + r.IntN(3) {
				var text strings.Builder
				for range r.IntN(1 << r.IntN(15)) {
					all = append(all, randomLine(r, longest))
					text.WriteString(all[len(all)-1] + []string{"\n", "\r\n"}[r.IntN(2)])
				}
				files[fmt.Sprint("in/", f)] = text.String()
			}
			enter(t, files)
			reducers := 1 + r.IntN(3)
			args := []string{"-D", fmt.Sprint("mapreduce.job.maps=", 1+r.IntN(6)), "-mapper", "cat", "-numReduceTasks", fmt.Sprint(reducers)}
			args = append(args, [][]string{{}, {"-reducer", "cat"}, {"-reducer", "cat", "-combiner", "cat"}}[r.IntN(3)]...)
			result := mustRun(t, localrun.Options{Memory: 64 << 10 << r.IntN(8), Parallel: 1 + r.IntN(3)}, args...)

			for p, want := range model(all, reducers) {
				if got := read(t, fmt.Sprintf("out/part-%05d", p)); !bytes.Equal([]byte(got), want) {
					t.Errorf("%q: part %d has %d bytes that differ from the %d wanted", args, p, len(got), len(want))
				}
			}
			for _, name := range []string{"Map input records", "Map output records", "Reduce input records", "Reduce output records"} {
				if got := result.Counter(status.FrameworkGroup, name); got != int64(len(all)) {
					t.Errorf("%s = %d, want %d", name, got, len(all))
				}
			}
		})
	}
}
