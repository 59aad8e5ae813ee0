//go:build services

package bulkload

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
)

var sampleCells = []string{
	"row1 cf:colb N", "row2 cf:colb M", "row3 cf:colb B", "row4 cf:colb V", "row5 cf:colb N", "row6 cf:colb M", "row7 cf:colb B",
}

func TestTheJob(t *testing.T) {
	t.Parallel()
	const job = ` -output "$TABLE?columns=cf:colb&mode=bulk" $PREP`
	for name, script := range map[string]string{
		"run": `riffle run -input "$EXAMPLES/rows.tsv"` + job,
		// The script must not need riffle.
		"script": `riffle submit -dry-run -input "file:$EXAMPLES/rows.tsv"` + job + ` >job.sh
			if grep -E '(^|[ /])riffle ' job.sh; then exit 1; fi; sh job.sh`,
		"pipe": `bulk-prep-mapper <"$EXAMPLES/rows.tsv" | riffle sort | bulk-prep-reducer | hbase-io write "$TABLE?columns=cf:colb&mode=bulk"`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "cf,VERSIONS=5", "row4")
			s.run(script)
			s.expect(sampleCells...)
			s.expectStoreFiles(1, 1)
		})
	}
}

// The file is cut into two maps, each with a line for every key. The boundary
// and some keys sort otherwise when they are escaped.
func TestTheLaterLineWinsOnBothEngines(t *testing.T) {
	t.Parallel()
	for _, engine := range []string{"run", "submit"} {
		t.Run(engine, func(t *testing.T) {
			s := newScene(t, "cf,VERSIONS=5", "row4\t")
			s.write("rows.csv", strings.Repeat("row1,x\nrow2,x\nrow3,x\nrow4,x\nrow4\tz,x\nrow4!,x\nrow5,x\nrow6,x\nrow7,x\n", 20)+
				"row7,B\nrow6,M\nrow5,N\nrow4!,2\nrow4\tz,1\nrow4,V\nrow3,B\nrow2,M\nrow1,N\n")
			output := s.run(`riffle ` + engine + ` -D importtsv.separator=, -input "file:$PWD/rows.csv" -output "$TABLE?columns=cf:colb&mode=bulk" $PREP`)
			s.expect(slices.Insert(slices.Clone(sampleCells), 4, "row4\tz cf:colb 1", "row4! cf:colb 2")...)
			s.expectStoreFiles(1, 1)
			s.expectCounts(output, map[string]int{"Lines": 189, "Rows": 9, "Duplicates": 180, "Cells": 9})
		})
	}
}

func (s *scene) expectCounts(summary string, counts map[string]int) {
	s.t.Helper()
	for name, n := range counts {
		if !regexp.MustCompile(fmt.Sprintf(`(?i)\b%s:? +%d\b|\b%[2]d +%[1]s\b`, name, n)).MatchString(summary) {
			s.t.Errorf("the summary does not count %d %s:\n%s", n, name, summary)
		}
	}
}

func TestImportTsvsColumnList(t *testing.T) {
	s := newScene(t, "f,VERSIONS=5 g", "b")
	s.write("rows.txt", "Ann|5|a|Oslo\nBob|5|b\nAnne|9|a\nAnna|5|a\n")
	s.run(`riffle run -D importtsv.columns=f:name,HBASE_TS_KEY,HBASE_ROW_KEY,g -D 'importtsv.separator=|' -input rows.txt -output "$TABLE?mode=bulk" $PREP`)
	want := []hbasepeer.Cell{
		{Row: "a", Column: "f:name", Timestamp: 9, Value: "Anne"}, {Row: "a", Column: "f:name", Timestamp: 5, Value: "Anna"},
		{Row: "a", Column: "g:", Timestamp: 5, Value: "Oslo"}, {Row: "b", Column: "f:name", Timestamp: 5, Value: "Bob"},
	}
	if got := s.Dump("versions"); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	s.expectStoreFiles(2, 1)
}

func TestMalformedLines(t *testing.T) {
	s := newScene(t, "f")
	s.write("rows.tsv", "a\t1\nb\t2\nc 3\nd\t4\n")
	const job = ` -input rows.tsv -output "$TABLE?columns=f:q&mode=bulk" $PREP`
	s.refuse(`riffle run`+job, "rows.tsv", `"c 3"`, "importtsv.skip.bad.lines=true")
	s.refuse(`bulk-prep-mapper <rows.tsv | riffle sort | bulk-prep-reducer | hbase-io write "$TABLE?columns=f:q&mode=bulk"`, "input record 3")
	s.refuse(`printf 'a\t1\nb\t2\t3\n' | hbase-io write "$TABLE?columns=f:q&mode=bulk&hfiles=kept"`, ":2: expected 2")
	s.refuse(`riffle run -D importtsv.dry.run=true`+job, "no setting importtsv.dry.run")
	s.refuse(`riffle run -input rows.tsv -output "$TABLE?columns=nope:q&mode=bulk" $PREP`, "nope")
	s.expect()
	s.expectCounts(s.run(`test ! -e kept; riffle run -D importtsv.skip.bad.lines=true`+job), map[string]int{"Bad lines": 1})
	s.expect("a f:q 1", "b f:q 2", "d f:q 4")
}

func TestANewTableIsCutByTheData(t *testing.T) {
	t.Parallel()
	for name, job := range map[string]string{"bulk-prep": "$PREP", "any job": "-mapper cat -reducer cat"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			file, cells := numbered(4000)
			s.write("rows.tsv", file)
			const table = ` -input rows.tsv -output "$TABLE?columns=f:q&mode=bulk&create=true&regions=4" `
			if s.refuse(`riffle run -D mapreduce.reduce.maxattempts=1` + table + `-mapper cat -reducer 'sh -c "cat; false"'`); s.Exists() {
				t.Error("a job that failed has made the table")
			}
			s.run(`riffle run` + table + job)
			s.expect(cells...)
			s.expectStoreFiles(1, 1, 1, 1)
			for i, region := range s.Regions()[1:] {
				if low, high := fmt.Sprintf("row%05d", i*1000+900), fmt.Sprintf("row%05d", i*1000+1100); region.Start < low || region.Start > high {
					t.Errorf("region %d starts at %s", i+1, region.Start)
				}
			}
		})
	}
}

func TestAnotherJobKeepsItsOneReducer(t *testing.T) {
	s := newScene(t, "f", "m")
	s.write("words.txt", "zebra\napple\nmango\n")
	s.write("rank.awk", `{ print $1 "\t" NR } END { print "\\0all\t" NR }`)
	s.run(`riffle run -files rank.awk -input words.txt -output "$TABLE?columns=f:q&mode=bulk" -mapper cat -reducer 'awk -f rank.awk'`)
	s.expect("\x00all f:q 3", "apple f:q 1", "mango f:q 2", "zebra f:q 3")
	s.expectStoreFiles(1, 1)
}

// The first attempt is killed with kill -9 after it has finished a region's file.
func TestARetriedTask(t *testing.T) {
	s := newScene(t, "f,VERSIONS=5", "b")
	s.write("rows.tsv", "a\t1\nb\t2\nc\t3\n")
	s.write("flaky.sh", `case $mapreduce_task_attempt_id in *_0)
		printf 'a\tfirst\naa\tfirst\nb\tfirst\nc\tfirst\n'
		until test -e "${mapreduce_task_output_dir#file:}"/f/*1; do sleep 0.05; done
		touch "$1"; kill -9 $PPID; exit 1
	esac; cat`)
	s.run(`riffle run -files flaky.sh -input rows.tsv -output "$TABLE?columns=f:q&mode=bulk" -mapper cat -reducer "sh flaky.sh $PWD/killed"; test -e killed`)
	s.expect("a f:q 1", "b f:q 2", "c f:q 3")
	s.expectStoreFiles(1, 1)
}

func TestABulkLoadCanDelete(t *testing.T) {
	s := newScene(t, "f")
	s.Put(hbasepeer.Cell{Row: "a", Column: "f:x", Timestamp: 1, Value: "old"}, hbasepeer.Cell{Row: "a", Column: "f:y", Timestamp: 1, Value: "old"})
	s.run(`printf 'a\t\\N\tnew\n' | hbase-io write "$TABLE?columns=f:x,f:y&mode=bulk&nulls=delete"`)
	s.expect("a f:y new")
	if old := s.run(`hbase-io read "$TABLE?columns=f:x&until=2"`); old != "" {
		t.Errorf("a scan of the past finds the deleted cell: %q", old)
	}
}

// The first file is cut into several maps, of which the last starts further in than the second file's.
func TestTheLaterFileWinsInACopy(t *testing.T) {
	s := newScene(t, "cf")
	s.write("a.tsv", strings.Repeat("row1\told\n", 30))
	s.write("b.tsv", "row1\tnew\n")
	s.run(`riffle run -D mapreduce.job.maps=4 -input a.tsv -input b.tsv -output "$TABLE?columns=cf:colb&mode=bulk"`)
	s.expect("row1 cf:colb new")
}
