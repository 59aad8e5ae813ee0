package report

import (
	"strings"
	"testing"
	"time"

	"github.com/riffle-mr/riffle/internal/status"
)

func TestUsersTextStaysText(t *testing.T) {
	const text = `"><script>alert(1)</script>%s`
	page := string(New([]*status.Result{{
		Name: text, Output: text,
		Counters:   []status.Counter{{Group: text, Name: text}},
		Attempts:   []status.Attempt{{Task: text}},
		Partitions: []status.Partition{{}},
		HotKeys:    []status.HotKey{{Key: text}},
	}}, &status.TaskError{Command: text, Cause: status.ErrPaths, Input: text, Stderr: text, Replay: text}).page())
	for _, unwanted := range []string{"<script", "NaN", "%!"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page has %s:\n%s", unwanted, page)
		}
	}
	if !strings.Contains(page, "<code>&#34;&gt;&lt;script&gt;alert(1)&lt;/script&gt;%s</code>") {
		t.Errorf("the key is missing:\n%s", page)
	}
}

func TestLanesHoldNoOverlap(t *testing.T) {
	span := func(start, end int64) status.Attempt {
		return status.Attempt{Start: time.Unix(start, 0), End: time.Unix(end, 0)}
	}
	if got := lanes([]status.Attempt{span(2, 3), span(0, 2), span(1, 9), span(4, 5)}); len(got) != 2 || len(got[0]) != 3 {
		t.Errorf("got %v", got)
	}
}
