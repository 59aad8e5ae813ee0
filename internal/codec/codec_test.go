package codec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
)

// sample returns rows that compress about as well as a log does.
func sample(seed uint64, size int) []byte {
	rng := rand.New(rand.NewPCG(seed, 0))
	paths := []string{"/index.html", "/cart/items", "/search?q=", "/static/app.js", "/account/orders/"}
	var b []byte
	for len(b) < size {
		b = fmt.Appendf(b, "user%d\t10.0.%d.%d\tGET %s%d\t%d\n", rng.IntN(50000), rng.IntN(4), rng.IntN(256), paths[rng.IntN(len(paths))], rng.IntN(900), 200+rng.IntN(3))
	}
	return b[:size]
}

func noise(seed byte, size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b)
	return b
}

func compress(t testing.TB, c *Codec, plain []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	w := c.NewWriter(&out)
	for part := range slices.Chunk(plain, 100_003) {
		if _, err := w.Write(part); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func decompress(c *Codec, stream []byte) ([]byte, error) {
	r := c.NewReader(bytes.NewReader(stream))
	plain, err := io.ReadAll(r)
	return plain, errors.Join(err, r.Close())
}

func forEachCodec(t *testing.T, test func(*testing.T, *Codec)) {
	for _, c := range All {
		t.Run(c.Name, func(t *testing.T) { test(t, c) })
	}
}

func TestAnAbandonedStreamLeavesNothingForTheNext(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		s := c.session()
		s.start(bytes.NewReader(c.Encode(nil, sample(1, 5000))))
		if _, err := s.Read(make([]byte, 10)); err != nil {
			t.Fatal(err)
		}
		s.start(bytes.NewReader(c.Encode(nil, []byte("next"))))
		if got, err := io.ReadAll(s); err != nil || string(got) != "next" {
			t.Errorf("got %.40q, %v", got, err)
		}
	})
}

func TestRoundTrip(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		several := sample(1, bzip2Piece+1000)
		for _, plain := range [][]byte{nil, []byte("x"), noise(1, 70_000), make([]byte, 300_000), several} {
			stream := compress(t, c, plain)
			if got, err := decompress(c, stream); err != nil || !bytes.Equal(got, plain) {
				t.Fatalf("%d bytes came back as %d: %v", len(plain), len(got), err)
			}
			encoded, kept := bytes.CutPrefix(c.Encode([]byte("kept"), plain), []byte("kept"))
			if bytes.Equal(encoded, stream) && kept {
				continue
			}
			if got, err := decompress(c, encoded); err != nil || !bytes.Equal(got, plain) || !kept {
				t.Errorf("%d encoded bytes came back as %d: %v", len(plain), len(got), err)
			}
		}
	})
}

func TestDecodeAppendsWithinLimit(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		plain := sample(2, 5000)
		stream := c.Encode(nil, plain)
		if got, err := c.Decode([]byte("kept"), stream, len(plain)); err != nil || string(got) != "kept"+string(plain) {
			t.Errorf("got %d bytes, %v", len(got), err)
		}
		if _, err := c.Decode(nil, stream, len(plain)-1); err == nil {
			t.Error("content past the limit was accepted")
		}
	})
}

func TestZstdIsOneFrame(t *testing.T) {
	plain := sample(11, 10*zstdWindow)
	stream := compress(t, Zstd, plain)
	if frames := bytes.Count(stream, stream[:4]); frames != 1 {
		t.Errorf("%d frames", frames)
	}
	if got, err := decompress(Zstd, stream); err != nil || !bytes.Equal(got, plain) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	w := Zstd.NewWriter(&fullDisk{len(stream) / 2})
	_, _ = w.Write(plain)
	if err := w.Close(); !errors.Is(err, errFull) {
		t.Errorf("a failure in the middle gave %v", err)
	}
}

func TestConcatenatedStreams(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		stream := c.Encode(c.Encode(c.Encode(nil, []byte("one\n")), nil), []byte("two\n"))
		if got, err := decompress(c, stream); err != nil || string(got) != "one\ntwo\n" {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestEveryTruncationFails(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		first := c.Encode(nil, sample(3, 300))
		stream := c.Encode(slices.Clone(first), sample(4, 300))
		for n := 1; n < len(stream); n++ {
			if _, err := decompress(c, stream[:n]); n != len(first) && !errors.Is(err, ErrTruncated) {
				t.Errorf("cut at %d of %d: %v", n, len(stream), err)
			}
		}
	})
}

// Hadoop's block framing has no checksum, so its codecs are not among these.
func TestDamageIsNeverSilent(t *testing.T) {
	plain := sample(5, 400)
	for _, c := range []*Codec{Deflate, Gzip, Bzip2, Zstd, Lzop} {
		if _, err := decompress(c, nil); !errors.Is(err, ErrTruncated) {
			t.Errorf("%s: an empty file gave %v", c.Name, err)
		}
		stream := c.Encode(nil, plain)
		for i := range stream {
			damaged := slices.Clone(stream)
			damaged[i] ^= 0x14
			if got, err := decompress(c, damaged); err == nil && !bytes.Equal(got, plain) {
				t.Errorf("%s: damage at byte %d went unnoticed", c.Name, i)
			}
		}
	}
}

type fullDisk struct{ room int }

var errFull = errors.New("disk full")

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestWriteErrorReachesClose(t *testing.T) {
	forEachCodec(t, func(t *testing.T, c *Codec) {
		plain := sample(6, 2000)
		for _, room := range []int{0, 100, len(compress(t, c, plain)) - 1} {
			w := c.NewWriter(&fullDisk{room})
			_, _ = w.Write(plain)
			if err := w.Close(); !errors.Is(err, errFull) {
				t.Errorf("room for %d bytes: %v", room, err)
			}
		}
	})
}

func TestCloseStopsReadingAhead(t *testing.T) {
	src := bytes.NewReader(Snappy.Encode(nil, noise(2, 8<<20)))
	r := Snappy.NewReader(src)
	if _, err := r.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	if err := r.Close(); err != nil || src.Len() == 0 {
		t.Errorf("%d bytes left unread, %v", src.Len(), err)
	}
}

func TestLookup(t *testing.T) {
	for name, want := range map[string]*Codec{
		"org.apache.hadoop.io.compress.DeflateCodec": Deflate, "GzipCodec": Gzip, "SNAPPY": Snappy,
		"com.hadoop.compression.lzo.LzopCodec": Lzop, "com.example.GzipCodec": nil, "": nil,
	} {
		if got, err := ByName(name); got != want || (err == nil) != (want != nil) {
			t.Errorf("ByName(%q) = %v, %v", name, got, err)
		}
	}
	for name, want := range map[string]*Codec{"a.txt.GZ": Gzip, "a.lzo": Lzop, "a.lzo_deflate": LZO, "a.gz/b": nil, "gz": nil, "": nil} {
		if got := ByExtension(name); got != want {
			t.Errorf("ByExtension(%q) = %v", name, got)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for i, c := range All {
		f.Add(uint8(i), c.Encode(nil, sample(7, 200)))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		c := All[int(which)%len(All)]
		_, _ = c.Decode(nil, data, 1<<20)
		if got, err := c.Decode(nil, c.Encode(nil, data), len(data)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%s: round trip gave %q, %v", c.Name, got, err)
		}
	})
}

func BenchmarkCodecs(b *testing.B) {
	plain := sample(8, 8<<20)
	for _, c := range All {
		stream := compress(b, c, plain)
		b.Run(c.Name+"/write", func(b *testing.B) {
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				compress(b, c, plain)
			}
			b.ReportMetric(100*float64(len(stream))/float64(len(plain)), "%size")
		})
		b.Run(c.Name+"/read", func(b *testing.B) {
			b.SetBytes(int64(len(plain)))
			for b.Loop() {
				r := c.NewReader(bytes.NewReader(stream))
				if _, err := io.Copy(io.Discard, r); errors.Join(err, r.Close()) != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
