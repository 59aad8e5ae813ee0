package cli

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestSizesAreBinary(t *testing.T) {
	for text, want := range map[string]int64{"256M": 256 << 20, "1.5g": 3 << 29, "64KB": 64 << 10, "2GiB": 2 << 30, "256": 0, "0M": 0, "1..2M": 0, "99999999T": 0} {
		var s size
		if err := s.Set(text); s.bytes != want || (err == nil) != (want > 0) {
			t.Errorf("%s: got %d, %v; want %d", text, s.bytes, err, want)
		}
	}
}

// Whatever is accepted, the flags that were set can be typed again.
func FuzzParseJobs(f *testing.F) {
	f.Add("-quiet -D a=b -input in -memory=1G -then --parallel 2 -output out")
	f.Add("-overwrite=false -mapper cat")
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "conf") {
			return // It would read a file.
		}
		var first, second jobFlags
		own := first.define()
		if _, err := parseJobs(own, strings.Split(line, " ")); err != nil {
			return
		}
		words := slices.Concat(changedFlags(own), []string{"-input", "in"})
		if _, err := parseJobs(second.define(), words); err != nil || !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v, typed as %q, gave %+v, %v", first, words, second, err)
		}
	})
}
