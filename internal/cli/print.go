package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/status"
)

// showProgress prints a meter's notes, and each phase that lasts, until stop is called.
func showProgress(meter *status.Meter, quiet bool) (stop func()) {
	if quiet {
		return func() {}
	}
	var shown time.Time
	show := func() {
		reading, notes := meter.Read()
		for _, note := range notes {
			fmt.Fprintln(os.Stderr, note)
		}
		if reading.Phase != "" && !reading.Since.Equal(shown) && time.Since(reading.Since) > time.Second {
			shown = reading.Since
			fmt.Fprintln(os.Stderr, reading.Phase+"...")
		}
	}
	done := make(chan struct{})
	go func() {
		for tick := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-tick:
				show()
			case <-done:
				return
			}
		}
	}()
	return func() {
		done <- struct{}{}
		show()
	}
}

func printWarnings(w io.Writer, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintln(w, "riffle: warning:", warning)
	}
}

func printSummary(w io.Writer, results []*status.Result) {
	for _, result := range results {
		done := "Wrote " + result.Output
		if result.Output == "" {
			done = "Ran " + cmp.Or(result.Name, "the job")
		}
		fmt.Fprintf(w, "%s in %v\n", done, result.End.Sub(result.Start).Round(time.Millisecond))
		for _, c := range result.Counters {
			fmt.Fprintf(w, "  %s: %s: %s\n", c.Group, c.Name, humanize.Comma(c.Value))
		}
	}
}

func printFailure(w io.Writer, err error) {
	fmt.Fprintln(w, "riffle:", strings.TrimSpace(err.Error()))
	if task, ok := errors.AsType[*status.TaskError](err); ok {
		switch {
		case task.FirstLine > 0 && task.FirstLine == task.LastLine:
			fmt.Fprintf(w, "  input: %s, line %d\n", task.Input, task.FirstLine)
		case task.FirstLine > 0:
			fmt.Fprintf(w, "  input: %s, lines %d to %d\n", task.Input, task.FirstLine, task.LastLine)
		case task.Input != "":
			fmt.Fprintf(w, "  input: %s\n", task.Input)
		}
		for line := range strings.Lines(task.Stderr) {
			fmt.Fprintln(w, "  |", strings.TrimSuffix(line, "\n"))
		}
	}
	if failure, ok := errors.AsType[*plan.Failure](err); ok {
		fmt.Fprintln(w, strings.Join(failure.Advice, "\n"))
	}
}
