package main

import (
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/streaming/streamingtest"
)

func TestTransform(t *testing.T) {
	result, err := streamingtest.Run(newJob(), "home\t1\t\\N\nlost\t\\N\t2.5\n",
		"sqoop.columns=name\tmapId\tx", "sqoop.hbase.row.key=mapId", "sqoop.hbase.column.family=info")
	want := "1:custom\tinfo:name\thome\tinfo:x\t\\N\n"
	if err != nil || result.Output != want || result.Counters["custom-key/Rows with a NULL key"] != 1 {
		t.Errorf("got %+v, %v; want %q", result, err, want)
	}
}

func TestKeyMustBeAColumn(t *testing.T) {
	_, err := streamingtest.Run(newJob(), "1\n", "sqoop.columns=a", "sqoop.hbase.row.key=b")
	if err == nil || !strings.Contains(err.Error(), `names "b"`) {
		t.Errorf("got %v", err)
	}
}
