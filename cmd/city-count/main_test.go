package main

import (
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/streaming/streamingtest"
)

func TestCounts(t *testing.T) {
	result, err := streamingtest.Run(job, "1\tningde\n2\tbeijing\n3\t\\N\n4\t\n5\n\n6\tbeijing\r\n7\tnew\\tyork\n")
	if want := "beijing\t2\nnew\\tyork\t1\nningde\t1\n"; err != nil || result.Output != want {
		t.Errorf("got %q, %v; want %q", result.Output, err, want)
	}
	if skipped := result.Counters["city-count/Rows without a city"]; skipped != 3 {
		t.Errorf("skipped %d rows, want 3", skipped)
	}
}

func TestSurplusFieldIsAnError(t *testing.T) {
	if _, err := streamingtest.Run(job, "1\tningde\n2\tningde\tchina\n"); err == nil || !strings.Contains(err.Error(), "record 2") {
		t.Errorf("got %v", err)
	}
}

func TestUTF16(t *testing.T) {
	result, err := streamingtest.Run(job, "\xff\xfe1\x00\t\x00b\x00\r\x00\n\x00")
	if err != nil || result.Output != "b\t1\n" {
		t.Errorf("got %q, %v", result.Output, err)
	}
}
