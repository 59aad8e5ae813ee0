package jobconf

import (
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
)

// taskDefaults are those of Hadoop's 1,200 default properties that scripts read.
var taskDefaults = Conf{
	DefaultFS:         "file:///",
	JobName:           "streamjob",
	Reduces:           "1",
	TaskTimeout:       "600000",
	MapMaxAttempts:    "4",
	ReduceMaxAttempts: "4",
	CompressOutput:    "false",
}

// taskTwins are the properties that Hadoop sets inside a task, and that
// therefore reach the environment under their old names too.
var taskTwins = map[string]string{
	MapInputFile:   "map.input.file",
	MapInputStart:  "map.input.start",
	MapInputLength: "map.input.length",
	TaskPartition:  "mapred.task.partition",
	TaskIsMap:      "mapred.task.is.map",
	JobID:          "mapred.job.id",
	TaskID:         "mapred.tip.id",
	TaskAttemptID:  "mapred.task.id",
	TaskOutputDir:  "mapred.work.output.dir",
}

// Environ returns the properties as a task sees them, as sorted NAME=value entries.
func (c Conf) Environ() []string {
	all := maps.Clone(taskDefaults)
	for name, value := range c {
		if value != "" {
			all[name] = value
		}
	}
	var env []string
	for name, value := range all {
		value = all.Expand(value)
		env = append(env, EnvName(name)+"="+value)
		if twin, ok := taskTwins[name]; ok {
			env = append(env, EnvName(twin)+"="+value)
		}
	}
	slices.Sort(env)
	return env
}

// Environ returns what a task adds to the environment that it inherits, later
// entries winning: mapreduce.map.env or mapreduce.reduce.env, the job's
// properties, those of the attempt (such as [TaskIsMap]), and -cmdenv.
func (j *Job) Environ(attempt Conf) []string {
	conf := Conf{}
	maps.Copy(conf, j.Conf)
	maps.Copy(conf, attempt)

	env := append(conf.containerEnviron(), conf.Environ()...)
	env = append(env, "HADOOP_ROOT_LOGGER=")
	for _, variable := range j.Env {
		env = append(env, conf.Expand(variable))
	}
	return env
}

// containerEnviron returns the variables that YARN sets for a task's container.
func (c Conf) containerEnviron() []string {
	property := ReduceEnv
	if c.Bool(TaskIsMap, false) {
		property = MapEnv
	}
	var env []string
	for entry := range strings.SplitSeq(c.Get(property, c.Get(ChildEnv, "")), ",") {
		if strings.Contains(entry, "=") {
			env = append(env, os.ExpandEnv(strings.TrimSpace(entry)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c)) {
		if variable, ok := strings.CutPrefix(name, property+"."); ok {
			env = append(env, variable+"="+os.ExpandEnv(c.Get(name, "")))
		}
	}
	return env
}

// EnvName returns the environment variable that carries a property.
func EnvName(property string) string {
	var name []byte
	for _, unit := range utf16.Encode([]rune(property)) {
		if '0' <= unit && unit <= '9' || 'a' <= unit|0x20 && unit|0x20 <= 'z' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '_')
		}
	}
	return string(name)
}
