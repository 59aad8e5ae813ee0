//go:build services

package hbase

import (
	"slices"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func newMembers(t *testing.T) *hbasepeer.Table {
	members := newTable(t, "address info", "member3")
	members.Put(
		cell{Row: "member1", Column: "address:city", Value: "beijing"},
		cell{Row: "member1", Column: "address:country", Value: "china"},
		cell{Row: "member2", Column: "address:city", Value: "ningde"},
		cell{Row: "member3", Column: "info:age", Value: "24"},
		cell{Row: "member4", Column: "address:city", Value: "beijing"},
		cell{Row: "member5", Column: "address:city", Value: "ningde"},
	)
	return members
}

const cityCountJob = `-input "$1" -output "$2" -mapper city-count-mapper -reducer city-count-reducer`

func TestCityCount(t *testing.T) {
	t.Parallel()
	members := newMembers(t)
	for name, text := range map[string]string{
		"run":    "riffle run " + cityCountJob,
		"submit": "riffle submit " + cityCountJob,
		"script": "riffle submit -dry-run " + cityCountJob + ` >job.sh
			mkdir trap; printf '#!/bin/sh\nexit 99\n' >trap/riffle; chmod +x trap/riffle
			PATH=$PWD/trap:$PATH sh job.sh`,
		"pipe": `hbase-io read "$1" | city-count-mapper | riffle sort | city-count-reducer | hbase-io write "$2"`,
		// Every task fails once, after it has printed all its output.
		"retried tasks": `printf '#!/bin/sh\n"$@" && case $mapreduce_task_attempt_id in *_0) exit 1; esac\n' >flaky; chmod +x flaky
			riffle run -D mapreduce.map.maxattempts=2 -D mapreduce.reduce.maxattempts=2 -files flaky \
				-input "$1" -output "$2" -mapper 'flaky city-count-mapper' -reducer 'flaky city-count-reducer'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := newTable(t, "content,VERSIONS=5")
			job(t, text, members.URL("columns=address:city"), result.URL("columns=content:count")).succeeds()
			expectRows(t, result, "beijing\t2\nningde\t2\n")
			expectValues(t, result, map[string]string{"beijing content:count": "2", "ningde content:count": "2"})
		})
	}
}

func TestFailedJobWritesNothing(t *testing.T) {
	t.Parallel()
	members, result := newMembers(t), newTable(t, "content")
	job(t, `printf '#!/bin/sh\ncity-count-reducer; exit 7\n' >failing; chmod +x failing
		riffle run -files failing -input "$1" -output "$2" -mapper city-count-mapper -reducer failing`,
		members.URL("columns=address:city"), result.URL("columns=content:count")).fails("7")
	expectRows(t, result, "")
}

func TestJobCopiesATable(t *testing.T) {
	t.Parallel()
	members, copied := newMembers(t), hbasepeer.Unused(t, testenv.HBase(t), "io")
	members.Put(cell{Row: "\xef\xbb\xbf\x00\t\n", Column: "info:\r", Timestamp: 5, Value: ""})
	const copyJob = `riffle run -input "$1" -output "$2" -mapper cat`
	job(t, copyJob, members.URL("format=cells&start=a&stop=a"), copied.URL("format=cells&columns=info,address&create=true")).succeeds()
	expectRows(t, copied, "")
	job(t, copyJob, members.URL("format=cells"), copied.URL("format=cells")).succeeds()
	if got, want := copied.Dump(), members.Dump(); !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
