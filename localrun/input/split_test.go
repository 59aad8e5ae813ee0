package input

import (
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

func TestSplits(t *testing.T) {
	const mib = 1 << 20
	inDir(t)
	for name, size := range map[string]int64{
		"empty": 0, "a": 100, "b": 21, "c": 23, "a.gz": 100, "a.bz2": 100,
		"large": 60 * mib, "huge": 1200 * mib, "large.gz": 60 * mib, "large.bz2": 6 * mib,
	} {
		write(t, name, "")
		if err := os.Truncate(name, size); err != nil {
			t.Fatal(err)
		}
	}
	const combine = " -inputformat " + combineTextFormat
	for args, want := range map[string]string{
		"-input a":                             "a:0+50 a:50+50",
		"-input empty,b":                       "b:10+11 b:0+10 empty:0+0",
		"-input a.gz":                          "a.gz:0+100",
		"-input a.bz2":                         "a.bz2:0+50 a.bz2:50+50",
		"-D mapred.map.tasks=1 -input a":       "a:0+100",
		"-D mapred.max.split.size=5 -input a":  "a:0+50 a:50+50",
		"-D mapred.min.split.size=70 -input a": "a:0+70 a:70+30",
		"-D fs.local.block.size=20 -input b,c": "b:0+21 c:0+20 c:20+3",

		"-input large":                       "large:0+20M large:20M+20M large:40M+20M",
		"-input large.bz2":                   "large.bz2:0+2M large.bz2:2M+2M large.bz2:4M+2M",
		"-input large.gz":                    "large.gz:0+60M",
		"-D mapred.map.tasks=2 -input large": "large:0+30M large:30M+30M",

		"-D " + InOrder + "=true -input empty,b": "empty:0+0 b:0+10 b:10+11",

		"-input b,a,empty" + combine: "b:0+121",
		"-input large" + combine:     "large:0+20M large:20M+20M large:40M+20M",

		"-D " + jobconf.SplitMaxSize + "=40 -input a,b,c" + combine: "a:40+60 b:0+44 a:0+40",
	} {
		s, err := tryPlan(t, 3, args)
		if err != nil {
			t.Fatal(err)
		}
		short := func(n int64) string {
			if n >= mib && n%mib == 0 {
				return fmt.Sprint(n/mib, "M")
			}
			return fmt.Sprint(n)
		}
		var got []string
		for _, split := range s.Splits {
			got = append(got, path.Base(split.URI)+":"+short(split.Start)+"+"+short(split.Length))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
	for parallel, want := range map[int]int{1: 10, 3: 12, 7: 14, 64: 64} {
		s, err := tryPlan(t, parallel, "-input huge")
		if err != nil || len(s.Splits) != want || s.Splits[0].Length-s.Splits[want-1].Length > 1 {
			t.Errorf("%d maps at once: %v, %v; want %d equal splits", parallel, s.Splits, err, want)
		}
	}
}
