package submit

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/hadoopconf"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/proc"
)

var errNoHadoop = errors.New("cannot find Hadoop: put its bin directory on PATH or set HADOOP_HOME; `riffle run` needs none")

// A site is the Hadoop on this machine, as one job sees it.
type site struct {
	conf     hadoopconf.Conf
	job      *jobconf.Job
	home     string
	launcher string // the hadoop command, or "" if there is none
}

func findSite(job *jobconf.Job) (*site, error) {
	conf, err := hadoopconf.Hadoop()
	if err != nil {
		return nil, err
	}
	s := &site{conf: conf, job: job, home: hadoopconf.Home("hadoop")}
	s.launcher, _ = exec.LookPath(s.command("hadoop"))
	return s, nil
}

// get returns a property of the job, or else of the installation.
func (s *site) get(name string) string {
	return cmp.Or(strings.TrimSpace(s.job.Conf.Get(name, "")), s.conf.Get(name))
}

// runsHere reports whether Hadoop is in its local mode, which is its default.
func (s *site) runsHere() bool {
	if i := slices.IndexFunc(s.job.Extra, func(o jobconf.Option) bool { return o.Name == "jt" }); i >= 0 {
		return s.job.Extra[i].Value == "local"
	}
	return s.launcher != "" && cmp.Or(s.get("mapreduce.framework.name"), "local") == "local"
}

// command returns how to call hadoop, mapred or yarn.
func (s *site) command(name string) string {
	if _, err := exec.LookPath(name); err != nil && s.home != "" {
		return filepath.Join(s.home, "bin", name)
	}
	return name
}

// streaming returns the words that start hadoop-streaming.jar.
func (s *site) streaming() []string {
	jar := os.Getenv("HADOOP_STREAMING_JAR")
	for _, home := range []string{os.Getenv("HADOOP_MAPRED_HOME"), s.home} {
		// The layouts of Apache's archive, and of Bigtop's and the vendors' packages.
		for _, dir := range []string{"share/hadoop/tools/lib", ".", "../hadoop-mapreduce", "lib/hadoop-mapreduce"} {
			if found, _ := filepath.Glob(filepath.Join(home, dir, "hadoop-streaming*.jar")); jar == "" && home != "" && found != nil {
				jar = found[0]
			}
		}
	}
	if jar == "" {
		return []string{s.command("mapred"), "streaming"} // Hadoop 3 finds its own.
	}
	return []string{s.command("hadoop"), "jar", jar}
}

// run runs one of Hadoop's commands, and hands read each line that it prints
// on either stream.
func (s *site) run(ctx context.Context, argv []string, read func(line string)) error {
	return proc.Run(ctx, proc.Command{
		Argv: slices.Concat([]string{"sh", "-c", `exec "$@" 2>&1`, "sh"}, argv),
		Path: "/bin/sh",
		// The log is how Hadoop tells of a job.
		Env: append(os.Environ(), "HADOOP_ROOT_LOGGER=INFO,console"),
		// Ctrl-C must come to us alone, who know which job to kill.
		Group: true,
		Drain: func(output *os.File) error {
			r := lines.NewReader(output, lines.LF)
			for r.Next() {
				read(string(r.Line()))
			}
			return r.Err()
		},
	})
}
