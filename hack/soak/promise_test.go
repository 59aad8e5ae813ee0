package main

import (
	"syscall"
	"testing"
)

// The soak is worth only as much as its judge.
func TestJudge(t *testing.T) {
	before, after := rows{"a\told", "b\told"}, rows{"a\tnew", "b\tnew"}
	mixed := rows{"a\tnew", "b\told"}
	directory := promise{before: before, after: after}
	mysql := promise{before: before, after: after, table: true}
	hbase := promise{before: before, after: after, table: true, piecemeal: true}
	failed := run{status: 1, output: "riffle: no\n"}
	warned := run{status: 1, output: "riffle: no\nt may have some of the rows.\n"}
	killed := run{status: 137, died: true, signal: syscall.SIGKILL}
	const broken ending = ""

	for name, c := range map[string]struct {
		promise promise
		run     run
		now     rows
		want    ending
	}{
		"success":                 {mysql, run{}, after, succeeded},
		"lost row":                {mysql, run{}, after[:1], broken},
		"doubled row":             {directory, run{}, append(rows{after[0]}, after...), broken},
		"clean failure":           {mysql, failed, before, untouched},
		"silent failure":          {mysql, run{status: 1}, before, broken},
		"crash":                   {mysql, run{status: 1, output: "riffle: no\npanic: oh\n"}, before, broken},
		"unnamed cause":           {mysql, run{status: 1, output: "riffle: no\n", cause: diskFull}, before, broken},
		"failure that wrote":      {mysql, failed, after, broken},
		"unknown outcome":         {mysql, run{status: 3, output: "riffle: no\n"}, after, complete},
		"half a transaction":      {mysql, killed, mixed, broken},
		"emptied table":           {mysql, killed, nil, broken},
		"killed between renames":  {directory, killed, nil, setAside},
		"failure that deleted":    {directory, failed, nil, broken},
		"announced puts":          {hbase, warned, mixed, partial},
		"unannounced puts":        {hbase, failed, mixed, broken},
		"puts that damaged a row": {hbase, warned, rows{"a\tne", "b\told"}, broken},
		"puts that lost a row":    {hbase, warned, after[:1], broken},
	} {
		if got, err := c.promise.judge(&c.run, c.now); got != c.want || (err != nil) != (c.want == broken) {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}
