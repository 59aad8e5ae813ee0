package plan

import (
	"fmt"
	"path"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/localrun/builtin"
)

const (
	identityMapper  = "org.apache.hadoop.mapred.lib.IdentityMapper"
	identityReducer = "org.apache.hadoop.mapred.lib.IdentityReducer"
	passThrough     = "cat"
	keyOnlyText     = "keyonlytext"
)

// A draft is a job on its way to being plain.
type draft struct {
	*builder
	job             *jobconf.Job
	dir             string // where its generated files go, in the workspace
	mapper, reducer wrapper
	sidecars        map[string]string // programs by scheme
	copies          bool              // the user gave no mapper
	standIns        map[string]string // as in Step
}

func (b *builder) newDraft(job *jobconf.Job) *draft {
	b.generated++
	return &draft{builder: b, job: job, dir: fmt.Sprintf("job-%d", b.generated), sidecars: map[string]string{}, standIns: map[string]string{}}
}

// ship puts a generated file in the working directory of each task.
func (d *draft) ship(name string, content []byte) error {
	if d.job.Ships(name) {
		return fmt.Errorf("the name %s is needed for a generated file: ship yours under another, with -files PATH#NAME", name)
	}
	file, err := d.space.write(path.Join(d.dir, name), content, "")
	d.job.Files = append(d.job.Files, jobconf.Shipped{Path: file, Name: name})
	return err
}

// copyByDefault makes a missing mapper pass rows on, where Hadoop's would put
// a byte offset in front of each.
func (d *draft) copyByDefault(writesTable bool) error {
	job := d.job
	if !job.Conf.Bool(jobconf.NonZeroExitIsFailure, true) {
		return fmt.Errorf("%s=false would hide a failure to read or write a table, and lose rows: remove it", jobconf.NonZeroExitIsFailure)
	}
	if job.Reducer == identityReducer {
		job.Reducer = ""
	}
	if d.copies = job.Mapper == "" || job.Mapper == identityMapper; !d.copies {
		return nil
	}
	job.Mapper = passThrough
	if job.Reducer == "" && job.Combiner == "" && job.Conf.Int(jobconf.Reduces, 0) == 0 {
		job.Conf.Set(jobconf.Reduces, "0")
		if !writesTable && job.OutputFormat == "" && job.Conf.Get(jobconf.MapOutput, "") == "" {
			job.Conf.Set(jobconf.MapOutput, keyOnlyText)
		}
	}
	return nil
}

// A stage is the mapper or the reducer, with the properties that shape its output.
type stage struct {
	command                      *string
	wrapper                      *wrapper
	framing, separator, keyWidth string
}

func (d *draft) mapStage() stage {
	return stage{&d.job.Mapper, &d.mapper, jobconf.MapOutput, jobconf.MapOutputSeparator, jobconf.MapKeyFields}
}

func (d *draft) reduceStage() stage {
	return stage{&d.job.Reducer, &d.reducer, jobconf.ReduceOutput, jobconf.ReduceOutputSeparator, jobconf.ReduceKeyFields}
}

func (d *draft) lastStage() stage {
	if d.job.Reducers() == 0 {
		return d.mapStage()
	}
	return d.reduceStage()
}

func (d *draft) isCommand(s stage) bool { return builtin.IsCommand(d.job, *s.command) }

// demandText refuses a binary framing on a pipe that carries rows.
func (d *draft) demandText(property string) error {
	if framing := d.job.Conf.Get(property, "text"); !strings.EqualFold(framing, "text") && !strings.EqualFold(framing, keyOnlyText) {
		return fmt.Errorf("a table's rows are lines of text, but %s is %s (-io sets it too): add -D %[1]s=text", property, framing)
	}
	return nil
}

// program returns a command as a task's script must spell it, and ships it if need be.
func (d *draft) program(command string) ([]string, error) {
	command, err := d.engine.ship(d.job, command)
	if err != nil {
		return nil, err
	}
	argv := jobconf.SplitCommand(command)
	// Hadoop looks in the working directory first, and a shell does not.
	if d.job.Ships(argv[0]) {
		argv[0] = "./" + argv[0]
	}
	return argv, nil
}

// sidecarCall returns the start of a side-car's command line in a task.
func (d *draft) sidecarCall(verb string, t table, u *sidecar.URL) ([]string, error) {
	if d.sidecars[u.Scheme] == "" {
		argv, err := d.program(sidecar.Executable(u.Scheme))
		if err != nil {
			return nil, err
		}
		d.sidecars[u.Scheme] = argv[0]
	}
	return []string{d.sidecars[u.Scheme], verb, t.inTasks(d.job, u).String()}, nil
}

// finish replaces each command that needs wrapping with a generated script.
func (d *draft) finish() error {
	if err := d.wrap(d.mapStage(), mapScript); err != nil {
		return err
	}
	return d.wrap(d.reduceStage(), reduceScript)
}

// The names of the generated scripts.
const (
	mapScript    = "riffle-map.sh"
	reduceScript = "riffle-reduce.sh"
)

func (d *draft) wrap(s stage, name string) error {
	if s.wrapper.empty() {
		return nil
	}
	argv, err := d.program(*s.command)
	if err != nil {
		return err
	}
	*s.command = "sh " + name
	return d.ship(name, s.wrapper.script(argv))
}
