//go:build services

package cluster

import (
	"fmt"
	"strings"
	"testing"
)

// Each job gives the same rows under plain Hadoop on YARN, under `riffle run`
// on HDFS, and in a pipe.
func TestJobsUnderPlainHadoop(t *testing.T) {
	for _, job := range []struct{ mapper, reducer, input, counter string }{
		{mapper: "selfjoin-mapper", reducer: "selfjoin-reducer", input: example(t, "family.txt"), counter: "Launched reduce tasks=2"},
		{mapper: "salary-mapper", input: example(t, "users.tsv"), counter: "Map output records=3"},
		{
			mapper: "city-count-mapper", reducer: "city-count-reducer", counter: "Rows without a city=1",
			input: "a\tbeijing\nb\tningde\nc\t\\N\nd\tbeijing\ne\tningde\n",
		},
		{
			mapper: "bulk-prep-mapper", reducer: "bulk-prep-reducer", counter: "Duplicates=1",
			input: example(t, "rows.tsv") + "row1\tlater\n",
		},
	} {
		t.Run(job.mapper, func(t *testing.T) {
			u := newUser(t)
			u.writeBoth("in", job.input)
			pipe, files, stages := job.mapper+" < in", "$BIN/"+job.mapper, "-numReduceTasks 0"
			if job.reducer != "" {
				pipe += " | LC_ALL=C sort | " + job.reducer
				files, stages = files+",$BIN/"+job.reducer, "-numReduceTasks 2 -reducer "+job.reducer
			}
			want := sortedLines(u.sh(0, "("+pipe+") 2>/dev/null"))
			// Splits are cut in the middle of a line.
			args := fmt.Sprintf(`-D mapreduce.input.fileinputformat.split.minsize=%d -files "%s" -mapper %s %s`,
				len(job.input)/2+1, files, job.mapper, stages)

			log := u.sh(0, `hadoop jar "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar `+args+" -input in -output hadoop")
			u.wantText(log, "number of splits:2", job.counter)
			u.wantRows(u.home+"/hadoop", want)

			u.sh(0, strings.ReplaceAll("riffle run "+args+" -input HOME/in -output HOME/riffle", "HOME", u.home))
			u.wantRows(u.home+"/riffle", want)
		})
	}
}
