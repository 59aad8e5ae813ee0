package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

func init() {
	register(Area{
		Name: "local", Title: "Jobs on one machine",
		Note: "`riffle run`, the pipeline `map | LC_ALL=C sort | reduce` and Hadoop run the same executables. " +
			"GNU sort gets the better of its default and `-S 4G --parallel`; DuckDB runs the same query on the same file. " +
			hadoopNote + " Riffle's time includes syncing its output to disk; no peer syncs.",
		Workloads: []Workload{
			{"sort", "100-byte records, `cat` to `cat`", sortRecords},
			{"selfjoin", "Self-join", selfJoin},
			{"skewed", "Count of skewed keys, with no combining", countSkewed},
			{"city-count", "City count", countCities},
			{"urls", "URL keys with long shared prefixes", catToCat("urls", 3_000_000, urls, 3)},
			{"sorted", "Sorted input", catToCat("sorted", 5_000_000, orderedRecords(1e9, 7), 3)},
			{"reversed", "Reversed input", catToCat("reversed", 5_000_000, orderedRecords(9e9, -7), 3)},
			{"numeric", "Sorted by `-k2,2nr`", sortNumbers},
			{"spill", "Data ten times `-memory`", sortBeyondMemory},
			{"nine-lines", "The nine-line self-join", nineLines},
		},
	})
}

// catJob only sorts.
func catJob(input string) streamingJob {
	return streamingJob{input: input, mapper: "cat", reducer: "cat"}
}

// catToCat sorts generated rows beside the pipeline.
func catToCat(name string, fullRows int, generate Generator, need float64) func(*Env) Trial {
	return func(e *Env) Trial {
		rows := e.Rows(fullRows)
		job := catJob(e.Data(name, rows, generate))
		return job.trial(e.Size(rows, job.input), 1, job.pipeline(need))
	}
}

// recordFile returns a file of 100-byte records, and its size in words.
func recordFile(e *Env, fullRows int) (path, size string) {
	rows := e.Rows(fullRows)
	path = e.Data("records", rows, records(100))
	return path, e.Size(rows, path)
}

func sortRecords(e *Env) Trial {
	input, size := recordFile(e, 10_000_000)
	job := catJob(input)
	return job.trial(size, 1, job.pipeline(4), job.hadoop(e, 15, "out"))
}

func selfJoinJob(input string) streamingJob {
	return streamingJob{input: input, mapper: "selfjoin-mapper", reducer: "selfjoin-reducer"}
}

func selfJoinOf(e *Env, fullRows int) (job streamingJob, size string) {
	rows := e.Rows(fullRows)
	job = selfJoinJob(e.Data("family", rows, family(rows)))
	return job, e.Size(rows, job.input)
}

func selfJoin(e *Env) Trial {
	job, size := selfJoinOf(e, 10_000_000)
	return job.trial(size, 0, job.pipeline(4), selfJoinInDuckDB(e, job.input), job.hadoop(e, 15, "out"))
}

func selfJoinInDuckDB(e *Env, input string) Peer {
	const query = "SELECT a.child, b.parent FROM %s a JOIN %[1]s b ON a.parent = b.child"
	return duckDB(e, input, "child", "parent",
		Contender{Variant: "two scans", Run: fmt.Sprintf(query, "t")},
		Contender{Variant: "one scan", Run: "WITH m AS MATERIALIZED (FROM t) " + fmt.Sprintf(query, "m")})
}

func countSkewed(e *Env) Trial {
	rows := e.Rows(30_000_000)
	job := streamingJob{input: e.Data("skewed", rows, skewedCounts), mapper: "cat", reducer: "city-count-reducer"}
	return job.trial(e.Size(rows, job.input), 1, job.pipeline(4), job.hadoop(e, 15, "out"))
}

func countCities(e *Env) Trial {
	rows := e.Rows(30_000_000)
	job := streamingJob{input: e.Data("members", rows, members), mapper: "city-count-mapper", reducer: "city-count-reducer"}
	duck := duckDB(e, job.input, "rowkey", "city", Contender{Run: "SELECT city, count(*) FROM t WHERE city IS NOT NULL GROUP BY city"})
	// The mapper leaves next to nothing to sort, so the pipeline sets no target.
	return job.trial(e.Size(rows, job.input), 0, duck, job.pipeline(0, ""), job.hadoop(e, 15, "out"))
}

func sortNumbers(e *Env) Trial {
	rows := e.Rows(3_000_000)
	job := catJob(e.Data("scores", rows, scores))
	job.generic = "-D stream.num.map.output.key.fields=2 -D mapreduce.partition.keycomparator.options=-k2,2nr" +
		" -D mapreduce.job.output.key.comparator.class=" + hadoopLib + "KeyFieldBasedComparator"
	job.sortFlags = `-s -t $'\t' -k2,2nr`
	return job.trial(e.Size(rows, job.input), 2, job.pipeline(3))
}

func sortBeyondMemory(e *Env) Trial {
	input, size := recordFile(e, 10_000_000)
	memory := fmt.Sprintf("%dM", max(e.Rows(95), 16)) // A tenth of 1 GB, in MiB.
	job := catJob(input)
	job.extra = "-memory " + memory
	return job.trial(size+", in "+memory, 1, job.pipeline(2, "-S "+memory))
}

func nineLines(e *Env) Trial {
	job := selfJoinJob(quote(filepath.Join(os.Getenv("ROOT"), "examples", "family.txt")))
	trial := job.trial("9 lines", 0, job.pipeline(0, ""), job.hadoop(e, 100, "out"))
	trial.Limit = 20 * time.Millisecond
	return trial
}
