package jobconf

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Parse reads the arguments of hadoop-streaming.jar. Options that are only a
// spelling of properties (-io, -numReduceTasks, -reducer NONE, -conf, -jobconf,
// -fs) end up in the job's Conf, with Hadoop's precedence. The input and the
// output may be absent; [Job.Validate] demands them.
func Parse(args []string) (*Job, error) {
	found, err := scan(args)
	if err != nil {
		return nil, err
	}
	p := parser{job: &Job{Conf: Conf{}}, values: map[string][]string{}}
	for _, option := range found {
		p.collect(option)
	}
	if err := p.readProperties(); err != nil {
		return nil, err
	}
	if err := p.readShipped(); err != nil {
		return nil, err
	}
	if err := p.readStages(); err != nil {
		return nil, err
	}
	p.readEnvironment()
	p.job.Inputs = p.values["input"]
	p.job.LazyOutput = len(p.values["lazyOutput"]) > 0
	for _, name := range extraOptions {
		for _, value := range p.values[name] {
			p.job.Extra = append(p.job.Extra, Option{name, value})
		}
	}
	if err := p.job.Conf.checkNumbers(); err != nil {
		return nil, err
	}
	return p.job, nil
}

// extraOptions are kept in [Job.Extra].
var extraOptions = []string{
	"libjars", "jt", "tokenCacheFile",
	"mapdebug", "reducedebug", "additionalconfspec", "background", "verbose", "debug",
}

type parser struct {
	job    *Job
	values map[string][]string // by option
}

func (p *parser) collect(option Option) {
	earlier := p.values[option.Name]
	if len(earlier) == 0 || options[option.Name].repeats {
		p.values[option.Name] = append(earlier, option.Value)
	} else if earlier[0] != option.Value {
		p.warn(fmt.Sprintf("-%s is given more than once: as on Hadoop, only the first counts", option.Name))
	}
}

func (p *parser) warn(text string) {
	if !slices.Contains(p.job.Warnings, text) {
		p.job.Warnings = append(p.job.Warnings, text)
	}
}

// readProperties applies the sources of properties from the weakest to the strongest.
func (p *parser) readProperties() error {
	conf := &p.job.Conf
	for _, file := range p.values["conf"] {
		if err := conf.Load(file); err != nil {
			return fmt.Errorf("-conf: %w", err)
		}
	}
	for _, uri := range p.values["fs"] {
		conf.Set(DefaultFS, uri)
	}
	conf.merge(p.settings("D"))
	for _, uri := range p.values["dfs"] {
		conf.Set(DefaultFS, uri)
	}
	conf.merge(p.settings("jobconf"))
	for _, framing := range p.values["io"] {
		for _, name := range []string{MapInput, MapOutput, ReduceInput, ReduceOutput} {
			conf.Set(name, framing)
		}
	}
	for _, count := range p.values["numReduceTasks"] {
		n, err := strconv.ParseInt(count, 10, 32)
		if err != nil || n < 0 {
			return fmt.Errorf("-numReduceTasks %s: give a whole number, or 0 for a map-only job", count)
		}
		conf.Set(Reduces, strconv.FormatInt(n, 10))
	}
	return nil
}

func (p *parser) settings(option string) map[string]string {
	settings := map[string]string{}
	for _, setting := range p.values[option] {
		name, value, ok := strings.Cut(setting, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			p.warn(fmt.Sprintf("-%s %s sets nothing: write -%[1]s name=value", option, hideURL(name)))
			continue
		}
		settings[name] = value
	}
	return settings
}

func (p *parser) readShipped() (err error) {
	if p.job.Files, err = p.shipped("files", "cacheFile", "file"); err != nil {
		return err
	}
	p.job.Archives, err = p.shipped("archives", "cacheArchive")
	return err
}

func (p *parser) shipped(optionNames ...string) ([]Shipped, error) {
	var list []Shipped
	for _, option := range optionNames {
		for _, value := range p.values[option] {
			for spec := range strings.SplitSeq(strings.TrimSuffix(value, ","), ",") {
				next := ParseShipped(spec)
				if next.Path == "" {
					return nil, fmt.Errorf("-%s %s: a name is empty; join the names with single commas", option, value)
				}
				if !filepath.IsLocal(next.Name) || next.Name == "." || strings.Contains(next.Name, "/") {
					return nil, fmt.Errorf("-%s %s: %q cannot be a name in the task's directory; write %s#NAME",
						option, spec, next.Name, next.Path)
				}
				if strings.HasPrefix(option, "cache") && strings.HasPrefix(next.Path, "/") {
					// Unlike -files, these options take a bare path from the default file system.
					files := p.job.Conf.Get(DefaultFS, "")
					if strings.ContainsAny(files, ",#") {
						return nil, fmt.Errorf("-%s %s: %s is %q, which is not the URI of one file system", option, spec, DefaultFS, files)
					}
					next.Path = strings.TrimSuffix(files, "/") + next.Path
				}
				switch i := slices.IndexFunc(list, func(s Shipped) bool { return s.Name == next.Name }); {
				case i < 0:
					list = append(list, next)
				case list[i] != next:
					p.warn(fmt.Sprintf("%s and %s are both shipped as %s, and only the first counts: rename one with PATH#NAME",
						list[i].Path, next.Path, next.Name))
				}
			}
		}
	}
	return list, nil
}

func (p *parser) readStages() error {
	job := p.job
	for _, field := range job.textFields() {
		if values := p.values[field.option]; len(values) > 0 {
			*field.value = values[0]
		} else if field.property != "" {
			*field.value = Unquote(strings.TrimSpace(job.Conf.Get(field.property, "")))
		}
		delete(job.Conf, field.property)
	}
	if job.Reducer == "NONE" {
		job.Reducer = ""
		job.Conf.Set(Reduces, "0")
	}
	for _, command := range []*string{&job.Mapper, &job.Combiner, &job.Reducer} {
		if *command != "" && len(SplitCommand(*command)) == 0 {
			return fmt.Errorf("the command %q names no program: use cat to pass lines through", *command)
		}
		*command = unqualify(*command, p.values["file"])
	}
	return nil
}

// unqualify drops the directory from a program that -file ships, since the
// task finds it in its working directory (StreamJob.unqualifyIfLocalPath).
func unqualify(command string, files []string) string {
	program, _, _ := strings.Cut(command, " ")
	if strings.Contains(program, "/") && slices.ContainsFunc(files, func(file string) bool { return samePath(file, program) }) {
		return filepath.Base(program) + command[len(program):]
	}
	return command
}

func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errA == nil && errB == nil && a == b
}

func (p *parser) readEnvironment() {
	for _, text := range p.values["cmdenv"] {
		for word := range strings.SplitSeq(text, " ") {
			if strings.Index(word, "=") > 0 {
				p.job.Env = append(p.job.Env, word)
			} else if word != "" {
				name, _, _ := strings.Cut(text, "=")
				p.warn(fmt.Sprintf("-cmdenv %s: Hadoop cuts the text at spaces and drops words without =; pass such a value with -D", name))
			}
		}
	}
}
