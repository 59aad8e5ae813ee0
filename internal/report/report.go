// Package report writes what became of a run to a file: as JSON for programs,
// or as one HTML page that needs no other file and runs no script.
package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/version"
)

// A Report describes one run of riffle.
type Report struct {
	Version   string           `json:"version"`
	Succeeded bool             `json:"succeeded"`
	Failure   *Failure         `json:"failure,omitempty"`
	Jobs      []*status.Result `json:"jobs"` // the jobs and publishes that succeeded, in order
}

// A Failure is why a run ended early. All but its message are those of a [status.TaskError].
type Failure struct {
	Message   string `json:"message"`
	Task      string `json:"task,omitempty"`
	Command   string `json:"command,omitempty"`
	Input     string `json:"input,omitempty"`
	FirstLine int64  `json:"firstLine,omitempty"`
	LastLine  int64  `json:"lastLine,omitempty"`
	Stderr    string `json:"stderr,omitempty"`
	Replay    string `json:"replay,omitempty"`

	task *status.TaskError
}

// New returns the report of a run that ended with err, which is nil for a success.
func New(results []*status.Result, err error) *Report {
	r := &Report{Version: version.String(), Succeeded: err == nil, Jobs: append([]*status.Result{}, results...)}
	if task, ok := errors.AsType[*status.TaskError](err); ok {
		r.Failure = &Failure{err.Error(), task.Task, task.Command, task.Input, task.FirstLine, task.LastLine, task.Stderr, task.Replay, task}
	} else if err != nil {
		r.Failure = &Failure{Message: err.Error()}
	}
	return r
}

// CheckPath tells, before a job runs, whether its report has a place.
func CheckPath(path string) error {
	if ending := strings.ToLower(filepath.Ext(path)); ending != ".json" && ending != ".html" {
		return errors.New("give a name that ends in .json or .html")
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no directory %s", filepath.Dir(path))
	}
	return nil
}

// Write replaces a file, whole or not at all, with the report in the form that its name asks for.
func (r *Report) Write(path string) (err error) {
	var content []byte
	if strings.EqualFold(filepath.Ext(path), ".html") {
		content = r.page()
	} else if content, err = json.MarshalIndent(r, "", "  "); err != nil {
		return err
	}
	unfinished := fmt.Sprintf("%s.%d.tmp", path, os.Getpid())
	if err = os.WriteFile(unfinished, append(content, '\n'), 0o666); err == nil {
		err = os.Rename(unfinished, path)
	}
	if err != nil {
		_ = os.Remove(unfinished)
		return fmt.Errorf("cannot write the report %s: %w", path, err)
	}
	return nil
}
