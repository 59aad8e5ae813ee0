package task

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/status"
)

// failedRecordStatus is how a program names the input record that it failed on.
const failedRecordStatus = "status:failed on input record "

// A reporter reads a process's standard error: reporter lines, and the log.
type reporter struct {
	attempt *Attempt
	prefix  []byte
	stop    func(error)

	tail         status.Tail
	failedRecord int64
}

func newReporter(a *Attempt, stop func(error)) *reporter {
	return &reporter{attempt: a, stop: stop, prefix: []byte(a.site.job.Conf.Get(jobconf.ReporterPrefix, "reporter:"))}
}

func (r *reporter) read(stderr *os.File) {
	reader := lines.NewReader(stderr, lines.Hadoop)
	defer reader.Release()
	for reader.Next() {
		r.attempt.Touch()
		if order, ok := bytes.CutPrefix(reader.Line(), r.prefix); !ok || !r.obey(string(order)) {
			r.keep(reader.Line())
		}
	}
	if reader.Err() != nil {
		_, _ = io.Copy(io.Discard, stderr) // A full pipe would stall the process.
	}
}

// obey reports whether order was a well-formed reporter line.
func (r *reporter) obey(order string) bool {
	if number, ok := strings.CutPrefix(order, failedRecordStatus); ok {
		r.failedRecord, _ = strconv.ParseInt(number, 10, 64)
	}
	text, ok := strings.CutPrefix(order, "counter:")
	if !ok {
		return strings.HasPrefix(order, "status:")
	}
	group, name, n, ok := parseCounter(text)
	if !ok {
		return false
	}
	r.attempt.Counters.Add(group, name, n)
	if err := CheckCounters(r.attempt.site.job, r.attempt.Counters.Len()); err != nil {
		r.stop(err)
	}
	return true
}

// parseCounter reads GROUP,NAME,N. Like PipeMapRed, it trims only the ends.
func parseCounter(text string) (group, name string, n int64, ok bool) {
	group, rest, _ := strings.Cut(strings.TrimSpace(text), ",")
	name, number, _ := strings.Cut(rest, ",")
	n, err := strconv.ParseInt(strings.TrimRight(number, ","), 10, 64)
	return group, name, n, err == nil
}

// CheckCounters fails if a job has more counters than Hadoop would allow it.
func CheckCounters(job *jobconf.Job, count int) error {
	if limit := job.Conf.Int(jobconf.MaxCounters, 120); count > limit {
		return fmt.Errorf("more than %d counters; keep data out of their names, or raise -D %s", limit, jobconf.MaxCounters)
	}
	return nil
}

func (r *reporter) keep(line []byte) {
	r.attempt.site.log(r.attempt.name, line)
	r.tail.Add(string(line))
}
