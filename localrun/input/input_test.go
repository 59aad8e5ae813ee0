package input

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/jobconf"
)

// inDir moves the test to a new directory of files, given as names and contents in turn.
func inDir(t testing.TB, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for ; len(files) > 0; files = files[2:] {
		write(t, files[0], files[1])
	}
}

func write(t testing.TB, name, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func encode(c *codec.Codec, plain string) string { return string(c.Encode(nil, []byte(plain))) }

func tryPlan(t testing.TB, parallel int, args string) (*Source, error) {
	t.Helper()
	job, err := jobconf.Parse(strings.Fields(args))
	if err != nil {
		t.Fatal(err)
	}
	return Plan(t.Context(), job, Options{Parallel: parallel})
}

func plan(t testing.TB, args string) *Source {
	t.Helper()
	s, err := tryPlan(t, 2, args)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// tryRead returns a split's records as "key>value".
func tryRead(t testing.TB, s *Source, split Split) (records []string, err error) {
	r, err := s.Open(t.Context(), split)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for r.Next() {
		records = append(records, string(s.Types.Value.AppendText(append(s.Types.Key.AppendText(nil, r.Key()), '>'), r.Value())))
	}
	if r.Err() == nil && s.format.class != nLineFormat && r.Progress() != split.Length {
		t.Errorf("progress ended at %d of %d", r.Progress(), split.Length)
	}
	return records, r.Err()
}

func read(t testing.TB, s *Source, splits ...Split) (records []string) {
	t.Helper()
	for _, split := range splits {
		more, err := tryRead(t, s, split)
		if err != nil {
			t.Fatal(err)
		}
		records = append(records, more...)
	}
	return records
}

// tryFeed returns what a mapper would read.
func tryFeed(t testing.TB, s *Source, split Split) (string, error) {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	piped := make(chan []byte)
	go func() {
		b, _ := io.ReadAll(r)
		piped <- b
	}()
	var done int64
	records, err := s.Feed(t.Context(), split, w, func(n int64) { done += n })
	w.Close()
	got := <-piped
	if lines := int64(bytes.Count(got, []byte("\n"))); records != lines || err == nil && done != split.Length {
		t.Errorf("counted %d of %d lines and %d of %d bytes", records, lines, done, split.Length)
	}
	return string(got), err
}

func feed(t testing.TB, s *Source, splits ...Split) (all string) {
	t.Helper()
	for _, split := range splits {
		text, err := tryFeed(t, s, split)
		if err != nil {
			t.Fatal(err)
		}
		all += text
	}
	return all
}

// cutAt splits the source's only file at rising offsets.
func cutAt(s *Source, offsets ...int64) (splits []Split) {
	file, start := &s.Files[0], int64(0)
	for _, end := range append(offsets, file.Size) {
		splits, start = append(splits, newSplit(part{File: file, start: start, end: end})), end
	}
	return splits
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v; want an error with %q", err, word)
		}
	}
}
