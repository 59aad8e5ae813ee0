package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/riffle-mr/riffle/internal/display"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/plan"
	"github.com/riffle-mr/riffle/internal/preflight"
	"github.com/riffle-mr/riffle/internal/report"
	"github.com/riffle-mr/riffle/internal/status"
)

// stderr is where every message goes.
func stderr() *display.Screen { return display.New(os.Stderr, "riffle") }

// watch shows a meter, unless the user wants quiet.
func watch(meter *status.Meter, quiet bool, options display.Options) *display.Progress {
	if quiet {
		meter = nil
	}
	return stderr().Watch(meter, options)
}

func printFailure(err error) {
	var advice []string
	if failure, ok := errors.AsType[*plan.Failure](err); ok {
		advice = failure.Advice
	}
	stderr().Failure(err, advice...)
}

// nameMistakes prints what is doubtful in each step, and returns what is bound to fail.
func nameMistakes(jobs []*jobconf.Job, cluster bool) error {
	var errs []error
	for i, job := range jobs {
		step := plan.StepPrefix(i, len(jobs))
		warnings, err := preflight.Check(job, preflight.Options{Cluster: cluster, Path: besideRiffle()})
		for _, warning := range warnings {
			stderr().Warn(step + warning)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s%w", step, err))
		}
	}
	return errors.Join(errs...)
}

// reportFiles are the values of -report.
type reportFiles []string

func (r *reportFiles) Set(list string) error {
	for path := range strings.SplitSeq(list, ",") {
		if err := report.CheckPath(path); err != nil {
			return err
		}
		*r = append(*r, path)
	}
	return nil
}

func (r *reportFiles) String() string { return strings.Join(*r, ",") }
func (*reportFiles) Type() string     { return "FILE" }

// write only warns if it cannot: a published job must not look like one to run again.
func (r *reportFiles) write(results []*status.Result, failure error) {
	for _, path := range *r {
		if err := report.New(results, failure).Write(path); err != nil {
			stderr().Warn(err.Error())
		}
	}
}
