package preflight

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

func (c *checker) properties() {
	if len(c.job.Conf) == 0 {
		return
	}
	known := knownProperties()
	for _, name := range slices.Sorted(maps.Keys(c.job.Conf)) {
		c.subject = name
		if value := c.job.Conf[name]; slices.Contains(separators, name) && isEscape(value) {
			c.warn("%s is taken letter for letter, backslash and all; have the shell make the character, as in -D %s=$'%[1]s'", value, name)
		}
		if meant, ok := misspelt(name, known); ok {
			c.warn("no such property is known; did you mean %s?", meant)
		}
	}
}

// isEscape reports whether text is like \t, \001 or \u0001.
func isEscape(text string) bool {
	return len(text) >= 2 && text[0] == '\\' && strings.ContainsRune("tnrxu0", rune(text[1]))
}

// delimiterOption catches \t given to the tools that, unlike awk, do not read escapes.
func (c *checker) delimiterOption(argv []string) {
	option := map[string]string{"cut": "-d", "sort": "-t", "join": "-t"}[filepath.Base(argv[0])]
	if option != "" && strings.Contains(strings.Join(argv[1:], ""), option+`\t`) {
		c.warn(`%s takes \t as a backslash and a t; give it a real tab, which a shell spells $'\t'`, argv[0])
	}
}

// misspelt returns the known property that an unknown name is close to.
func misspelt(name string, known []string) (string, bool) {
	if slices.Contains(known, name) {
		return "", false
	}
	// Old and new names get mixed, as in mapreduce.reduce.tasks.
	_, rest, _ := strings.Cut(name, ".")
	for _, mixed := range []string{"mapred." + rest, "mapreduce." + rest} {
		if strings.HasPrefix(name, "mapred") && slices.Contains(known, mixed) {
			return jobconf.CurrentName(mixed), true
		}
	}
	// Closest is slow enough to matter with a -conf file of many properties.
	alike := slices.DeleteFunc(slices.Clone(known), func(k string) bool { return max(len(k)-len(name), len(name)-len(k)) > 3 })
	return jobconf.Closest(name, alike)
}

var separators = []string{
	jobconf.MapInputSeparator, jobconf.MapOutputSeparator, jobconf.ReduceInputSeparator, jobconf.ReduceOutputSeparator,
	jobconf.KeyValueSeparator, jobconf.KeyFieldSeparator, jobconf.SelectionSeparator, jobconf.OutputSeparator, jobconf.RecordDelimiter,
}

// knownProperties lists those that streaming jobs set, and the real ones that resemble them.
func knownProperties() []string {
	known := slices.Concat(separators, []string{
		jobconf.LocalBlockSize, jobconf.ChildEnv, jobconf.IgnoreSubdirs, jobconf.MarkSuccess, jobconf.CommitAlgorithm,
		jobconf.MapInput, jobconf.MapOutput, jobconf.ReduceInput, jobconf.ReduceOutput, jobconf.MapKeyFields, jobconf.ReduceKeyFields,
		jobconf.IgnoreKey, jobconf.NonZeroExitIsFailure, jobconf.ReporterPrefix, jobconf.PartitionFields,
		"mapreduce.job.tags", "mapreduce.job.jar", "mapreduce.job.dir", "mapreduce.job.id", "mapreduce.job.user.name",
		"mapreduce.job.reduce.slowstart.completedmaps", "mapreduce.job.ubertask.enable", "mapreduce.framework.name",
		"mapreduce.task.io.sort.factor", "mapreduce.am.max-attempts", "mapred.child.java.opts", "yarn.app.mapreduce.am.resource.mb",
		"mapred.job.map.memory.mb", "mapred.job.reduce.memory.mb", "mapred.output.dir", "mapred.input.dir",
		"mapred.input.format.class", "mapred.output.format.class", "dfs.replication",
	})
	for _, setting := range []string{"memory.mb", "cpu.vcores", "java.opts", "speculative", "log.level"} {
		known = append(known, "mapreduce.map."+setting, "mapreduce.reduce."+setting)
	}
	for _, old := range jobconf.OldNames() {
		known = append(known, jobconf.CurrentName(old), old)
	}
	return known
}
