package builtin

import (
	"fmt"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/localrun/framing"
)

// classes are the Java classes of a stream's keys and values.
type classes struct{ key, value string }

func classesOf(t record.Types) classes { return classes{t.Key.Class(), t.Value.Class()} }

// or returns the classes that two properties name, or else c's.
func (c classes) or(conf jobconf.Conf, key, value string) classes {
	return classes{strings.TrimSpace(conf.Get(key, c.key)), strings.TrimSpace(conf.Get(value, c.value))}
}

// CheckTypes reports the type mismatches that would fail the job on Hadoop,
// given the types that its mapper and its last stage really write.
func CheckTypes(job *jobconf.Job, mapOut, finalOut record.Types) error {
	shuffled, written, err := declaredClasses(job)
	if err != nil {
		return err
	}
	if job.Reducers() > 0 {
		if err := mismatch("the mapper", mapOut, shuffled, jobconf.MapKeyClass, jobconf.MapValueClass); err != nil {
			return err
		}
		if job.Conf.Get(jobconf.Comparator, "") != "" && mapOut.Key != record.Text {
			return fmt.Errorf("%s compares text, but the mapper's keys are %s: remove it, or use a mapper that prints text",
				jobconf.Comparator, mapOut.Key)
		}
		if err := checkCombiner(job, mapOut); err != nil {
			return err
		}
	}
	if strings.HasSuffix(job.OutputFormat, ".SequenceFileOutputFormat") {
		return mismatch("the job's last stage", finalOut, written, jobconf.OutputKeyClass, jobconf.OutputValueClass)
	}
	return nil
}

// declaredClasses returns what StreamJob tells Hadoop to expect from the
// mapper and from the job. A command's framing overrides the properties.
func declaredClasses(job *jobconf.Job) (shuffled, written classes, err error) {
	mapper, err := framing.ForMap(job, record.Types{}, false)
	if err != nil {
		return shuffled, written, err
	}
	reducer, err := framing.ForReduce(job, record.Types{})
	if err != nil {
		return shuffled, written, err
	}
	mapFramed := IsCommand(job, job.Mapper) || job.Conf.Get(jobconf.MapOutput, "") != ""
	reduceFramed := job.Reducers() > 0 && IsCommand(job, job.Reducer) || job.Conf.Get(jobconf.ReduceOutput, "") != ""

	switch {
	case reduceFramed:
		written = classesOf(reducer.Out)
	case mapFramed && job.Reducers() == 0:
		written = classesOf(mapper.Out)
	default:
		written = classesOf(record.Types{Key: record.Long}).or(job.Conf, jobconf.OutputKeyClass, jobconf.OutputValueClass)
	}
	if mapFramed {
		return classesOf(mapper.Out), written, nil
	}
	return written.or(job.Conf, jobconf.MapKeyClass, jobconf.MapValueClass), written, nil
}

func mismatch(stage string, types record.Types, want classes, keyProperty, valueProperty string) error {
	const format = "type mismatch: %s writes %s of %s, but Hadoop expects %s; add -D %s=%[3]s, or use a command such as cat there"
	switch got := classesOf(types); {
	case got.key != want.key:
		return fmt.Errorf(format, stage, "keys", got.key, want.key, keyProperty)
	case got.value != want.value:
		return fmt.Errorf(format, stage, "values", got.value, want.value, valueProperty)
	}
	return nil
}

// checkCombiner demands that a combiner writes the types that it reads.
func checkCombiner(job *jobconf.Job, mapOut record.Types) error {
	stage, err := Combiner(job, mapOut)
	if err != nil || stage == nil && job.Combiner == "" {
		return err
	}
	if stage == nil {
		protocol, err := framing.ForReduce(job, mapOut)
		if err != nil {
			return err
		}
		stage = &Stage{Out: protocol.Out}
	}
	if stage.Out != mapOut {
		return fmt.Errorf("type mismatch: the combiner writes %s and %s, but the mapper writes %s and %s; remove -combiner, or give %s and %s the same framing",
			stage.Out.Key, stage.Out.Value, mapOut.Key, mapOut.Value, jobconf.MapOutput, jobconf.ReduceOutput)
	}
	return nil
}

func notTextError(option, class string, in record.Types) error {
	return fmt.Errorf("type mismatch: %s %s reads text, but the mapper writes %s and %s; use a mapper that prints text, such as cat",
		option, class[strings.LastIndexByte(class, '.')+1:], in.Key, in.Value)
}
