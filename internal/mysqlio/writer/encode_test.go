package writer

import (
	"bytes"
	"math/big"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/mysqlio/schema"
	"github.com/riffle-mr/riffle/streaming"
)

func encodeField(sqlType, field string) (string, error) {
	c := schema.NewColumn("c", sqlType)
	c.Nullable = true
	row, err := (&encoder{columns: schema.Columns{c}}).appendRow(nil, []byte(field))
	return strings.TrimSuffix(string(row), "\n"), err
}

func TestEncodedValues(t *testing.T) {
	for _, c := range [][3]string{
		{"int", "-007", "-007"},
		{"int", "1e+06", "1000000"},
		{"int", "10.00", "10"},
		{"decimal(5,2)", "1.500", "1.50"},
		{"decimal(5,2)", "-.5", "-0.50"},
		{"decimal(5,2)", "15e-2", "0.15"},
		{"float", "0.1", "0.10000000149011612"},
		{"bit(16)", "2313", `\t\t`},
		{"year", "0", "0000"},
		{"datetime(2)", "2020-01-02 03:04:05.120000", "2020-01-02 03:04:05.120000"},
		{"date", "2020.01.02", "2020.01.02"},
		{"varchar(2)", "张三", "张三"},
		{"text", `C:\Zip\n\`, `C:\\Zip\n\\`},
		{"text", `\N`, `\N`},
		{"text", `\Nx`, `\\Nx`},
	} {
		if got, err := encodeField(c[0], c[1]); got != c[2] || err != nil {
			t.Errorf("%s %q: got %q, %v; want %q", c[0], c[1], got, err, c[2])
		}
	}
}

func TestRefusedValues(t *testing.T) {
	for sqlType, fields := range map[string][]string{
		"int":          {"", "-", "1.5", "1 ", "0x1", "1/1", "1e999", "1_0", `1\n`},
		"double":       {"NaN", "inf", "0x1p3", "1e999", "1_0"},
		"double(5,1)":  {"0.25"},
		"bit(1)":       {"2", "-1", "true"},
		"year":         {"20", "2020.5"},
		"date":         {"20-01-02", "1/2/2020", "20200102030405"},
		"time":         {"90", "2020-01-02 03:04:05", "03:04:05.1"},
		"timestamp(1)": {"2020-01-02 03:04:05.12+01:00", "1577934245"},
	} {
		for _, field := range fields {
			if got, err := encodeField(sqlType, field); err == nil {
				t.Errorf("%s %q was encoded as %q", sqlType, field, got)
			}
		}
	}
}

// FuzzEncode checks what SQL statements rely on: a number keeps its value and
// is nothing but a number, and text has no backslash that is not an escape.
func FuzzEncode(f *testing.F) {
	for _, seed := range []string{"1", "-1.50", "1e2", `a\'b\`, `\N`, "2020-01-02 03:04:05.6", "-"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, field string) {
		if strings.ContainsAny(field, "\t\n\r\x00") || field == streaming.Null {
			return
		}
		for _, sqlType := range []string{"int", "decimal(9,2)", "float", "bit(64)", "year", "date", "time(1)", "text", "blob"} {
			got, err := encodeField(sqlType, field)
			if err != nil {
				continue
			}
			value := streaming.AppendUnescaped(nil, []byte(got))
			if string(streaming.AppendField(nil, value)) != got {
				t.Errorf("%s: %q is not cleanly escaped", sqlType, got)
			}
			switch sqlType {
			case "int", "decimal(9,2)":
				before, _ := new(big.Rat).SetString(field)
				after, ok := new(big.Rat).SetString(got)
				if !ok || strings.Trim(got, "-.0123456789") != "" || before.Cmp(after) != 0 {
					t.Errorf("%s: %q became %q", sqlType, field, got)
				}
			case "text", "blob":
				if !bytes.Equal(value, streaming.AppendUnescaped(nil, []byte(field))) {
					t.Errorf("%s: %q became %q", sqlType, field, got)
				}
			}
		}
	})
}
