package submit

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/riffle-mr/riffle/internal/retry"
	"github.com/riffle-mr/riffle/internal/status"
)

// aggregationTime is how long after a job's end its logs may take to reach HDFS.
const aggregationTime = 45 * time.Second

var errNoLog = errors.New("`yarn logs` does not have it; is yarn.log-aggregation-enable on?")

// readTaskLogs fills in how a task's last attempt failed. The application
// master's log names the attempt's container, whose logs tell the rest.
func (s *submission) readTaskLogs(ctx context.Context, job, task string, failure *status.TaskError) error {
	application := "application" + strings.TrimPrefix(job, "job")
	var master masterLog
	err := s.yarnLogs(ctx, application, []string{"-am", "-1", "-log_files", "syslog"}, func() logReader {
		master = masterLog{attempts: "attempt_" + task + "_"}
		return &master
	})
	if err != nil {
		return err
	}
	failure.Attempts, failure.Cause = master.failures, causeOf(master.diagnostic())

	var container containerLog
	err = s.yarnLogs(ctx, application, []string{"-containerId", master.container(), "-log_files", "stderr", "syslog"}, func() logReader {
		container = containerLog{}
		return &container
	})
	if container.cause != nil {
		failure.Cause = container.cause
	}
	failure.Stderr, failure.Input = container.stderr.String(), s.unmirror(container.input)
	if container.input != "" && container.reducerFailed {
		failure.Command = s.original.Combiner
	} else if container.input != "" {
		s.findLines(ctx, &container, failure)
	}
	return err
}

type logReader interface {
	read(line string)
	complete() bool
}

// yarnLogs reads a log until it is there in full. For a moment after the job's
// end it is neither on its node nor on HDFS.
func (s *submission) yarnLogs(ctx context.Context, application string, selection []string, start func() logReader) error {
	var patience time.Duration
	if strings.EqualFold(s.site.get("yarn.log-aggregation-enable"), "true") {
		patience = aggregationTime
	}
	argv := slices.Concat([]string{s.site.command("yarn"), "logs", "-applicationId", application}, selection)
	return retry.Do(ctx, patience, func() error {
		ctx, cancel := context.WithTimeout(ctx, cleanUpTime)
		defer cancel()
		log := start()
		if _ = s.site.run(ctx, argv, log.read); !log.complete() {
			return errNoLog
		}
		return nil
	})
}

// A masterLog gathers what the application master says of one task.
type masterLog struct {
	attempts string // the start of their ids
	failures int
	last     string // the last attempt that failed
	ended    bool

	containers, diagnostics map[string]string // by attempt
}

var (
	assignment    = lazyRegexp(`Assigned container (container_\w+) to (attempt_\w+)`)
	diagnosis     = lazyRegexp(`Diagnostics report from (attempt_\w+): (.+)`)
	attemptFailed = lazyRegexp(`(attempt_\w+) (?:TaskAttempt [Tt]ransitioned|transitioned) from (?:state )?(\w+) to FAIL`)
)

func (m *masterLog) read(line string) {
	m.ended = m.ended || strings.Contains(line, "Job failed as tasks failed")
	if !strings.Contains(line, m.attempts) {
		return
	}
	if m.containers == nil {
		m.containers, m.diagnostics = map[string]string{}, map[string]string{}
	}
	if match := assignment().FindStringSubmatch(line); match != nil {
		m.containers[match[2]] = match[1]
	}
	if match := diagnosis().FindStringSubmatch(line); match != nil && m.diagnostics[match[1]] == "" {
		m.diagnostics[match[1]] = match[2]
	}
	if match := attemptFailed().FindStringSubmatch(line); match != nil && !strings.HasPrefix(match[2], "FAIL") {
		m.failures++
		m.last = match[1]
	}
}

// container and diagnostic are those of the last attempt that failed.
func (m *masterLog) container() string  { return m.containers[m.last] }
func (m *masterLog) diagnostic() string { return m.diagnostics[m.last] }
func (m *masterLog) complete() bool     { return m.ended && m.container() != "" }

// A containerLog gathers a task's standard error, and facts from Hadoop's log of it.
type containerLog struct {
	stderr status.Tail
	cause  error

	input         string // a map's file, and its range there
	start, length int64
	record        int64 // that an SDK job failed on, or 0
	reducerFailed bool  // in a map, that is the combiner

	file           string // whose lines are passing
	inside, closed bool
}

var (
	split = lazyRegexp(`Processing split: (.*):(\d+)\+(\d+)$`)
	// Hadoop keeps no status line, so the record is taken from streaming.RecordError's text.
	failedRecord = lazyRegexp(`^[^:]+: input record (\d+), "`)
	// The task's JVM shares its standard error.
	jvmNoise = lazyRegexp(`^(log4j:WARN |SLF4J: |WARNING: (An illegal|Illegal|Please consider|Use --illegal|All illegal)|Picked up \w+_OPTIONS)`)
)

func (c *containerLog) read(line string) {
	switch {
	case !c.inside:
		if file, ok := strings.CutPrefix(line, "LogType:"); ok {
			c.file = file
		}
		c.inside = line == "LogContents:"
	case strings.HasPrefix(line, "End of LogType:"+c.file):
		c.inside, c.closed = false, c.closed || c.file == "stderr"
	case c.file == "stderr":
		if line != "" && !jvmNoise().MatchString(line) {
			c.stderr.Add(line)
		}
		if match := failedRecord().FindStringSubmatch(line); match != nil {
			c.record, _ = strconv.ParseInt(match[1], 10, 64)
		}
	case split().MatchString(line):
		match := split().FindStringSubmatch(line)
		c.input = match[1]
		c.start, _ = strconv.ParseInt(match[2], 10, 64)
		c.length, _ = strconv.ParseInt(match[3], 10, 64)
	case strings.Contains(line, "at org.apache.hadoop.streaming.PipeReducer."):
		c.reducerFailed = true
	// The program's status says more than the broken pipe that Hadoop may have
	// met first, and so does the reason why it did not start.
	case subprocessCode().MatchString(line) || strings.Contains(line, "Cannot run program"):
		c.cause = causeOf(line)
	}
}

func (c *containerLog) complete() bool { return c.closed }
