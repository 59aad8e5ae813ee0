package submit

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/status"
)

const succeeded = "SUCCEEDED"

// A clientLog follows what Hadoop's client prints, which is the same from
// Hadoop 2 on (mapreduce.Job.monitorAndPrintJob and streaming.StreamJob).
type clientLog struct {
	meter   *status.Meter
	reduces bool

	job      string // its id, known just before the job is submitted
	running  bool   // the cluster has accepted the job
	tracking string // its web page
	jobDir   string // where Hadoop stages the job's files
	maps     int
	state    string // at the end: SUCCEEDED, FAILED or KILLED
	reason   string // for the last two
	refusal  string // why the job was not submitted
	counters []status.Counter
	other    status.Tail // lines from outside the log: crashes, and in local mode the tasks' own

	// rest takes the lines that continue the last log entry.
	rest func(line string)

	phase string
	done  int64
	group string
}

// lazyRegexp compiles on first use, so that `riffle run` does not pay for it.
func lazyRegexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	logEntry   = lazyRegexp(`^(?:\d[\d/:T,. -]+)\[?(?:DEBUG|INFO|WARN|ERROR|FATAL)\b.*?: (.*)`)
	stackFrame = lazyRegexp(`^\s+(at |\.\.\. \d+ more)`)
)

var logRules = []struct {
	pattern func() *regexp.Regexp
	apply   func(l *clientLog, match []string)
}{
	{lazyRegexp(`^Disabling Erasure Coding for path: (.*/\.staging/job_\w+)$`), func(l *clientLog, m []string) { l.jobDir = m[1] }},
	{lazyRegexp(`^number of splits:(\d+)`), func(l *clientLog, m []string) { l.maps, _ = strconv.Atoi(m[1]) }},
	{lazyRegexp(`^Submitting tokens for job: (job_\w+)`), func(l *clientLog, m []string) { l.job = m[1] }},
	{lazyRegexp(`^The url to track the job: (\S+)`), func(l *clientLog, m []string) { l.tracking = m[1] }},
	{lazyRegexp(`^Running job: (job_\w+)`), (*clientLog).started},
	{lazyRegexp(`^ map (\d+)% reduce (\d+)%`), (*clientLog).progressed},
	{lazyRegexp(`^Task Id : attempt_\w+_([mr])_(\d+)_(\d+), Status : FAILED`), (*clientLog).attemptFailed},
	{lazyRegexp(`^Job job_\w+ completed successfully`), func(l *clientLog, _ []string) { l.state = succeeded }},
	{lazyRegexp(`^Job job_\w+ failed with state (\w+) due to: (.*)`), (*clientLog).failed},
	{lazyRegexp(`^Counters: \d+`), func(l *clientLog, _ []string) { l.rest = l.counter }},
	{lazyRegexp(`^Error [Ll]aunching job [^:]*: (.*)`), func(l *clientLog, m []string) { l.refusal = m[1] }},
	{lazyRegexp(`^Retrying connect to server: (\S+)\. Already tried 0 `), (*clientLog).waiting},
}

func (l *clientLog) read(line string) {
	entry := logEntry().FindStringSubmatch(line)
	switch {
	case entry != nil:
		l.rest = nil
		for _, rule := range logRules {
			if match := rule.pattern().FindStringSubmatch(entry[1]); match != nil {
				rule.apply(l, match)
			}
		}
	case strings.TrimSpace(line) == "" || line == "Streaming Command Failed!" || strings.HasPrefix(line, "packageJobJar: "):
	case l.rest != nil:
		l.rest(line)
	case !stackFrame().MatchString(line):
		l.other.Add(line)
	}
}

func (l *clientLog) started(match []string) {
	l.job, l.running = match[1], true
	l.meter.Note(strings.TrimSpace("submitted " + l.job + " " + l.tracking))
	l.advance("wait for the cluster", 0)
}

func (l *clientLog) waiting(match []string) {
	if phase := "wait for " + match[1]; !l.running && l.phase != phase {
		l.meter.Note(match[1] + " does not answer; Hadoop keeps trying")
		l.advance(phase, 0)
	}
}

func (l *clientLog) progressed(match []string) {
	phase, percent := "map", match[1]
	if percent == "100" && l.reduces {
		phase, percent = "reduce", match[2]
	}
	done, _ := strconv.ParseInt(percent, 10, 64)
	l.advance(phase, done)
}

func (l *clientLog) advance(phase string, percent int64) {
	if phase != l.phase {
		l.phase, l.done = phase, 0
		l.meter.Begin(phase, status.Percent, 100)
	}
	l.meter.Add(percent - l.done)
	l.done = percent
}

func (l *clientLog) attemptFailed(match []string) {
	number, _ := strconv.Atoi(match[3])
	l.rest = func(line string) {
		l.meter.Note(fmt.Sprintf("%s failed on attempt %d: %v", taskName(match[1], match[2]), number+1, causeOf(line)))
		l.rest = func(string) {}
	}
}

func (l *clientLog) failed(match []string) {
	l.state, l.reason = match[1], match[2]
	l.rest = func(line string) { l.reason += "\n" + line }
}

// counter reads a group's name after one tab, or name=value after two.
func (l *clientLog) counter(line string) {
	if text, ok := strings.CutPrefix(line, "\t\t"); ok {
		at := strings.LastIndexByte(text, '=')
		if value, err := strconv.ParseInt(text[at+1:], 10, 64); at >= 0 && err == nil {
			l.counters = append(l.counters, status.Counter{Group: l.group, Name: strings.TrimSpace(text[:at]), Value: value})
		}
	} else if strings.HasPrefix(line, "\t") {
		l.group = strings.TrimSpace(line)
	}
}

// taskName turns the parts of a task's id, such as m and 000003, into "map 3".
func taskName(kind, digits string) string {
	number, _ := strconv.Atoi(digits)
	return map[string]string{"m": "map ", "r": "reduce "}[kind] + strconv.Itoa(number)
}
