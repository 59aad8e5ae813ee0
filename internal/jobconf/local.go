package jobconf

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

const runsJava = "it names Java code"

// clusterOptions tell why the local engine refuses an option. The other
// members of [Job.Extra] change only what Hadoop logs.
var clusterOptions = map[string]string{
	"libjars":            runsJava,
	"jt":                 "it names a cluster",
	"tokenCacheFile":     "delegation tokens are for a cluster's tasks",
	"mapdebug":           "debug scripts read a container's logs",
	"reducedebug":        "debug scripts read a container's logs",
	"additionalconfspec": "it is obsolete (-conf replaces it)",
	"background":         "there is no cluster to leave the job with",
}

// A clusterProperty changes a job's result or effects in a way that only Hadoop can.
type clusterProperty struct {
	reason   string
	harmless []string // values that change nothing
}

var clusterProperties = map[string]clusterProperty{
	// Hadoop groups by comparing key objects, which the field comparator does by their bytes.
	GroupComparator: {runsJava, []string{KeyFieldComparator, NewKeyFieldComparator}},
	"mapreduce.job.combiner.group.comparator.class": {runsJava, []string{KeyFieldComparator, NewKeyFieldComparator}},
	"mapreduce.input.pathFilter.class":              {reason: runsJava},
	"mapreduce.job.map.output.collector.class":      {runsJava, []string{"org.apache.hadoop.mapred.MapTask$MapOutputBuffer"}},
	"mapred.output.committer.class":                 {runsJava, []string{"org.apache.hadoop.mapred.FileOutputCommitter"}},
	"stream.io.identifier.resolver.class":           {runsJava, []string{"org.apache.hadoop.streaming.io.IdentifierResolver"}},
	"mapreduce.job.cache.files":                     {reason: "only -files ships files here"},
	"mapreduce.job.cache.archives":                  {reason: "only -archives ships archives here"},
	"mapreduce.map.skip.maxrecords":                 {"bad records are never skipped", []string{"0"}},
	"mapreduce.reduce.skip.maxgroups":               {"bad records are never skipped", []string{"0"}},
	"mapreduce.map.debug.script":                    {reason: clusterOptions["mapdebug"]},
	"mapreduce.reduce.debug.script":                 {reason: clusterOptions["reducedebug"]},
	"mapreduce.job.end-notification.url":            {reason: "no notification would be sent"},
}

// CheckLocal refuses, by name, the first option or property that the local
// engine cannot honour. Java classes given as stages or formats are refused
// by the packages that implement those.
func (j *Job) CheckLocal() error {
	for _, extra := range j.Extra {
		if reason, ok := clusterOptions[extra.Name]; ok && extra != (Option{"jt", "local"}) {
			return NeedsHadoop("-"+extra.Name, reason)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(j.Conf)) {
		value := strings.TrimSpace(j.Conf.Get(name, ""))
		if property, ok := clusterProperties[name]; ok && value != "" && !slices.Contains(property.harmless, value) {
			return NeedsHadoop(name, property.reason)
		}
	}
	return nil
}

// NeedsHadoop returns the error for something that only Hadoop can do.
func NeedsHadoop(what, reason string) error {
	return fmt.Errorf("%s cannot run locally: %s; run the job on Hadoop with `riffle submit`", what, reason)
}

// UnknownClass refuses a Java class that was given for setting (an option or
// a property), and suggests one of the known classes if that was likely meant.
func UnknownClass(setting, class string, known ...string) error {
	short := class[strings.LastIndexByte(class, '.')+1:]
	for _, candidate := range known {
		if strings.EqualFold(short, candidate[strings.LastIndexByte(candidate, '.')+1:]) {
			return fmt.Errorf("%s %s: Hadoop Streaming needs the name %s", setting, class, candidate)
		}
	}
	reason := "this Java class is not built in"
	if candidate, ok := Closest(class, known); ok {
		reason += " (did you mean " + candidate + "?)"
	}
	return NeedsHadoop(setting+" "+class, reason)
}
