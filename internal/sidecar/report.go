package sidecar

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/streaming"
)

// ProgressVariable is set to 1 for a side-car whose standard error the plan reads.
const ProgressVariable = "RIFFLE_PROGRESS"

// The lines of standard error that are meant for an engine or the plan.
const (
	reporterPrefix = "reporter:"
	counterLine    = "counter:"
	statusLine     = "status:"
	progressLine   = "progress:"
	noteLine       = "note:"
)

// A pulse tells whether a side-car is at work or held up by the program at the
// other end of its pipe. Only the first may keep the task timeout quiet, or a
// mapper that hangs would never be found out.
type pulse struct {
	waiting, moved atomic.Bool
}

func (p *pulse) wait() { p.waiting.Store(true) }

func (p *pulse) resume() {
	p.waiting.Store(false)
	p.moved.Store(true)
}

// alive reports whether there has been work since the last call.
func (p *pulse) alive() bool { return p.moved.Swap(false) || !p.waiting.Load() }

// A pulseWriter passes rows on, and remembers if that failed.
type pulseWriter struct {
	w     io.Writer
	pulse *pulse
	meter *status.Meter
	err   error
}

// pulseChunk is small enough that a slow consumer still shows as moving.
const pulseChunk = 256 << 10

func (w *pulseWriter) Write(b []byte) (written int, _ error) {
	for written < len(b) && w.err == nil {
		var n int
		w.pulse.wait()
		n, w.err = w.w.Write(b[written:min(len(b), written+pulseChunk)])
		w.pulse.resume()
		w.meter.Add(int64(n))
		written += n
	}
	return written, w.err
}

// A reporter passes a Monitor on to whoever reads standard error.
type reporter struct {
	Monitor
	name    string
	stderr  *os.File
	quiet   bool
	watched bool // a read's progress reaches a display
	pulse   pulse
}

// watch reports until stop is called, and then gives the counters of a success.
func (r *reporter) watch(printsData bool) (stop func(succeeded bool)) {
	var ticking []func()
	prefix := reporterPrefix
	switch {
	case os.Getenv(ProgressVariable) == "1":
		ticking = append(ticking, every(progressInterval, r.tellPlan))
	case streaming.UnderEngine():
		prefix = cmp.Or(os.Getenv("stream_stderr_reporter_prefix"), prefix)
		ticking = append(ticking, every(heartbeatInterval(), func() { r.tellEngine(prefix) }))
		if file := os.Getenv(status.PostProperty); file != "" && printsData {
			r.watched = true
			ticking = append(ticking, every(progressInterval, func() {
				reading := r.Meter.Peek()
				status.Post(file, reading.Done, reading.Total)
			}))
		}
	default:
		return r.showUser(printsData)
	}
	return func(succeeded bool) {
		for _, stop := range ticking {
			stop()
		}
		if succeeded {
			r.printCounters(prefix)
		}
	}
}

const progressInterval = 200 * time.Millisecond

// every calls tick at intervals, and a last time when it is stopped.
func every(interval time.Duration, tick func()) (stop func()) {
	done := make(chan struct{})
	go func() {
		for ticker := time.Tick(interval); ; {
			select {
			case <-ticker:
				tick()
			case <-done:
				return
			}
		}
	}()
	return func() {
		done <- struct{}{}
		tick()
	}
}

func heartbeatInterval() time.Duration {
	const usual = 10 * time.Second
	timeout, err := strconv.Atoi(os.Getenv("mapreduce_task_timeout"))
	if err != nil || timeout <= 0 {
		return usual
	}
	return min(usual, time.Duration(timeout)*time.Millisecond/4)
}

// showUser is watch for a side-car that a person started.
func (r *reporter) showUser(printsData bool) (stop func(succeeded bool)) {
	screen := display.New(r.stderr, r.name)
	hidden := r.quiet || printsData && !display.GoesToFile(os.Stdout)
	r.watched = !hidden
	progress := screen.Watch(r.Meter, display.Options{Prefix: r.name + ": ", AwaitWork: true, NotesOnly: hidden})
	return func(succeeded bool) {
		progress.Stop()
		if succeeded && !r.quiet && screen.IsTerminal() {
			screen.Counters(r.Counters.List())
		}
	}
}

func (r *reporter) tellEngine(prefix string) {
	reading, notes := r.Meter.Read()
	r.printNotes(r.name+": ", notes)
	if r.pulse.alive() {
		fmt.Fprintf(r.stderr, "%s%s%s: %s %d %s\n", prefix, statusLine, r.name, oneLine(reading.Phase), reading.Done, reading.Unit)
	}
}

func (r *reporter) tellPlan() {
	reading, notes := r.Meter.Read()
	r.printNotes(reporterPrefix+noteLine, notes)
	if text, err := json.Marshal(progress{reading.Phase, reading.Unit, reading.Done, reading.Total}); err == nil && reading.Phase != "" {
		fmt.Fprintf(r.stderr, "%s%s%s\n", reporterPrefix, progressLine, text)
	}
}

// progress is the JSON of a progress line.
type progress struct {
	Phase string      `json:"phase"`
	Unit  status.Unit `json:"unit"`
	Done  int64       `json:"done"`
	Total int64       `json:"total"`
}

func (r *reporter) printNotes(prefix string, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(r.stderr, prefix+oneLine(note))
	}
}

func (r *reporter) printCounters(prefix string) {
	field := strings.NewReplacer(",", " ", "\n", " ", "\r", " ").Replace
	for _, c := range r.Counters.List() {
		fmt.Fprintf(r.stderr, "%s%s%s,%s,%d\n", prefix, counterLine, field(c.Group), field(c.Name), c.Value)
	}
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ").Replace
