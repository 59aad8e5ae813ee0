package record

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
)

func unhex(t testing.TB, s string) []byte {
	t.Helper()
	b, err := hex.DecodeString(strings.ReplaceAll(s, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestTypes(t *testing.T) {
	for _, c := range []struct {
		typ            Type
		writable, text string
		hash           int32
		typed          string
	}{
		{Text, "05 c3a96162 63", "éabc", -30201093, "07 00000005 c3a9616263"},
		{Bytes, "00000002 00ff", "00 ff", 960, "00 00000002 00ff"},
		{TypedBytes, "00000002 0201", "true", 1024, "0201"},
		{Bool, "01", "true", 0, "02 01"},
		{Byte, "fe", "-2", -2, "01 fe"},
		{Int, "ffffff00", "-256", -256, "03 ffffff00"},
		{Long, "0000000100000007", "4294967303", 7, "04 0000000100000007"},
		{VInt, "8e 012c", "300", 300, "03 0000012c"},
		{VLong, "87 70", "-113", -113, "04 ffffffffffffff8f"},
		{Float, "3dcccccd", "0.1", 0x3dcccccd, "05 3dcccccd"},
		{Double, "c008000000000000", "-3.0", 0, "06 c008000000000000"},
		{Null, "", "(null)", 0, "32 00000025 00000021" + hex.EncodeToString([]byte(Null.Class()))},
	} {
		writable := unhex(t, c.writable)
		datum, err := c.typ.FromWritable(new(Scratch), writable)
		if err != nil {
			t.Fatal(err)
		}
		if got := c.typ.AppendWritable(nil, datum); !bytes.Equal(got, writable) {
			t.Errorf("%v is serialised as %x", c.typ, got)
		}
		if got := c.typ.AppendTypedBytes(nil, datum); !bytes.Equal(got, unhex(t, c.typed)) {
			t.Errorf("%v in typed bytes is %x", c.typ, got)
		}
		if text, hash := c.typ.AppendText(nil, datum), c.typ.Hash(datum); string(text) != c.text || hash != c.hash {
			t.Errorf("%v: text %q and hash %d, want %q and %d", c.typ, text, hash, c.text, c.hash)
		}
		if _, err := c.typ.FromWritable(new(Scratch), append(writable, 0)); err == nil {
			t.Errorf("%v accepts a byte too many", c.typ)
		}
		if got, err := ByClass(c.typ.Class()); got != c.typ || err != nil {
			t.Errorf("ByClass(%v) = %v, %v", c.typ, got, err)
		}
	}
}

func TestJavaFloats(t *testing.T) {
	for f, want := range map[float64]string{
		0: "0.0", 3: "3.0", 0.001: "0.001", 0.00012: "1.2E-4", 9999999: "9999999.0",
		1e7: "1.0E7", -1.5e100: "-1.5E100", math.Inf(-1): "-Infinity", math.NaN(): "NaN",
	} {
		if got := AppendJavaFloat(nil, f, 64); string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzNumbers(f *testing.F) {
	for _, n := range []int64{0, 127, 128, -112, -113, 1 << 16, math.MaxInt64, math.MinInt64} {
		f.Add(n, int64(-1))
	}
	f.Fuzz(func(t *testing.T, a, b int64) {
		encoded := AppendVInt(nil, a)
		if got, size := ReadVInt(encoded); got != a || size != len(encoded) {
			t.Errorf("%d came back as %d from %x", a, got, encoded)
		}
		if below := bytes.Compare(AppendInteger(nil, a), AppendInteger(nil, b)) < 0; below != (a < b) {
			t.Errorf("the integers %d and %d are out of order", a, b)
		}
		x, y := float64(a)/7, float64(b)/7
		if below := bytes.Compare(appendFloat(nil, x), appendFloat(nil, y)) < 0; below != (x < y) {
			t.Errorf("the doubles %g and %g are out of order", x, y)
		}
	})
}

var typedValues = map[string]string{
	"00 00000002 0aff":                          "0aff",
	"07 00000002 6f78":                          "ox",
	"08 00000002 0105 09 0200 ff":               "[5, [false]]",
	"0a 00000003 010a 0101 0109 0102 010a 0103": "{9=2, 10=3}",
	"90 00000001 01":                            "01",
}

func TestTypedBytes(t *testing.T) {
	read := func(b []byte, limit int) ([]byte, error) {
		return ReadTypedBytes(nil, bufio.NewReader(bytes.NewReader(b)), limit)
	}
	for encoding, want := range typedValues {
		value := unhex(t, encoding)
		if got, err := read(append(value, 1, 1), len(value)); err != nil || !bytes.Equal(got, value) {
			t.Errorf("%s was read as %x, %v", encoding, got, err)
		}
		if got := TypedBytes.AppendText(nil, value); string(got) != want {
			t.Errorf("%s is shown as %s, want %s", encoding, got, want)
		}
		for n := 1; n < len(value); n++ {
			if _, err := read(value[:n], 100); !errors.Is(err, io.ErrUnexpectedEOF) {
				t.Errorf("%s cut at %d: %v", encoding, n, err)
			}
		}
	}
	for want, b := range map[string][]byte{
		"EOF": nil, "type code": {11}, "limit": {0, 0x7f, 0, 0, 0}, "nested": bytes.Repeat([]byte{codeList}, 2000),
	} {
		if _, err := read(b, 1<<20); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzTypedBytes(f *testing.F) {
	for encoding := range typedValues {
		f.Add(unhex(f, encoding))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		value, err := ReadTypedBytes(nil, bufio.NewReader(bytes.NewReader(b)), 1<<20)
		if _, rest, ok := appendTypedText(nil, b, 0); ok != (err == nil) || ok && len(value)+len(rest) != len(b) {
			t.Errorf("the two parsers disagree on %x: %v", b, err)
		}
	})
}
