package submit

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/localrun/builtin"
	"github.com/riffle-mr/riffle/localrun/commit"
)

// A submission is a job as Hadoop will be given it, with the steps around it.
type submission struct {
	original, job *jobconf.Job
	site          *site
	options       Options
	id            string // makes temporary names unique

	linkDir string
	links   []link

	// staging is the URI of a private directory on the cluster's file system,
	// or "" if the job needs none.
	staging     string
	keepStaging bool     // the job may still need it, or its output is there
	uploads     []string // absolute patterns of local inputs

	// output is where the result ends up. If Hadoop writes elsewhere, to
	// job.Output, then pending moves it.
	output  string
	pending *commit.Output
}

func newSubmission(ctx context.Context, original *jobconf.Job, options Options) (*submission, error) {
	if err := original.Validate(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(original.Extra, func(o jobconf.Option) bool { return o.Name == "background" }) {
		return nil, errors.New("-background would leave nobody to finish the job: run riffle itself in the background, with nohup")
	}
	job := original.Clone()
	site, err := findSite(job)
	if err != nil {
		return nil, err
	}
	s := &submission{original: original, job: job, site: site, options: options, id: "riffle-" + strings.ToLower(rand.Text()[:12])}
	for _, command := range []*string{&job.Mapper, &job.Combiner, &job.Reducer} {
		if builtin.IsCommand(job, *command) {
			if *command, err = site.ship(*command, options.Path); err != nil {
				return nil, err
			}
		}
	}
	s.linkDir = filepath.Join(os.TempDir(), s.id)
	s.linkAwkward(job.Files)
	s.linkAwkward(job.Archives)
	if job.Conf.Get(jobconf.CommitAlgorithm, "") == "" {
		// Version 2, Hadoop 3's default, can keep the output of a failed attempt.
		job.Conf.Set(jobconf.CommitAlgorithm, "1")
	}
	return s, s.redirectInputs(ctx)
}

// argv returns the command line that runs the job.
func (s *submission) argv() []string { return append(s.site.streaming(), s.job.Args()...) }

// staged returns the URI of a name in the staging directory.
func (s *submission) staged(ctx context.Context, name string) (_ string, err error) {
	if s.staging == "" {
		if !s.site.reaches("") {
			return "", errors.New("file: inputs and outputs are copied only through HDFS, and fs.defaultFS is " +
				s.site.get(jobconf.DefaultFS) + "; copy them with `hadoop fs`, or add -fs hdfs://NAMENODE")
		}
		if s.staging, err = s.site.qualify(ctx, "."+s.id); err != nil {
			return "", err
		}
	}
	return s.staging + name, nil
}
