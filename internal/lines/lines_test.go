package lines

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func model(text, ends string) []string {
	all := regexp.MustCompile(ends).Split(text, -1)
	if n := len(all); n > 0 && all[n-1] == "" {
		return all[:n-1]
	}
	return all
}

func FuzzReader(f *testing.F) {
	for _, seed := range []string{"", "a", "a\r", "a\r\nb\rc\n\n\r\rd", ";;a;;;b;", strings.Repeat("x", 127) + "\r\ny"} {
		f.Add(seed)
	}
	f.Add(strings.Repeat("long", bufferSize/2) + "\r\nend")
	kinds := map[string]func(io.Reader) *Reader{
		`\n`:         func(r io.Reader) *Reader { return NewReader(r, LF) },
		`\r\n|\r|\n`: func(r io.Reader) *Reader { return NewReader(r, Hadoop) },
		`;;`:         func(r io.Reader) *Reader { return NewDelimited(r, []byte(";;")) },
	}
	f.Fuzz(func(t *testing.T, text string) {
		for ends, open := range kinds {
			want := model(text, ends)
			for _, wrap := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.DataErrReader} {
				var got []string
				r := open(wrap(strings.NewReader(text)))
				for r.Next() {
					if !strings.HasPrefix(text[r.Offset():r.End()], string(r.Line())) {
						t.Fatalf("line %q is not at offset %d", r.Line(), r.Offset())
					}
					got = append(got, string(r.Line()))
				}
				if !slices.Equal(got, want) {
					t.Fatalf("ends %s: got %q, want %q", ends, got, want)
				}
				if ends == ";;" {
					continue
				}
				var blocks []byte
				r = open(wrap(strings.NewReader(text)))
				for block := r.Block(); block != nil; block = r.Block() {
					blocks = append(blocks, block...)
				}
				if string(blocks) != strings.Join(append(want, ""), "\n") {
					t.Fatalf("ends %s: got blocks %q, want %q", ends, blocks, want)
				}
			}
		}
	})
}

func TestLineCutOffByAnErrorIsNotDelivered(t *testing.T) {
	r := NewReader(io.MultiReader(strings.NewReader("whole\nhal"), iotest.ErrReader(io.ErrUnexpectedEOF)), LF)
	if !r.Next() || r.Next() || !errors.Is(r.Err(), io.ErrUnexpectedEOF) {
		t.Fatalf("line %q, error %v", r.Line(), r.Err())
	}
}

type endlessLine struct{}

func (endlessLine) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestTooLong(t *testing.T) {
	r := NewReader(io.MultiReader(bytes.NewReader([]byte("ok\n")), endlessLine{}), LF)
	if !r.Next() || r.Next() || !errors.Is(r.Err(), ErrTooLong) {
		t.Fatalf("error %v", r.Err())
	}
}
