// Sqoop-task is the mapper and reducer of the jobs that riffle sqoop plans.
package main

import (
	"github.com/riffle-mr/riffle/internal/sqoop/task"
	"github.com/riffle-mr/riffle/internal/version"
	"github.com/riffle-mr/riffle/streaming"
)

func main() {
	job := task.Job()
	job.Version = version.String()
	streaming.Main(job)
}
