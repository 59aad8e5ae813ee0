package textfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// inBlock returns line as a mapper gets it, with more input behind it.
func inBlock(line string) []byte {
	return []byte(line + "\n" + strings.Repeat("next, \"line\"\n", 6))[:len(line)]
}

var pairs = map[string][2]string{
	"Tom Lucy":                          {"Tom", "Lucy"},
	"  Tom   Lucy ":                     {"Tom", "Lucy"},
	"Tom\t\tLucy\t":                     {"Tom", "Lucy"},
	"Tom, Lucy,,":                       {"Tom", "Lucy"},
	"\uFEFFTom;Lucy":                    {"Tom", "Lucy"},
	"Mary Ann,Jean-Luc P.":              {"Mary Ann", "Jean-Luc P."},
	"Doe, Jo;Doe, Al":                   {"Doe, Jo", "Doe, Al"},
	"a;b\tc,d":                          {"a;b", "c,d"},
	`"Doe, Jo" "Al Doe"`:                {"Doe, Jo", "Al Doe"},
	`"a;b" , " c "`:                     {"a;b", "c"},
	`"Al ""Big"" Doe","""Jo"""`:         {`Al "Big" Doe`, `"Jo"`},
	`Al "Big" Doe,Jo`:                   {`Al "Big" Doe`, "Jo"},
	`'Mary Ann' 'Jo'`:                   {"Mary Ann", "Jo"},
	`'t Hooft,O'Brien`:                  {"'t Hooft", "O'Brien"},
	`DOMAIN\tom \N`:                     {`DOMAIN\tom`, `\N`},
	"张三 李四":                             {"张三", "李四"},
	"\xd5\xc5\x81\x5c,\xc2\xbd\xcd\xbe": {"\xd5\xc5\x81\x5c", "\xc2\xbd\xcd\xbe"}, // GBK
	"Zoe\u0308\tRene\u0301e":            {"Zoë", "Renée"},
	"Tom\u00A0,\u3000Lucy":              {"Tom", "Lucy"},
	"":                                  {},
	" \t ":                              {},
	";;":                                {},
	`"",""`:                             {},
	"sep=;":                             {},
}

func TestPair(t *testing.T) {
	var s Splitter
	for line, want := range pairs {
		if first, second, err := s.Pair(inBlock(line)); err != nil || [2]string{string(first), string(second)} != want {
			t.Errorf("%q: got %q, %q, %v; want %q", line, first, second, err, want)
		}
	}
}

func TestPairNamesTheCause(t *testing.T) {
	var s Splitter
	for line, want := range map[string]string{
		"Family":               "found one",
		"Our family tree":      "3 words",
		"Tom,Lucy,1970":        "3 fields separated by commas",
		"Tom,\tLucy":           "one kind of separator",
		"Tom,,Lucy":            "3 fields",
		"Mary Ann\t":           "one is missing",
		",Mary Ann":            "one is missing",
		"张三，李四":                "full-width",
		`"Tom,Lucy`:            "not closed",
		`"Big" Al,Jo`:          "follows a closing quote",
		"\"a\tb\",c":           "has a tab",
		"T\x00o\x00 \x00A\x00": "UTF-16",
	} {
		if _, _, err := s.Pair(inBlock(line)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

// FuzzPair holds the fast path to the answers of the general one.
func FuzzPair(f *testing.F) {
	for line := range pairs {
		f.Add(line)
	}
	f.Add(strings.Repeat("a", 40) + ";" + strings.Repeat("b", 23))
	f.Fuzz(func(t *testing.T, line string) {
		first, second, err := new(Splitter).Pair(inBlock(line))
		wantFirst, wantSecond, wantErr := new(Splitter).pair([]byte(line))
		if !bytes.Equal(first, wantFirst) || !bytes.Equal(second, wantSecond) || (err == nil) != (wantErr == nil) {
			t.Fatalf("got %q, %q, %v; want %q, %q, %v", first, second, err, wantFirst, wantSecond, wantErr)
		}
		if first != nil && (len(first) == 0 || len(second) == 0 || bytes.ContainsAny(slices.Concat(first, second), "\t\x00")) {
			t.Fatalf("unusable names %q and %q", first, second)
		}
	})
}

func TestSplit(t *testing.T) {
	for _, c := range []struct {
		splitter Splitter
		line     string
		want     []string
	}{
		{Splitter{}, "a,,c d,", []string{"a", "", "c d", ""}},
		{Splitter{Separator: '|'}, `a,b | "c|d"|'e'`, []string{"a,b", "c|d", "'e'"}},
		{Splitter{Separator: '\t', Literal: true}, "\uFEFF a\t\"b\t", []string{" a", `"b`, ""}},
		{Splitter{Separator: '\t', Literal: true}, " \t", nil},
	} {
		got, err := c.splitter.Split([]byte(c.line))
		if err != nil || !slices.EqualFunc(got, c.want, func(a []byte, b string) bool { return string(a) == b }) {
			t.Errorf("%q: got %q, %v; want %q", c.line, got, err, c.want)
		}
	}
}

func TestDecode(t *testing.T) {
	for input, want := range map[string]string{
		"": "", "a": "a", "\xd5\xc5 b": "\xd5\xc5 b",
		"\xFF\xFEa\x00\t\x00\x0A\x4E": "a\t上",
		"\xFE\xFF\x00a\x00\t\x4E\x0A": "a\t上",
	} {
		if got, err := io.ReadAll(Decode(iotest.OneByteReader(strings.NewReader(input)))); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", input, got, err, want)
		}
	}
	if _, err := io.ReadAll(Decode(iotest.TimeoutReader(strings.NewReader("a")))); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("a failed read gave %v", err)
	}
}

func TestWideSeparatorIsNeverKeptInAName(t *testing.T) {
	for _, line := range []string{"张三， 李四", "张三 ，李四", "张三； 李四", "张三、 李四"} {
		var s Splitter
		if first, second, err := s.Pair(append(make([]byte, 0, 64), line...)); err == nil {
			t.Errorf("%s: got %q and %q", line, first, second)
		}
	}
}
