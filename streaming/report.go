package streaming

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

const reportInterval = 5 * time.Second

type counter struct {
	group, name string
	unreported  int64
}

// Count adds n to one of the job's counters. It is cheap enough to call for
// every record: totals go to the engine every few seconds and at the end.
func (t *Task) Count(group, name string, n int64) {
	// Hadoop allows 120 counters and jobs use a few, so a search beats hashing.
	for i := range t.counters {
		if c := &t.counters[i]; c.name == name && c.group == group {
			c.unreported += n
			return
		}
	}
	t.counters = append(t.counters, counter{group, name, n})
}

// Status sets the line that the engine shows for this task, and tells it that
// the task is alive.
func (t *Task) Status(text string) { t.report("status:" + text) }

func (t *Task) reportIfDue() {
	if time.Since(t.reported) >= reportInterval {
		t.reportCounters()
	}
}

func (t *Task) reportCounters() {
	// A counter line has exactly two commas, and no way to escape a third.
	noCommas := func(s string) string { return strings.ReplaceAll(s, ",", ";") }
	for i := range t.counters {
		if c := &t.counters[i]; c.unreported != 0 {
			t.report(fmt.Sprintf("counter:%s,%s,%d", noCommas(c.group), noCommas(c.name), c.unreported))
			c.unreported = 0
		}
	}
	t.reported = time.Now()
}

func (t *Task) report(text string) {
	oneLine := strings.NewReplacer("\n", " ", "\r", " ").Replace(text)
	_, _ = fmt.Fprintf(t.process.Stderr, "%s%s\n", reporterPrefix(t.process.Getenv), oneLine)
}

func reporterPrefix(getenv func(string) string) string {
	return cmp.Or(getenv("stream_stderr_reporter_prefix"), "reporter:")
}
