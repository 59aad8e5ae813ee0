package delimited

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/sqoop/value"
	"github.com/riffle-mr/riffle/streaming"
)

var columns = []value.Column{{Name: "id", Kind: value.Integer}, {Name: "a"}, {Name: "b"}}

func format(enclose, escape string, all bool) Format {
	return Format{Field: ",", Line: "\n", Enclose: enclose, Escape: escape, EncloseAll: all, NullString: "null", NullNonString: "null"}
}

var (
	plain    = format("", "", false)
	escaping = format("", `\`, false)
	quoting  = format(`"`, "", false)
	mysql    = Format{Field: "\t", Line: "\n", Escape: `\`, NullString: `\N`, NullNonString: `\N`}

	// These can represent every value.
	complete = []Format{
		escaping, mysql, format(`"`, `\`, false), format(`"`, `\`, true),
		{Field: "þ", Line: "\x00", Enclose: "ÿ", Escape: "%", NullString: "null"},
		{Field: "\n", Line: "|", Escape: `\`, NullString: "null"},
		{Field: ",", Line: "\r", Escape: `\`, NullString: "null"},
	}
	formats = append([]Format{plain, quoting, format(`"`, "", true), format(`"`, `"`, false)}, complete...)
)

func write(f Format, row string) (string, error) {
	w, err := NewWriter(f, columns)
	if err != nil {
		return "", err
	}
	record, err := w.AppendRecord(nil, []byte(row))
	return string(record), err
}

func parse(f Format, file string) (rows string, err error) {
	p := NewParser(f, columns, func(row []byte) error { rows += string(row) + "\n"; return nil })
	for line := range strings.Lines(file) {
		if err := p.Line([]byte(strings.TrimSuffix(line, "\n"))); err != nil {
			return rows, err
		}
	}
	err = p.End()
	return rows, err
}

func TestWriter(t *testing.T) {
	stripping := plain
	stripping.Strip = true
	for _, c := range []struct {
		format    Format
		row, want string
	}{
		{plain, "1\tx\\\\y\t\\N", "1,x\\y,null\n"},
		{escaping, "1\ta,\\nb\\\\\tnull", "1,a\\,\\\nb\\\\,nul\\l\n"},
		{format(`"`, `\`, false), "1\ta,\"b\t\"", `1,"a,\"b",\"` + "\n"},
		{format(`"`, `\`, true), "1\t\t\\N", `"1","","null"` + "\n"},
		{format(`"`, `"`, false), "1\t5\"\t", `1,"5""",` + "\n"},
		{mysql, "\\N\ta\\tb\t", "\\\\N\ta\\\tb\t\n"},
		{stripping, "1\ta\\r\\nb\tc\x01", "1,ab,c\n"},
		{escaping, "\ufeff1\ta\tb", "\\\ufeff1,a,b\n"},
		{plain, "1\ta,b\t", "--escaped-by"},
		{plain, "1\ta\\rb\t", "--hive-drop-import-delims"},
		{plain, "1\tnull\t", "--null-string"},
		{quoting, "1\t\"a\t", "enclosing character"},
	} {
		if got, err := write(c.format, c.row); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %q, %v; want %q", c.row, got, err, c.want)
		}
	}
}

func TestParser(t *testing.T) {
	for _, c := range []struct {
		format     Format
		file, want string
	}{
		{plain, "1,a,null\r\n\r\n,,b\r2,c,d", "1\ta\t\\N\n\\N\t\tb\n2\tc\td\n"},
		{quoting, "1,\"a\r\n\"\"b\",\"null\"\n", "1\ta\\r\\n\"b\t\\N\n"},
		{mysql, "\\N\t\\\\N\tN\n", "\\N\t\\N\tN\n"},
		{plain, "1,a,b,c\n", `field 4, "c", has no column`},
		{plain, "1,a\n", "column b has no field"},
		{quoting, "1,a,b\n2,\"a,b\n3,a,b\n", "starts on line 2"},
		{quoting, "1,\"a\"b,c\n", "closing quote"},
		{escaping, "1,a,b\\", "cut off"},
	} {
		if got, err := parse(c.format, c.file); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %q, %v; want %q", c.file, got, err, c.want)
		}
	}
}

// roundTrip checks that whatever is written is read back.
func roundTrip(t *testing.T, f Format, a, b string) error {
	row := "7\t" + string(streaming.AppendField(nil, []byte(a))) + "\t" + string(streaming.AppendField(nil, []byte(b)))
	record, err := write(f, row)
	if err != nil {
		return err
	}
	if got, err := parse(f, record+record); got != row+"\n"+row+"\n" || err != nil {
		t.Fatalf("%+v: %q became %q and then %q, %v", f, row, record, got, err)
	}
	return nil
}

func TestRoundTrip(t *testing.T) {
	pieces := []string{",", "\n", "\r", "\t", "\x00", `"`, `\`, "N", "null", "þ", "ÿ", "é", "%", "|", "x", "\ufeff"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	for i, f := range formats {
		for range 2000 {
			if err := roundTrip(t, f, text(), text()); err != nil && i >= len(formats)-len(complete) {
				t.Fatalf("%+v: %v", f, err)
			}
		}
	}
}

func TestShortcutChangesNothing(t *testing.T) {
	pieces := []string{"\t", "\t", "\t", "1", "x", "null", ",", `"`, `\N`, `\n`, "%", "|", "\x01", "\ufeff"}
	random := rand.New(rand.NewPCG(3, 4))
	stripping := Format{Field: "\t", Line: "|", Strip: true, NullNonString: "1"}
	for _, f := range append([]Format{stripping}, formats...) {
		quick, _ := NewWriter(f, columns)
		slow, _ := NewWriter(f, columns)
		slow.short = nil
		for range 5000 {
			var row []byte
			for range random.IntN(7) {
				row = append(row, pieces[random.IntN(len(pieces))]...)
			}
			got, err := quick.AppendRecord([]byte("before"), row)
			want, _ := slow.AppendRecord([]byte("before"), row)
			if !bytes.Equal(got, want) || quick.LikeNull != slow.LikeNull {
				t.Fatalf("%+v: %q became %q, %v; want %q", f, row, got, err, want)
			}
		}
	}
}

func TestNoAllocation(t *testing.T) {
	all := []value.Column{{Kind: value.Integer}, {}, {Kind: value.Boolean}, {Kind: value.Double}, {Kind: value.DateTime}, {Kind: value.Binary}}
	w, _ := NewWriter(escaping, all)
	p := NewParser(escaping, all, func([]byte) error { return nil })
	row, record := []byte("1\ta,\\\\\t1\t1e+300\t2020-01-02 03:04:05\t\\0\xff"), []byte(nil)
	if n := testing.AllocsPerRun(10, func() {
		record, _ = w.AppendRecord(record[:0], row)
		if err := p.Line(bytes.TrimSuffix(record, lineFeed)); err != nil {
			t.Fatal(err)
		}
	}); n > 0 {
		t.Errorf("%v allocations for each row", n)
	}
}

func FuzzRecords(f *testing.F) {
	f.Add(uint8(6), "1,\"a\\\"\n\",null\n", "nul\\l")
	f.Fuzz(func(t *testing.T, choice uint8, a, b string) {
		format := formats[int(choice)%len(formats)]
		_ = roundTrip(t, format, a, b)
		rows, _ := parse(format, a)
		if strings.Count(rows, "\t") != (len(columns)-1)*strings.Count(rows, "\n") {
			t.Fatalf("%q gave rows of the wrong width: %q", a, rows)
		}
	})
}
