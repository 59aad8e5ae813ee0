// Package builtin stands in for the Java mappers and reducers that come with
// Hadoop Streaming: the identities, field selection and aggregate. It refuses
// every other Java class by name.
package builtin

import (
	"os/exec"
	"regexp"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
)

const (
	identityMapper    = "org.apache.hadoop.mapred.lib.IdentityMapper"
	identityReducer   = "org.apache.hadoop.mapred.lib.IdentityReducer"
	fieldSelection    = "org.apache.hadoop.mapred.lib.FieldSelectionMapReduce"
	aggregateReducer  = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorReducer"
	aggregateCombiner = "org.apache.hadoop.mapred.lib.aggregate.ValueAggregatorCombiner"
)

// A Stage is a mapper, combiner or reducer that needs no process.
type Stage struct {
	// Out holds the types of the records that Run writes.
	Out record.Types
	// Identity tells that Run only copies, so an engine may skip it.
	Identity bool
	// Run turns one task's records into its output. A reducer or combiner
	// takes them sorted, and groups them itself. Tasks may run it concurrently.
	Run func(record.Reader, record.Writer) error
}

// Mapper returns the job's mapper for records of the types in, or nil if it is a command.
func Mapper(job *jobconf.Job, in record.Types) (*Stage, error) {
	switch job.Mapper {
	case "", identityMapper:
		return identity(in), nil
	case fieldSelection:
		return selectingMapper(job, in)
	}
	return nil, refuseClass(job, "-mapper", job.Mapper, identityMapper, fieldSelection)
}

// Reducer returns the job's reducer for records of the types in, or nil if it is a command.
func Reducer(job *jobconf.Job, in record.Types) (*Stage, error) {
	switch {
	case job.Reducer == "" || job.Reducers() == 0:
		return identity(in), nil
	case aggregates(job):
		return reducing(job, "-reducer", aggregateReducer, in)
	}
	return reducing(job, "-reducer", job.Reducer, in)
}

// Combiner returns the job's combiner for records of the types in, or nil if
// it is a command or there is none. `-reducer aggregate` brings its own, which
// replaces any that the job names.
func Combiner(job *jobconf.Job, in record.Types) (*Stage, error) {
	switch {
	case job.Reducers() == 0:
		return nil, nil
	case aggregates(job):
		return reducing(job, "-reducer", aggregateCombiner, in)
	}
	return reducing(job, "-combiner", job.Combiner, in)
}

func aggregates(job *jobconf.Job) bool { return strings.EqualFold(job.Reducer, "aggregate") }

func reducing(job *jobconf.Job, option, name string, in record.Types) (*Stage, error) {
	switch name {
	case identityReducer:
		return identity(in), nil
	case fieldSelection, aggregateReducer, aggregateCombiner:
		if in != (record.Types{}) {
			return nil, notTextError(option, name, in)
		}
		if name == fieldSelection {
			return selectingReducer(job.Conf)
		}
		return aggregating(name == aggregateCombiner), nil
	}
	return nil, refuseClass(job, option, name, identityReducer, fieldSelection, aggregateReducer, aggregateCombiner)
}

func identity(in record.Types) *Stage {
	return &Stage{Out: in, Identity: true, Run: func(r record.Reader, w record.Writer) error {
		for r.Next() {
			if err := w.Write(r.Key(), r.Value()); err != nil {
				return err
			}
		}
		return r.Err()
	}}
}

// className matches com.example.Join and org.example.Jobs$Count, but not map.py or model.R.
var className = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z_][a-z0-9_]*\.)+[A-Z][\w$]*[a-z][\w$]*$`)
})

func isClassName(name string) bool {
	return strings.Contains(name, ".") && className().MatchString(name)
}

// IsCommand reports whether a job's mapper, combiner or reducer is a command
// to start. Hadoop decides by trying to load a class; without a JVM, a name is
// a class if it is spelt like one and no such program is shipped or installed.
func IsCommand(job *jobconf.Job, stage string) bool {
	if stage == "" || stage == job.Reducer && aggregates(job) {
		return false
	}
	if !isClassName(stage) || job.Ships(stage) {
		return true
	}
	_, err := exec.LookPath(stage)
	return err == nil
}

func refuseClass(job *jobconf.Job, option, name string, known ...string) error {
	if !isClassName(name) || IsCommand(job, name) {
		return nil
	}
	return jobconf.UnknownClass(option, name, known...)
}
