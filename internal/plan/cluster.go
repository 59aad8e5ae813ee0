package plan

import (
	"context"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/submit"
)

// hadoopFS is Hadoop's file tool in a shell line, found where package submit finds Hadoop.
const hadoopFS = "PATH=$PATH:${HADOOP_HOME-}/bin hadoop fs"

// cluster is the engine that hands jobs to Hadoop.
type cluster struct{ options submit.Options }

func (c cluster) run(ctx context.Context, job *jobconf.Job, _ bool) (*status.Result, error) {
	return submit.Run(ctx, job, c.options)
}

func (c cluster) script(ctx context.Context, job *jobconf.Job) ([]string, error) {
	return submit.Script(ctx, job, c.options)
}

func (c cluster) ship(job *jobconf.Job, command string) (string, error) {
	return submit.Ship(job, command, c.options.Path)
}

func (cluster) home(ctx context.Context, job *jobconf.Job) (string, error) {
	home, err := submit.Home(ctx, job)
	if isLocal(home) {
		return "", err
	}
	return home, nil
}

func (cluster) qualify(ctx context.Context, job *jobconf.Job, name string) (string, error) {
	if sidecar.Scheme(name) != "" && !isLocal(name) {
		return name, nil
	}
	return submit.Qualify(ctx, job, name)
}
