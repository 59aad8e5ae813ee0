package value

import "testing"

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
