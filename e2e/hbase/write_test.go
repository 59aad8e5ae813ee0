//go:build services

package hbase

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestWriteRowsAndCells(t *testing.T) {
	t.Parallel()
	table := newTable(t, "f,VERSIONS=3 g", "b")
	write(t, table.URL("columns=g:y,f:x&timestamp=100"), "c\\0\xff\t\\t\\n\\\\N\t\\N\r\na\t\t北京\nnothing\t\\N\t\\N\n").succeeds()
	write(t, table.URL("format=cells&timestamp=200"), "a\tf:x\t50\tolder\na\tf:x\t\\N\tnewer\nb\tg:\\t:\t\t1\n").succeeds()
	want := []cell{
		{Row: "a", Column: "f:x", Timestamp: 200, Value: "newer"},
		{Row: "a", Column: "f:x", Timestamp: 100, Value: "北京"},
		{Row: "a", Column: "f:x", Timestamp: 50, Value: "older"},
		{Row: "a", Column: "g:y", Timestamp: 100, Value: ""},
		{Row: "b", Column: "g:\t:", Timestamp: 200, Value: "1"},
		{Row: "c\x00\xff", Column: "g:y", Timestamp: 100, Value: "\t\n\\N"},
	}
	if got := table.Dump("versions"); !slices.Equal(got, want) {
		t.Errorf("got %#v, want %#v", got, want)
	}

	write(t, table.URL("columns=f:x,g:y&nulls=delete"), "a\t\\N\tkept\n").succeeds()
	write(t, table.URL("format=cells&nulls=delete"), "b\tg:\\t:\t\\N\t\\N\n").succeeds()
	expectValues(t, table, map[string]string{"a g:y": "kept", "c\x00\xff g:y": "\t\n\\N"})
}

func TestLaterLineWins(t *testing.T) {
	t.Parallel()
	for _, nulls := range []string{"skip", "delete"} {
		table := newTable(t, "f", rowKey(3000))
		random := rand.New(rand.NewPCG(1, 2))
		var rows strings.Builder
		want := make(map[string]string)
		for n := range 30000 {
			row := rowKey(random.IntN(9000))
			rows.WriteString(row)
			for _, column := range []string{" f:a", " f:b"} {
				if random.IntN(3) > 0 {
					want[row+column] = fmt.Sprint(n)
					fmt.Fprint(&rows, "\t", n)
					continue
				}
				if rows.WriteString("\t\\N"); nulls == "delete" {
					delete(want, row+column)
				}
			}
			rows.WriteString("\n")
		}
		write(t, table.URL("columns=f:a,f:b&nulls="+nulls), rows.String()).succeeds()
		expectValues(t, table, want)
	}
}

func TestCreate(t *testing.T) {
	t.Parallel()
	table := hbasepeer.Unused(t, testenv.HBase(t), testenv.Unique("space")+":io")
	url := table.URL("columns=f:a&create=true&regions=4")
	script(t, `hbase-io describe "$1" write`, url).succeeds()
	write(t, url, "a\t1\t2\n").fails("expected 2 tab-separated fields")
	write(t, table.URL("format=cells&create=true"), "").succeeds()
	if table.Exists() {
		t.Fatal("the table was created before there was anything to write")
	}

	rows := numberedRows(100, 3)
	write(t, url, rows).succeeds()
	expectRows(t, table, rows)
	var starts []string
	for _, region := range table.Regions() {
		starts = append(starts, region.Start)
	}
	if want := []string{"", rowKey(25), rowKey(50), rowKey(75)}; !slices.Equal(starts, want) {
		t.Errorf("regions start at %q, want %q", starts, want)
	}

	write(t, table.URL("format=cells&create=true"), "a\tg:b\t1\tv\n").succeeds()
	if got := table.Families(); !slices.Equal(got, []string{"f", "g"}) {
		t.Errorf("the families are %q, want f and g", got)
	}
}

func TestWritersRaceToCreate(t *testing.T) {
	t.Parallel()
	table := hbasepeer.Unused(t, testenv.HBase(t), "io")
	script(t, `printf '%s\n' a b c | xargs -P3 -I{} hbase-io write "$1" -- printf '{}\t1\n'`, table.URL("columns=f:a&create=true")).succeeds()
	expectRows(t, table, "a\t1\nb\t1\nc\t1\n")
}

func TestBadInputWritesNothing(t *testing.T) {
	t.Parallel()
	table := newTable(t, "f")
	url, good := table.URL("columns=f:a"), numberedRows(10000, 1)
	write(t, url, good+"a\n").fails(":10001: expected 2 tab-separated fields (key, f:a), found 1")
	write(t, url, good+"\\N\t1\n").fails(":10001: the row key is NULL")
	write(t, url, good+"a\t"+strings.Repeat("x", 10<<20)+"\n").fails(":10001: the cell f:a has", "max-cell-size")
	write(t, url, good+"a\t1").fails("cut off")
	write(t, table.URL("format=cells"), "a\tf:a\t1\tv\nz\tq:a\t1\tv\n").fails(`no column family "q"`)
	script(t, `hbase-io write "$1" -- sh -c 'printf "a\t1\n"; exit 3'`, url).fails("3")
	script(t, `hbase-io read "$2" | hbase-io write "$1"`, url, table.URL("columns=q:a")).fails("an earlier program in the pipe failed")
	expectRows(t, table, "")
}

func TestServerRefusesARow(t *testing.T) {
	t.Parallel()
	table := newTable(t, "f")
	write(t, table.URL("columns=f:a&max-cell-size=20000000"), "a\t"+strings.Repeat("x", 11<<20)+"\n").fails("exceeds limit", "writing them all again with timestamp=")
}
