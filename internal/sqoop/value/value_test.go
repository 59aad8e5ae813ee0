package value

import (
	"bytes"
	"cmp"
	"strconv"
	"testing"

	"github.com/riffle-mr/riffle/streaming"
)

func TestSpelling(t *testing.T) {
	for _, c := range []struct{ sqlType, field, want string }{
		{"tinyint(1)", "1", "true"}, {"tinyint(1) unsigned", "0", "false"}, {"tinyint(1)", "-5", "-5"}, {"tinyint(10)", "1", "1"},
		{"bit(1)", "1", "true"}, {"bit(8)", "1", "1"}, {"year(4)", "0000", "0"},
		{"decimal(6,2) unsigned zerofill", "0000.50", "0.50"}, {"decimal(12,10)", "0.0000001000", "0.0000001000"},
		{"double", "1234567", "1234567.0"}, {"double", "10000000", "1.0E7"}, {"double", "0.0001", "1.0E-4"}, {"float", "1.2345678", "1.2345678"},
		{"datetime", "2020-01-02 03:04:50", "2020-01-02 03:04:50.0"}, {"timestamp(3)", "2020-01-02 03:04:05.120", "2020-01-02 03:04:05.12"},
		{"datetime(3)", "2020-01-02 03:04:00.000", "2020-01-02 03:04:00.0"}, {"time(3)", "-100:00:00.000", "-100:00:00"},
		{"enum('a b','(')", `a\tb`, "a\tb"},
	} {
		if got := KindOf(c.sqlType).Append(nil, []byte(c.field)); string(got) != c.want {
			t.Errorf("%s %s: got %q, want %q", c.sqlType, c.field, got, c.want)
		}
	}
}

func TestBytes(t *testing.T) {
	const field = "\\0\xff\\\\A"
	spelled := Binary.Append([]byte("x"), []byte(field))
	back, err := Binary.AppendField(nil, spelled[1:])
	if string(spelled) != "x00 ff 5c 41" || string(back) != field || err != nil {
		t.Errorf("got %q, and then %q, %v", spelled, back, err)
	}
	for _, bad := range []string{"0", "00 f", "zz"} {
		if _, err := Binary.AppendField(nil, []byte(bad)); err == nil {
			t.Errorf("%q is accepted", bad)
		}
	}
}

func FuzzSpelling(f *testing.F) {
	for _, seed := range []string{"", "007.50", "1", "1e-7", "2020-01-02 03:04:05.600", "00 ff", "a\tb\\", "Yes"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		field := streaming.AppendField(nil, data)
		for kind := Text; kind <= Binary; kind++ {
			_, _ = kind.AppendField(nil, data)
			spelled := kind.Append(nil, field)
			back, err := kind.AppendField(nil, spelled)
			switch exact := kind == Text || kind == Binary; {
			case err != nil || exact && !bytes.Equal(back, field):
				t.Errorf("kind %d: %q is spelled %q, and comes back as %q, %v", kind, field, spelled, back, err)
			case kind == Double && !sameNumber(field, spelled):
				t.Errorf("%q is spelled %q", field, spelled)
			}
		}
	})
}

func sameNumber(a, b []byte) bool {
	x, err := strconv.ParseFloat(string(a), 64)
	y, _ := strconv.ParseFloat(string(b), 64)
	return err != nil || cmp.Compare(x, y) == 0
}
