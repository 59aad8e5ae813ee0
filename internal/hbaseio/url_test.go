package hbaseio

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

func parse(text string, access sidecar.Access) (*URL, error) {
	raw, err := sidecar.ParseURL(text)
	if err != nil {
		return nil, err
	}
	return NewStore(sidecar.Monitor{}).parseURL(raw, access)
}

func mustParse(t testing.TB, options string, access sidecar.Access) *URL {
	t.Helper()
	u, err := parse("hbase://zk/t?"+options, access)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestRefusedURLs(t *testing.T) {
	for access, cases := range map[sidecar.Access]map[string]string{
		sidecar.Reading: {
			"":                              "names no table",
			"a/b":                           "not an HBase table name",
			"t":                             "names no columns",
			"t?columns=f":                   "bare family f",
			"t?columns=f:a,":                "not a column family's name",
			"t?columns=f:a,f:a":             "names f:a twice",
			"t?columns=f:a&format=json":     "one of rows, cells",
			"t?columns=f:a&start=9&stop=10": "comes after stop",
			"t?columns=f:a&since=yesterday": "milliseconds since 1970",
			"t?columns=f:a&since=5&until=5": "later than since",
			"t?columns=f:a&timestamp=5":     "unknown option timestamp",
		},
		sidecar.Writing: {
			"t?columns=f:a&prefix=a":                      "unknown option prefix",
			"t?columns=f:a&regions=4":                     "add create=true",
			"t?columns=f:a&staging=/tmp":                  "add mode=bulk",
			"t?columns=f:a&mode=bulk&load=false":          "hfiles=DIR",
			"t?columns=f:a&timestamp=-1":                  "milliseconds since 1970",
			"t?columns=f:a&timestamp=9223372036854775807": "milliseconds since 1970",
		},
	} {
		for rest, want := range cases {
			if _, err := parse("hbase://zk/"+rest, access); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s %s: got %v, want %q", access, rest, err, want)
			}
		}
	}
}

func TestKeyRange(t *testing.T) {
	for options, want := range map[string][2]string{
		"prefix=ab":                     {"ab", "ac"},
		`prefix=a\xff\xFF`:              {"a\xff\xff", "b"},
		"prefix=%FF":                    {"\xff", ""},
		"prefix=a&start=ab&stop=z":      {"ab", "b"},
		`start=\x5Cx41&stop=a\b+%20\x4`: {`\x41`, `a\b+ \x4`},
	} {
		u := mustParse(t, "format=cells&"+options, sidecar.Reading)
		if got := [2]string{string(u.Start), string(u.Stop)}; got != want {
			t.Errorf("%s: got %q, want %q", options, got, want)
		}
	}
}

func TestClusterAddress(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("HBASE_CONF_DIR", dir)
	const site = `<configuration>
		<property><name>hbase.zookeeper.quorum</name><value>one, two:7</value></property>
		<property><name>hbase.zookeeper.property.clientPort</name><value>2222</value></property>
		<property><name>zookeeper.znode.parent</name><value>/hbase-unsecure</value></property>
	</configuration>`
	if err := os.WriteFile(filepath.Join(dir, "hbase-site.xml"), []byte(site), 0o600); err != nil {
		t.Fatal(err)
	}
	for start, want := range map[string][]string{
		"hbase:///t?":                     {"one:2222", "two:7", "/hbase-unsecure"},
		"hbase:///t?quorum=a:1&znode=/z&": {"a:1", "/z"},
		"hbase://a,b:1,[::1]/t?":          {"a:2181", "b:1", "[::1]:2181", "/hbase"},
	} {
		u, err := parse(start+"format=cells", sidecar.Reading)
		if err != nil {
			t.Fatal(err)
		}
		if got := append(u.Cluster.Quorum, u.Cluster.Znode); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", start, got, want)
		}
	}
}

func FuzzParseColumns(f *testing.F) {
	f.Add(`f:a,g,f:,h:\x2C:\xff`)
	f.Fuzz(func(t *testing.T, list string) {
		columns, _ := parseColumns(list)
		for _, column := range columns {
			again, err := parseColumns(ColumnName(column))
			if err != nil || len(again) != 1 || ColumnName(again[0]) != ColumnName(column) {
				t.Errorf("%s comes back as %v (%v)", ColumnName(column), again, err)
			}
		}
	})
}

func FuzzParseURL(f *testing.F) {
	f.Add(`hbase://u@a:1,b/ns:t?columns=f:a,g&start=\x00&prefix=p&since=2020-01-02&until=5&znode=/h`)
	f.Add("hbase://zk/t?columns=f:a&mode=bulk&create=true&regions=3&timestamp=7&nulls=delete&max-cell-size=1M")
	f.Setenv("HBASE_CONF_DIR", f.TempDir())
	f.Fuzz(func(t *testing.T, text string) {
		raw, err := sidecar.ParseURL(text)
		if err != nil {
			return
		}
		for _, access := range []sidecar.Access{sidecar.Reading, sidecar.Writing} {
			u, err := ParseURL(raw, access)
			if err != nil {
				continue
			}
			if again, err := hbase.ParseTableName(u.Table.String()); err != nil || again != u.Table || u.Regions > MaxRegions || u.Timestamp < 0 {
				t.Errorf("%s gives %+v, whose table comes back as %v (%v)", text, u, again, err)
			}
		}
	})
}
