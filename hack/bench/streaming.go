package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"runtime"
)

// A streamingJob is one job, spelt for each tool that can run it.
type streamingJob struct {
	input           string
	mapper, reducer string
	generic         string // Hadoop's generic options, which must come first
	extra           string // more streaming options
	sortFlags       string
}

const (
	readParts = "cat out/part-*"
	readFile  = "cat out.txt"
)

func (j streamingJob) args() string {
	return fmt.Sprintf("%s -input %s -mapper %s -reducer %s %s", j.generic, j.input, quote(j.mapper), quote(j.reducer), j.extra)
}

// trial has riffle run the job into the directory out.
func (j streamingJob) trial(size string, sortedBy int, peers ...Peer) Trial {
	return Trial{Size: size, Result: readParts, SortedBy: sortedBy, Ours: j.riffle("out"), Peers: peers}
}

func (j streamingJob) riffle(output string) Contender {
	return Contender{Run: "riffle run -quiet " + j.args() + " -output " + output}
}

// sortSettings are GNU sort's default and its most generous setting.
var sortSettings = []string{"", fmt.Sprintf("-S 4G --parallel=%d", runtime.NumCPU())}

// pipeline is map | sort | reduce, with each of the given settings of sort.
func (j streamingJob) pipeline(need float64, settings ...string) Peer {
	if len(settings) == 0 {
		settings = sortSettings
	}
	peer := Peer{Name: "sort pipeline", Need: need}
	for _, setting := range settings {
		run := fmt.Sprintf("%s <%s | LC_ALL=C sort %s %s | %s >out.txt", j.mapper, j.input, setting, j.sortFlags, j.reducer)
		peer.Variants = append(peer.Variants, Contender{Variant: cmp.Or(setting, "default"), Run: run, Result: readFile})
	}
	return peer
}

// hadoop is the real hadoop-streaming.jar in local mode, tuned.
func (j streamingJob) hadoop(e *Env, need float64, output string) Peer {
	e.Services("hdfs") // This is what installs Hadoop.
	const sortMiB = 400
	cores := runtime.NumCPU()
	run := fmt.Sprintf(`HADOOP_CLIENT_OPTS='-Xmx%dm -XX:+UseParallelGC' mapred streaming -fs file:/// -jt local -D hadoop.tmp.dir="$PWD"/tmp`+
		" -D mapreduce.local.map.tasks.maximum=%d -D mapreduce.local.reduce.tasks.maximum=%[2]d -D fs.local.block.size=%d"+
		" -D mapreduce.task.io.sort.mb=%d -D mapreduce.client.completion.pollinterval=50 -D mapreduce.client.progressmonitor.pollinterval=50 %s -output %s",
		3000+2*sortMiB*cores, cores, 128<<20, sortMiB, j.args(), output)
	return Peer{Name: "Hadoop local mode", Need: need, Variants: []Contender{{Run: run}}}
}

// duckDB takes each variant's Run as a query, with the view t over a file of two text columns.
func duckDB(e *Env, file, first, second string, queries ...Contender) Peer {
	const version = "1.5.1"
	duckdb, err := exec.LookPath("duckdb")
	if err != nil {
		duckdb = e.Made("duckdb-"+version, `micromamba create -y -q -p "$OUT" -c conda-forge duckdb-cli=`+version) + "/bin/duckdb"
	}
	peer := Peer{Name: "DuckDB " + e.Shell(quote(duckdb)+" --version | cut -d ' ' -f 1"), Need: 1}
	for _, query := range queries {
		sql := fmt.Sprintf(`SET preserve_insertion_order = false; CREATE VIEW t AS FROM read_csv('%s', auto_detect = false, header = false,`+
			` delim = '\t', quote = '', escape = '', nullstr = '\N', columns = {'%s': 'VARCHAR', '%s': 'VARCHAR'});`+
			` COPY (%s) TO 'out.txt' (FORMAT csv, DELIMITER '\t', HEADER false)`, file, first, second, query.Run)
		peer.Variants = append(peer.Variants, Contender{Variant: query.Variant, Run: fmt.Sprintf(`%s -c "%s"`, quote(duckdb), sql), Result: readFile})
	}
	return peer
}
