package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/storage"
)

const bom = "\ufeff"

// modelLines is LineRecordReader on a whole file.
func modelLines(content, delimiter string) (offsets []int, lines []string) {
	terminator := regexp.MustCompile("\r\n|\r|\n")
	if delimiter != "" {
		terminator = regexp.MustCompile(regexp.QuoteMeta(delimiter))
	}
	start := 0
	for _, at := range terminator.FindAllStringIndex(content, -1) {
		offsets, lines, start = append(offsets, start), append(lines, content[start:at[0]]), at[1]
	}
	if start < len(content) && content != bom {
		offsets, lines = append(offsets, start), append(lines, content[start:])
	}
	if len(lines) > 0 {
		lines[0] = strings.TrimPrefix(lines[0], bom)
	}
	return offsets, lines
}

func checkLines(t *testing.T, s *Source, splits []Split, content, delimiter string) {
	t.Helper()
	offsets, lines := modelLines(content, delimiter)
	got := read(t, s, splits...)
	if len(got) != len(lines) {
		t.Fatalf("%.200q by %q in %v: %d records, want %d", content, delimiter, splits, len(got), len(lines))
	}
	var piped strings.Builder
	for i, line := range lines {
		key, value, _ := strings.Cut(got[i], ">")
		if value != line || key != fmt.Sprint(offsets[i]) && s.Files[0].Path == "in" {
			t.Fatalf("%.200q by %q in %v: record %d is %.80q, want %.80q at %d", content, delimiter, splits, i, got[i], line, offsets[i])
		}
		piped.WriteString(line + "\n")
	}
	if delimiter == "" && feed(t, s, splits...) != piped.String() {
		t.Fatalf("%.200q in %v: Feed differs from the records", content, splits)
	}
}

func randomText(rng *rand.Rand, tokens int, alphabet ...string) string {
	var b strings.Builder
	b.WriteString([]string{"", bom}[rng.IntN(2)])
	for range tokens {
		b.WriteString(alphabet[rng.IntN(len(alphabet))])
	}
	return b.String()
}

func randomCuts(rng *rand.Rand, size, count int) (cuts []int64) {
	for i := 0; i < count && size > 1; i++ {
		cuts = append(cuts, 1+rng.Int64N(int64(size-1)))
	}
	slices.Sort(cuts)
	return slices.Compact(cuts)
}

func planLines(t *testing.T, name, delimiter string) *Source {
	return plan(t, "-D textinputformat.record.delimiter="+delimiter+" -input "+name)
}

var delimiters = []string{"", "", ";", ";;", "a;", ";a;", ";;a"}

func TestEveryLineOnceAtAnySplitPoint(t *testing.T) {
	inDir(t)
	for seed := range uint64(150) {
		rng := rand.New(rand.NewPCG(seed, 0))
		content := randomText(rng, rng.IntN(20), "a", "a", ";", ";", ";", "\n", "\r", "\r\n", bom)
		delimiter := delimiters[rng.IntN(len(delimiters))]
		write(t, "in", content)
		s := planLines(t, "in", delimiter)
		checkLines(t, s, cutAt(s), content, delimiter)
		for at := 1; at < len(content); at++ {
			checkLines(t, s, cutAt(s, int64(at)), content, delimiter)
		}
		checkLines(t, s, cutAt(s, randomCuts(rng, len(content), 12)...), content, delimiter)
	}
}

// These files span several blocks, some spliced and some rewritten.
func TestEveryLineOnceInLargeFiles(t *testing.T) {
	inDir(t)
	rng := rand.New(rand.NewPCG(1, 0))
	word := strings.Repeat("x", 300)
	clean := randomText(rng, 4000, word, "\n")
	for _, c := range []struct{ content, delimiter string }{
		{clean, ""},
		{bom + clean + "lone\rreturn\n" + clean + "last", ""},
		{randomText(rng, 4000, word, "\r\n"), ""},
		{"a\n" + strings.Repeat("y", 700_000) + "\nb\n", ""},
		{"a" + strings.Repeat(";", 140_001) + "b", ";;"},
	} {
		write(t, "in", c.content)
		s := planLines(t, "in", c.delimiter)
		checkLines(t, s, cutAt(s), c.content, c.delimiter)
		checkLines(t, s, cutAt(s, randomCuts(rng, len(c.content), 4)...), c.content, c.delimiter)
	}
}

func TestEveryLineOnceInSplitBzip2(t *testing.T) {
	inDir(t)
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var content, file string
		for range 1 + rng.IntN(6) {
			block := randomText(rng, rng.IntN(5), "a", ";", "\n", "\r")
			content, file = content+block, file+encode(codec.Bzip2, block)
		}
		delimiter := []string{"", "", "a;"}[rng.IntN(3)]
		write(t, "in.bz2", file)
		s := planLines(t, "in.bz2", delimiter)
		checkLines(t, s, cutAt(s, randomCuts(rng, len(file), 1+rng.IntN(8))...), content, delimiter)
	}
}

func FuzzSplitLines(f *testing.F) {
	f.Add("a\r\nb\rc\n\nd", uint8(0), uint64(1))
	f.Add(bom+"a;;;b;;", uint8(3), uint64(2))
	f.Fuzz(func(t *testing.T, content string, which uint8, seed uint64) {
		name := t.TempDir() + "/in"
		write(t, name, content)
		delimiter := delimiters[int(which)%len(delimiters)]
		s := planLines(t, name, delimiter)
		checkLines(t, s, cutAt(s, randomCuts(rand.New(rand.NewPCG(seed, 0)), len(content), 5)...), content, delimiter)
	})
}

func TestLineOnABoundaryBelongsToTheEarlierSplit(t *testing.T) {
	inDir(t, "in", "abc\ndef\nghi\n")
	s := plan(t, "-input in")
	if got := feed(t, s, cutAt(s, 4)[0]); got != "abc\ndef\n" {
		t.Errorf("got %q", got)
	}
}

func TestCompressedInput(t *testing.T) {
	const content = bom + "one\r\ntwo\nthree"
	for _, c := range codec.All {
		name, file := "in"+strings.ToUpper(c.Extension), encode(c, content)
		inDir(t, name, file)
		s := plan(t, "-input "+name)
		checkLines(t, s, s.Splits, content, "")

		write(t, name, file[:len(file)-2])
		s = plan(t, "-D mapreduce.job.maps=1 -input "+name)
		_, err := tryFeed(t, s, s.Splits[0])
		wantError(t, err, name, "cut short")
		_, err = tryRead(t, s, s.Splits[0])
		wantError(t, err, name, "cut short")
	}
}

func TestFileThatChangesAfterPlanning(t *testing.T) {
	inDir(t, "in", "one\ntw")
	s := plan(t, "-D mapreduce.job.maps=1 -input in")
	write(t, "in", "one\ntwo\n")
	if got := feed(t, s, s.Splits...); got != "one\ntwo\n" {
		t.Errorf("a file that grew gave %q", got)
	}
	write(t, "in", "one\n")
	_, err := tryFeed(t, s, s.Splits[0])
	wantError(t, err, "input in", "shorter")
	if err := os.Remove("in"); err != nil {
		t.Fatal(err)
	}
	_, err = tryFeed(t, s, s.Splits[0])
	wantError(t, err, "input in: no such file")
}

func TestFeedStops(t *testing.T) {
	inDir(t, "large", strings.Repeat("line\n", 100_000), "small", "line\n")
	for _, name := range []string{"large", "small"} {
		s := plan(t, "-input "+name)
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		r.Close()
		if _, err := s.Feed(t.Context(), s.Splits[0], w, nil); !errors.Is(err, syscall.EPIPE) {
			t.Errorf("%s into a closed pipe: %v", name, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Feed(ctx, s.Splits[0], w, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("%s after cancelling: %v", name, err)
		}
		w.Close()
	}
}

type brokenFS struct{ storage.FS }

func (brokenFS) Open(string) (storage.File, error) { return nil, syscall.EPIPE }

func TestBrokenConnectionIsNotTheMappersPipe(t *testing.T) {
	inDir(t, "in", "line\n")
	s := plan(t, "-input in")
	s.Files[0].FS = brokenFS{}
	_, err := tryFeed(t, s, s.Splits[0])
	if wantError(t, err, "/in: broken pipe"); errors.Is(err, syscall.EPIPE) {
		t.Errorf("%v passes for a closed pipe", err)
	}
}

func TestFeedIntoAFile(t *testing.T) {
	content := strings.Repeat("line\n", 100_000)
	inDir(t, "in", content)
	s := plan(t, "-input in")
	out, err := os.Create("out")
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	if _, err := s.Feed(t.Context(), cutAt(s)[0], out, nil); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("out"); err != nil || string(got) != content {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestLineOf(t *testing.T) {
	const content = "1\r\n2\rskipped for its length\n4\n5\n6\n7"
	inDir(t, "in", content, "in.gz", encode(codec.Gzip, content), "in.bz2", encode(codec.Bzip2, content[:9])+encode(codec.Bzip2, content[9:]))
	for _, args := range []string{
		"-input in", "-input in.gz", "-input in.bz2",
		"-input in -inputformat " + nLineFormat, "-input in,in.gz -inputformat " + combineTextFormat,
	} {
		s := plan(t, "-D mapreduce.job.maps=5 -D mapreduce.input.linerecordreader.line.maxlength=9 "+args)
		for _, split := range s.Splits {
			for i, record := range read(t, s, split) {
				wantFile := s.Files[i/6].Path
				file, line, err := s.LineOf(t.Context(), split, int64(i+1))
				if err != nil || file != wantFile || !strings.HasSuffix(record, fmt.Sprint(">", line)) {
					t.Errorf("%s: %q is placed at %s:%d, %v", args, record, file, line, err)
				}
			}
		}
	}
}

func BenchmarkFeed(b *testing.B) {
	for name, end := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
		b.Run(name, func(b *testing.B) {
			inDir(b, "in", strings.Repeat(strings.Repeat("x", 99)+end, 300_000))
			s := plan(b, "-D mapreduce.job.maps=1 -input in")
			r, w, err := os.Pipe()
			if err != nil {
				b.Fatal(err)
			}
			defer w.Close()
			go func() {
				defer r.Close()
				_, _ = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{r}, make([]byte, 256<<10))
			}()
			b.SetBytes(s.Splits[0].Length)
			for b.Loop() {
				if _, err := s.Feed(b.Context(), s.Splits[0], w, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
