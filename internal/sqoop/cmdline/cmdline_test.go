package cmdline

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/sqoop/delimited"
)

func parse(t *testing.T, line string) *Command {
	t.Helper()
	c, err := Parse(strings.Fields(line), nil)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLooseDashes(t *testing.T) {
	c := parse(t, `import -Da=b –connect u --P -m1 --m 2 --table=t -e "q" —where x -z --last-value -1 -D c=d --bindir gen`)
	want := map[string]string{
		"connect": "u", "P": "", "num-mappers": "1", "table": "t", "query": "q", "where": "x", "compress": "", "last-value": "-1", "bindir": "gen",
	}
	if !maps.Equal(c.values, want) || !slices.Equal(c.Generic, []string{"-D", "a=b", "-D", "c=d"}) || len(c.Warnings) != 1 {
		t.Errorf("got %+v", c)
	}
}

func TestRefusals(t *testing.T) {
	for line, want := range map[string]string{
		"import --hive-import":       "--hive-import is not supported",
		"import --as-avrodatafile":   "Avro",
		"import --as-parquetfile":    "Parquet",
		"job --list":                 "job is not supported",
		"imprt":                      "did you mean import",
		"--connect u":                "a tool must come first",
		"import --tabel t":           "did you mean --table",
		"import --table --where x":   "--table needs a value",
		"export --target-dir d":      "a flag of import",
		"import -P hunter2secret":    "a stray word follows --P",
		"import -phunter2secret":     "--password",
		"import -P=hunter2secret":    "takes no value",
		"import --pasword=hunter2se": "did you mean --password",
	} {
		_, err := Parse(strings.Fields(line), nil)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestMisplacedPasswordIsNotQuoted(t *testing.T) {
	for _, word := range []string{"--password987", "-p987 654", "--pasword 987", "--password 987"} {
		if _, err := Parse([]string{Import, word}, nil); err == nil || strings.Contains(err.Error(), "987") {
			t.Errorf("%s: got %v", word, err)
		}
	}
}

func TestFormat(t *testing.T) {
	for line, want := range map[string]delimited.Format{
		`import --mysql-delimiters --null-string \\N --null-non-string \N`: {
			Field: ",", Line: "\n", Enclose: "'", Escape: `\`, NullString: `\N`, NullNonString: `\N`,
		},
		`import --fields-terminated-by \001 --lines-terminated-by \0x1e --enclosed-by \" --escaped-by \0`: {
			Field: "\x01", Line: "\x1e", Enclose: `"`, EncloseAll: true, NullString: "null", NullNonString: "null",
		},
		`export --fields-terminated-by \t --null-string - --escaped-by % --input-escaped-by þ`: {
			Field: "\t", Line: "\n", Escape: "þ", NullString: "-", NullNonString: "null",
		},
	} {
		if got, err := parse(t, line).Format(); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	for _, line := range []string{`import --escaped-by ,`, `import --fields-terminated-by \x`, `import --fields-terminated-by \r`} {
		if _, err := parse(t, line).Format(); err == nil {
			t.Errorf("%s is accepted", line)
		}
	}
}

func TestOptionsFile(t *testing.T) {
	const clean = "# nightly\nimport\n\n --query \n\"SELECT * \\\n  FROM t\"\n--null-string\n''"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		got, err := readOptions(strings.NewReader(text))
		if want := []string{"import", "--query", "SELECT * FROM t", "--null-string", ""}; !slices.Equal(got, want) || err != nil {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("import\n-m1\n–table=t\n-Da=b\n--escaped-by\n'\\0x5c'\n--null-string\n\\\\N\n--where\na \\\nb")
	f.Fuzz(func(t *testing.T, text string) {
		words, err := readOptions(strings.NewReader(text))
		if err != nil {
			words = strings.Split(text, "\n")
		}
		c, err := Parse(words, map[string]bool{"quiet": false})
		if err != nil {
			return
		}
		if !slices.Contains(Tools, c.Tool) {
			t.Fatalf("the tool is %q", c.Tool)
		}
		if format, err := c.Format(); err == nil && (format.Field == "" || format.Line == "") {
			t.Fatalf("a delimiter is missing: %+v", format)
		}
	})
}
