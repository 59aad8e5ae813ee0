package seqfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/record"
)

var layouts = map[string]Header{
	"plain":   {},
	"records": {Codec: codec.Deflate},
	"blocks":  {Codec: codec.Gzip, Blocks: true},
}

// build writes count records, in pieces of the given size.
func build(t testing.TB, h Header, count, pieceSize int) (file []byte, records []string) {
	t.Helper()
	var out bytes.Buffer
	w := NewWriter(&out, h)
	w.size = pieceSize
	for i := range count {
		key, value := fmt.Sprint("k", i), strings.Repeat("v", i*37%200)
		if err := w.Write([]byte(key), []byte(value)); err != nil {
			t.Fatal(err)
		}
		records = append(records, key+">"+value)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes(), records
}

func readInSplits(file []byte, size int) (records []string, err error) {
	for start := 0; start == 0 || start < len(file); start += size {
		r, err := NewSplitReader(bytes.NewReader(file), int64(start), int64(start+size))
		if err != nil {
			return nil, err
		}
		for r.Next() {
			records = append(records, string(r.Key())+">"+string(r.Value()))
		}
		if r.Release(); r.Err() != nil {
			return records, r.Err()
		}
	}
	return records, nil
}

func TestEveryRecordOnceAtAnySplitSize(t *testing.T) {
	for name, h := range layouts {
		for _, count := range []int{0, 1, 12} {
			file, want := build(t, h, count, 150)
			for size := 1; size <= len(file); size += 1 + size/20 {
				if got, err := readInSplits(file, size); err != nil || !slices.Equal(got, want) {
					t.Fatalf("%s in splits of %d: %d of %d records, %v", name, size, len(got), count, err)
				}
			}
		}
		file, want := build(t, h, 8000, 2*bufferSize)
		if got, err := readInSplits(file, len(file)/5); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %d of %d records, %v", name, len(got), len(want), err)
		}
	}
}

func TestEveryCodec(t *testing.T) {
	for _, c := range codec.All {
		for _, blocks := range []bool{false, true} {
			file, want := build(t, Header{Codec: c, Blocks: blocks}, 10, 300)
			if got, err := readInSplits(file, len(file)); err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, blocks %v: got %q, %v", c.Name, blocks, got, err)
			}
		}
	}
}

func TestRecordLongerThanTheBuffer(t *testing.T) {
	cuts := [][]byte{[]byte("a"), bytes.Repeat([]byte("b"), 3*bufferSize+1), []byte("c")}
	var file bytes.Buffer
	if err := WriteCuts(&file, record.Bytes, cuts); err != nil {
		t.Fatal(err)
	}
	if keyType, got, err := ReadCuts(&file); err != nil || keyType != record.Bytes || !slices.EqualFunc(got, cuts, bytes.Equal) {
		t.Errorf("got %d cuts of %v, %v", len(got), keyType, err)
	}
}

// The format has no trailer, so a cut between records cannot show.
func TestTruncationFails(t *testing.T) {
	for name, h := range layouts {
		file, want := build(t, h, 4, 60)
		silent := 0
		for n := range file {
			got, err := readInSplits(file[:n], 100)
			if err == nil {
				silent++
			} else if !errors.Is(err, codec.ErrTruncated) {
				t.Errorf("%s cut at %d: %v", name, n, err)
			}
			if !slices.Equal(got, want[:len(got)]) {
				t.Errorf("%s cut at %d: got %q", name, n, got)
			}
		}
		if boundaries := len(want) + bytes.Count(file, []byte(syncEscape)); silent > boundaries {
			t.Errorf("%s: %d cuts went unnoticed, with %d places between records", name, silent, boundaries)
		}
	}
}

func TestDamagedSyncFails(t *testing.T) {
	for name, h := range layouts {
		file, _ := build(t, h, 12, 150)
		file[bytes.LastIndex(file, []byte(syncEscape))+10]++
		for _, size := range []int{50, len(file)} {
			if _, err := readInSplits(file, size); !errors.Is(err, ErrCorrupt) {
				t.Errorf("%s in splits of %d: %v", name, size, err)
			}
		}
	}
}

func TestUnknownClassIsNamed(t *testing.T) {
	file, _ := build(t, Header{}, 1, 100)
	_, err := NewReader(bytes.NewReader(bytes.Replace(file, []byte("io.Text"), []byte("my.Pair"), 1)))
	if err == nil || !strings.Contains(err.Error(), "my.Pair") {
		t.Errorf("got %v", err)
	}
}

func FuzzReader(f *testing.F) {
	for _, h := range layouts {
		file, _ := build(f, h, 4, 60)
		f.Add(file, uint8(90))
	}
	f.Fuzz(func(t *testing.T, file []byte, size uint8) {
		_, wholeErr := readInSplits(file, len(file)+1)
		if _, err := readInSplits(file, 20+int(size)); err == nil && wholeErr != nil {
			t.Errorf("splits hid the error %v", wholeErr)
		}
	})
}

func BenchmarkLayouts(b *testing.B) {
	const count = 100_000
	for name, h := range layouts {
		file, _ := build(b, h, count, blockSize)
		b.Run(name+"/write", func(b *testing.B) {
			for b.Loop() {
				w := NewWriter(io.Discard, h)
				for range count {
					_ = w.Write([]byte("user12345"), []byte("10.0.3.77\tGET /account/orders/812\t200"))
				}
				if err := w.Close(); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(name+"/read", func(b *testing.B) {
			for b.Loop() {
				r, err := NewReader(bytes.NewReader(file))
				if err != nil {
					b.Fatal(err)
				}
				for r.Next() {
					_ = r.Value()
				}
			}
		})
	}
}
