package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
)

func init() {
	register(Area{
		Name: "shapes", Title: "Other shapes of data and job",
		Note: "Unusual inputs and tasks, beside the same `sort` pipeline. " +
			"The awk and Python jobs run the same scripts on both sides. " +
			"Against 200 reducers the pipeline still runs one, and writes one file.",
		Workloads: []Workload{
			{"riffle-sort", "`riffle sort` on 100-byte records", sortCommand("records", 3_000_000, records(100), "", 1)},
			{"riffle-sort-tiny", "`riffle sort` on a small file", sortCommand("records", 1_000, records(100), "", 1)},
			{"riffle-sort-numeric", "`riffle sort -k2,2nr`", sortCommand("scores", 3_000_000, scores, `-t $'\t' -k2,2nr`, 2)},
			{"pipe", "Self-join in a pipe, with `riffle sort`", selfJoinInAPipe},
			{"selfjoin-large", "Self-join, ten times the size", largeSelfJoin},
			{"short-records", "Four-byte records", catToCat("short", 5_000_000, shortRecords, 2)},
			{"long-records", "64 KiB records", catToCat("long", 5_000, records(64<<10), 2)},
			{"one-key", "One key", catToCat("one-key", 3_000_000, oneKey, 2)},
			{"cjk", "Chinese text", catToCat("chinese", 3_000_000, chinese, 2)},
			{"many-reducers", "200 reducers", manyReducers},
			{"awk", "Word count in awk", wordCount("echo awk -f", 500_000, "count-map.awk", "count-reduce.awk")},
			{"python", "Word count in Python", wordCount(findPython, 300_000, "count_map.py", "count_reduce.py")},
		},
	})
}

func shortRecords(dst []byte, _ int, random *rand.Rand) []byte { return appendRandom(dst, 3, random) }

func oneKey(dst []byte, _ int, random *rand.Rand) []byte {
	return appendRandom(append(dst, "key\t"...), 45, random)
}

func sortCommand(name string, fullRows int, generate Generator, flags string, sortedBy int) func(*Env) Trial {
	return func(e *Env) Trial {
		rows := e.Rows(fullRows)
		input := e.Data(name, rows, generate)
		arguments := fmt.Sprintf(" %s %s >out.txt", flags, input)
		gnu := Peer{Name: "GNU sort", Need: 2}
		for _, setting := range sortSettings {
			gnu.Variants = append(gnu.Variants, Contender{Variant: cmp.Or(setting, "default"), Run: "LC_ALL=C sort -s " + setting + arguments})
		}
		return Trial{
			Size: e.Size(rows, input), Result: readFile, SortedBy: sortedBy,
			Ours: Contender{Run: "riffle sort" + arguments}, Peers: []Peer{gnu},
		}
	}
}

func selfJoinInAPipe(e *Env) Trial {
	job, size := selfJoinOf(e, 10_000_000)
	ours := Contender{Run: fmt.Sprintf("%s <%s | riffle sort | %s >out.txt", job.mapper, job.input, job.reducer)}
	return Trial{Size: size, Result: readFile, Ours: ours, Peers: []Peer{job.pipeline(2)}}
}

func largeSelfJoin(e *Env) Trial {
	job, size := selfJoinOf(e, 100_000_000)
	return job.trial(size, 0, job.pipeline(2), selfJoinInDuckDB(e, job.input))
}

func manyReducers(e *Env) Trial {
	input, size := recordFile(e, 3_000_000)
	job := catJob(input)
	job.extra = "-numReduceTasks 200"
	return job.trial(size, 0, job.pipeline(2))
}

// findPython looks past the wrapper of a version manager, which is slow to start.
const findPython = "python3 -c 'import sys; print(sys.executable)'"

// wordCount runs two of the scripts with the interpreter that find prints.
func wordCount(find string, fullRows int, mapper, reducer string) func(*Env) Trial {
	return func(e *Env) Trial {
		rows, interpreter := e.Rows(fullRows), e.Shell(find)
		job := streamingJob{
			input: e.Data("sentences", rows, sentences), generic: "-files " + mapper + "," + reducer,
			mapper: interpreter + " " + mapper, reducer: interpreter + " " + reducer,
		}
		trial := job.trial(e.Size(rows, job.input), 1, job.pipeline(2))
		trial.Setup = `cp "$ROOT"/hack/bench/scripts/count* .`
		return trial
	}
}
