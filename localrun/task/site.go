// Package task runs the processes of a task as a YARN container would: in a
// private working directory with the shipped files, with the job's properties
// in the environment, reporting through standard error, and under a timeout.
package task

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/scratch"
)

// Options configure a Site.
type Options struct {
	// Path lists directories that are searched for programs before PATH.
	Path []string
	// Log, if set, gets each line that a task writes to standard error.
	Log io.Writer
}

// A Site is what the attempts of one job share. It must be closed.
type Site struct {
	job     *jobconf.Job
	options Options
	dir     *scratch.Dir
	links   map[string]string // name in the working directory to path
	env     []string
	timeout time.Duration
	logging sync.Mutex
}

// NewSite fetches and unpacks the files that the job ships.
func NewSite(ctx context.Context, job *jobconf.Job, options Options) (*Site, error) {
	dir, err := scratch.New("", "riffle-job-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary directory (set TMPDIR): %w", err)
	}
	s := &Site{
		job: job, options: options, dir: dir, links: map[string]string{}, env: os.Environ(),
		timeout: time.Duration(job.Conf.Int(jobconf.TaskTimeout, 600_000)) * time.Millisecond,
	}
	if len(options.Path) > 0 {
		separator := string(filepath.ListSeparator)
		s.env = append(s.env, "PATH="+strings.Join(options.Path, separator)+separator+os.Getenv("PATH"))
	}
	if err := s.ship(ctx); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// Close removes every working directory and copy.
func (s *Site) Close() error { return s.dir.Remove() }

func (s *Site) log(task string, line []byte) {
	if s.options.Log != nil {
		s.logging.Lock()
		defer s.logging.Unlock()
		_, _ = fmt.Fprintf(s.options.Log, "%s: %s\n", task, line)
	}
}

// Dir returns a private directory that lasts as long as the site.
func (s *Site) Dir() string { return s.dir.Path }
