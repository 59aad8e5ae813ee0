//go:build services

package hbase

import (
	"fmt"
	"strings"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestReadOptions(t *testing.T) {
	t.Parallel()
	table := hbasepeer.Create(t, testenv.HBase(t), testenv.Unique("space")+":io", "f,VERSIONS=3 g", "b", "b\x00,\xff", "\xff")
	table.Put(
		cell{Row: "a", Column: "f:x", Timestamp: 10, Value: "old"},
		cell{Row: "a", Column: "f:x", Timestamp: 20, Value: "new"},
		cell{Row: "a", Column: "g:", Timestamp: 20, Value: ""},
		cell{Row: "b", Column: "f:y,\xfe", Timestamp: 30, Value: `\N`},
		cell{Row: "b\x00,\xff", Column: "f:x", Timestamp: 30, Value: "\t\n\r\x00\\\xff"},
		cell{Row: "c", Column: "f:x", Timestamp: 86400000, Value: "北京"},
		cell{Row: "\xff\xff", Column: "g:", Timestamp: 30, Value: "last"},
	)
	const a, binary, c = "a\tnew\n", "b\\0,\xff\t\\t\\n\\r\\0\\\\\xff\n", "c\t北京\n"
	for options, want := range map[string]string{
		"columns=f:x":                           a + binary + c,
		`columns=g:,f:y\x2C\xFE&stop=c`:         "a\t\t\\N\nb\t\\N\t\\\\N\n",
		"columns=f:x&start=b&stop=c":            binary,
		"columns=f:x&start=c&stop=c":            "",
		`columns=f:x&prefix=b\x00`:              binary,
		"columns=f:x&prefix=b%00,%FF":           binary,
		"columns=f:x&prefix=a&start=b":          "",
		`columns=g:&prefix=\xFF`:                "\xff\xff\tlast\n",
		"columns=f:x&until=20":                  "a\told\n",
		"columns=f:x&since=20&until=1970-01-02": a + binary,
		"columns=f:x&since=1970-01-02":          c,
		"format=cells&stop=b":                   "a\tf:x\t20\tnew\na\tg:\t20\t\n",
		`format=cells&columns=f,f:x&stop=b\x00`: "a\tf:x\t20\tnew\nb\tf:y,\xfe\t30\t\\\\N\n",
		"format=cells&columns=g,f:x&stop=b":     "a\tf:x\t20\tnew\na\tg:\t20\t\n",
	} {
		t.Run(options, func(t *testing.T) {
			expectText(t, read(t, table.URL(options)), want)
			bySplits := script(t, `hbase-io splits "$1" | while read -r split; do hbase-io read "$split"; done`, table.URL(options))
			expectText(t, bySplits.succeeds(), want)
		})
	}
	expectText(t, script(t, `hbase-io splits "$1" | grep -c .`, table.URL("format=cells")).succeeds(), "4\n")
	expectText(t, read(t, "hbase:///"+table.Name+"?columns=f:x&stop=b"), a)
}

func TestRowsWiderThanAReply(t *testing.T) {
	t.Parallel()
	table := newTable(t, "f")
	var cells strings.Builder
	for row, width := range []int{1, 45, 2} {
		for n := range width {
			fmt.Fprintf(&cells, "%s\tf:%02d\t7\t%s\n", rowKey(row), n, strings.Repeat(string(rune('a'+n%26)), 1<<20))
		}
	}
	write(t, table.URL("format=cells"), cells.String()).succeeds()
	if rows, count := table.Count(); rows != 3 || count != 48 {
		t.Errorf("the table has %d rows and %d cells, want 3 and 48", rows, count)
	}
	expectText(t, read(t, table.URL("format=cells")), cells.String())

	var columns []string
	want := rowKey(1)
	for n := 11; n >= 0; n-- {
		columns = append(columns, fmt.Sprintf("f:%02d", n))
		want += "\t" + strings.Repeat(string(rune('a'+n)), 1<<20)
	}
	expectText(t, read(t, table.URL("prefix="+rowKey(1)+"&columns="+strings.Join(columns, ","))), want+"\n")
}

func TestLongestRowKey(t *testing.T) {
	t.Parallel()
	table := newTable(t, "f", "k")
	key := strings.Repeat("k", 32767)
	write(t, table.URL("columns=f:a"), key+"\t1\n").succeeds()
	expectValues(t, table, map[string]string{key + " f:a": "1"})
	expectText(t, read(t, table.URL("columns=f:a&start="+key)), key+"\t1\n")
}
