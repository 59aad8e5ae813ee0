package sidecar

import (
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/riffle-mr/riffle/streaming"
)

func TestPlacesAcrossSources(t *testing.T) {
	rows := NewRows("a", strings.NewReader("1\n2\n"))
	rows.sources = append(rows.sources, NewRows("empty", strings.NewReader("")).sources...)
	rows.sources = append(rows.sources, NewRows("b", strings.NewReader("3\n\n5\n")).sources...)
	var got strings.Builder
	for rows.Next() {
		got.WriteString(string(rows.Line()) + "|")
	}
	if want := "1|2|3||5|"; got.String() != want || rows.Count() != 5 || rows.Err() != nil {
		t.Fatalf("got %q, %d rows, %v", got.String(), rows.Count(), rows.Err())
	}
	for n, want := range map[int64]string{1: "a:1", 2: "a:2", 3: "b:1", 5: "b:3"} {
		if got := rows.Place(n); got != want {
			t.Errorf("row %d is at %s, want %s", n, got, want)
		}
	}
}

func FuzzRows(f *testing.F) {
	for _, seed := range []string{"", "a\tb\n\n", "a\r\nb\rc\n", "a\nb", "a\n" + streaming.BrokenMark + "\nz\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows := NewRows("in", iotest.HalfReader(strings.NewReader(text)))
		var got strings.Builder
		for rows.Next() {
			got.WriteString(string(rows.Line()) + "\n")
		}
		var want error
		if strings.Contains(text, streaming.BrokenMark) {
			want = streaming.ErrBroken
		} else if text != "" && !strings.HasSuffix(text, "\n") {
			want = errCutOff
		}
		if !errors.Is(rows.Err(), want) || want == nil && got.String() != strings.ReplaceAll(text, "\r\n", "\n") {
			t.Fatalf("got %q, %v; want error %v", got.String(), rows.Err(), want)
		}
	})
}

func BenchmarkRows(b *testing.B) {
	text := strings.Repeat("1234567\t12345670\n", 1<<20)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		for rows := NewRows("in", strings.NewReader(text)); rows.Next(); {
			_ = rows.Line()
		}
	}
}
