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
			"The awk and Python jobs run the same scripts on both sides.",
		Workloads: []Workload{
			{"riffle-sort", "`riffle sort` on 100-byte records", sortCommand("records", records(100), "", 1)},
			{"riffle-sort-numeric", "`riffle sort -k2,2nr`", sortCommand("scores", scores, `-t $'\t' -k2,2nr`, 2)},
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

func sortCommand(name string, generate Generator, flags string, sortedBy int) func(*Env) Trial {
	return func(e *Env) Trial {
		rows := e.Rows(3_000_000)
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
