// Package jobconf describes a Hadoop Streaming job. It reads the command line
// of hadoop-streaming.jar into a [Job], and writes a Job back as that command
// line, so that both engines start from the same description.
package jobconf

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
)

// A Job is one Hadoop Streaming job.
type Job struct {
	// Inputs are the words after -input, as typed: not cut at commas, since a
	// table URL may hold some.
	Inputs []string
	Output string

	// Mapper, Combiner and Reducer are each a command, a Java class or empty.
	Mapper, Combiner, Reducer string

	Partitioner, InputFormat, OutputFormat, InputReader string

	Files, Archives []Shipped
	Env             []string // NAME=value, from -cmdenv
	LazyOutput      bool
	Conf            Conf

	// Extra holds the options that only Hadoop acts on, such as -libjars.
	// [Job.Args] passes them on and [Job.CheckLocal] refuses them.
	Extra []Option

	// Warnings name the parts of the command line that Hadoop drops silently.
	Warnings []string
}

// A Shipped file or archive appears in each task's working directory.
type Shipped struct {
	Path string // a URI, or a local path whatever the default file system is
	Name string // in the working directory
}

// An Option is a command-line option, named without its dash.
type Option struct{ Name, Value string }

// ParseShipped reads one element of -files or -archives: PATH or PATH#NAME.
func ParseShipped(spec string) Shipped {
	file, name, _ := strings.Cut(spec, "#")
	if name == "" {
		name = path.Base(file)
	}
	return Shipped{Path: file, Name: name}
}

// String is the reverse of [ParseShipped].
func (s Shipped) String() string {
	if s.Name == "" || s.Name == path.Base(s.Path) {
		return s.Path
	}
	return s.Path + "#" + s.Name
}

// Reducers returns the number of reduce tasks, which is 0 for a map-only job.
func (j *Job) Reducers() int { return j.Conf.Int(Reduces, 1) }

// Ships reports whether a file or an archive is shipped under name.
func (j *Job) Ships(name string) bool {
	named := func(s Shipped) bool { return s.Name == name }
	return slices.ContainsFunc(j.Files, named) || slices.ContainsFunc(j.Archives, named)
}

// Clone returns a copy that shares no memory with j.
func (j *Job) Clone() *Job {
	clone := *j
	clone.Inputs = slices.Clone(j.Inputs)
	clone.Files = slices.Clone(j.Files)
	clone.Archives = slices.Clone(j.Archives)
	clone.Env = slices.Clone(j.Env)
	clone.Conf = maps.Clone(j.Conf)
	clone.Extra = slices.Clone(j.Extra)
	clone.Warnings = slices.Clone(j.Warnings)
	return &clone
}

// Validate reports what would keep the job from starting on either engine.
func (j *Job) Validate() error {
	switch {
	case len(j.Inputs) == 0:
		return errors.New("the job has no input: add -input PATH")
	case j.Output == "":
		return errors.New("the job has no output: add -output DIRECTORY")
	}
	return j.Conf.checkNumbers()
}

// Args returns the arguments of hadoop-streaming.jar that describe the job.
// [Parse] turns them back into an equal job.
func (j *Job) Args() []string {
	var args []string
	add := func(name, value string) {
		if _, isOption := optionName(value); isOption {
			value = `"` + value + `"`
		}
		if value != "" {
			args = append(args, "-"+name, value)
		}
	}
	addExtra := func(generic bool) {
		for _, extra := range j.Extra {
			switch option := options[extra.Name]; {
			case option.generic != generic:
			case option.values == none:
				args = append(args, "-"+extra.Name)
			default:
				add(extra.Name, extra.Value)
			}
		}
	}

	for _, name := range slices.Sorted(maps.Keys(j.Conf)) {
		add("D", name+"="+j.Conf[name])
	}
	add("files", joinShipped(j.Files))
	add("archives", joinShipped(j.Archives))
	addExtra(true)

	for _, input := range j.Inputs {
		add("input", input)
	}
	for _, field := range j.textFields() {
		add(field.option, *field.value)
	}
	for _, variable := range j.Env {
		add("cmdenv", variable)
	}
	if j.LazyOutput {
		args = append(args, "-lazyOutput")
	}
	addExtra(false)
	return args
}

// A textField ties a field of Job to its option, and to the property that
// stands in for the option when that is absent.
type textField struct {
	option, property string
	value            *string
}

func (j *Job) textFields() []textField {
	return []textField{
		{"output", "", &j.Output},
		{"inputformat", "", &j.InputFormat},
		{"inputreader", "", &j.InputReader},
		{"mapper", "mapred.mapper.class", &j.Mapper},
		{"combiner", "mapred.combiner.class", &j.Combiner},
		{"partitioner", "mapred.partitioner.class", &j.Partitioner},
		{"reducer", "mapred.reducer.class", &j.Reducer},
		{"outputformat", "", &j.OutputFormat},
	}
}

func joinShipped(list []Shipped) string {
	specs := make([]string, len(list))
	for i, shipped := range list {
		specs[i] = shipped.String()
	}
	joined := strings.Join(specs, ",")
	if Unquote(joined) != joined {
		joined += "," // or the option parser would take the quotes
	}
	return joined
}
