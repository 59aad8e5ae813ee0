package codec

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/dsnet/compress/bzip2"
)

// readInSplits joins what each range of the given size owns.
func readInSplits(file []byte, size int) ([]byte, error) {
	var all []byte
	for start := 0; start == 0 || start < len(file); start += size {
		s := NewBzip2Split(bytes.NewReader(file[start:]), int64(start), int64(size))
		plain, err := io.ReadAll(s)
		if err != nil {
			return nil, err
		}
		all = append(all, plain[:s.Owned()]...)
	}
	return all, nil
}

func TestBzip2SplitsOwnEveryBlockOnce(t *testing.T) {
	plain := sample(9, 330_000)
	var unaligned bytes.Buffer
	w, err := bzip2.NewWriter(&unaligned, &bzip2.WriterConfig{Level: 1})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := w.Write(plain); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, size := range []int{15_000, 40_000, 1 << 20} {
		if got, err := readInSplits(unaligned.Bytes(), size); err != nil || !bytes.Equal(got, plain) {
			t.Errorf("splits of %d: %d bytes, %v", size, len(got), err)
		}
	}
	streams := Bzip2.Encode(Bzip2.Encode(Bzip2.Encode(nil, nil), []byte("one\n")), []byte("two\n"))
	for size := 1; size <= len(streams); size++ {
		if got, err := readInSplits(streams, size); err != nil || string(got) != "one\ntwo\n" {
			t.Errorf("splits of %d: %q, %v", size, got, err)
		}
	}
}

func TestBzip2SplitsNoticeDamage(t *testing.T) {
	first := Bzip2.Encode(nil, []byte("one\n"))
	file := Bzip2.Encode(slices.Clone(first), []byte("two\n"))
	for i := range file {
		if _, err := readInSplits(file[:i], 30); err == nil && i != len(first) {
			t.Errorf("a cut at %d went unnoticed", i)
		}
		damaged := slices.Clone(file)
		damaged[i] ^= 0x14
		if got, err := readInSplits(damaged, 30); err == nil && string(got) != "one\ntwo\n" {
			t.Errorf("damage at %d gave %q", i, got)
		}
	}
}

func FuzzBzip2Split(f *testing.F) {
	f.Add(Bzip2.Encode(Bzip2.Encode(nil, []byte("one\n")), []byte("two\n")), uint8(20))
	f.Fuzz(func(t *testing.T, file []byte, size uint8) {
		want, wholeErr := Bzip2.Decode(nil, file, 1<<20)
		got, err := readInSplits(file, 16+int(size))
		if wholeErr == nil && (err != nil || !bytes.Equal(got, want)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
