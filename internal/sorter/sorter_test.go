package sorter

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

type pair struct {
	partition  int
	key, value string
}

var keyShapes = []func(r *rand.Rand, i int) string{
	func(r *rand.Rand, _ int) string { return fmt.Sprint(r.Uint32()) },
	func(r *rand.Rand, _ int) string { return fmt.Sprint(int(1 / (r.Float64() + 1e-4))) },
	func(*rand.Rand, int) string { return "one key that is longer than a word" },
	func(_ *rand.Rand, i int) string { return fmt.Sprintf("%09d", i) },
	func(_ *rand.Rand, i int) string { return fmt.Sprintf("%09d", 1e8-i/3) },
	func(r *rand.Rand, _ int) string {
		return fmt.Sprintf("https://example.org/%s/%d", strings.Repeat("deep/", r.IntN(70)), r.IntN(300))
	},
	func(r *rand.Rand, _ int) string {
		key := make([]byte, r.IntN(18))
		for i := range key {
			key[i] = "\x00\x00\x01\x08\xff"[r.IntN(5)]
		}
		return string(key)
	},
}

func randomPairs(r *rand.Rand, partitions int) []pair {
	pairs := make([]pair, r.IntN(1<<r.IntN(15)))
	shape := keyShapes[r.IntN(len(keyShapes))]
	for i := range pairs {
		pairs[i] = pair{r.IntN(partitions), shape(r, i), fmt.Sprint(r.Uint32())[:r.IntN(4)]}
		if r.IntN(2000) == 0 {
			pairs[i].value = strings.Repeat("v", r.IntN(400<<10))
		}
	}
	return pairs
}

// write adds pairs after an attempt that adds some of them and is discarded.
func write(t *testing.T, s *Sorter, order int, pairs []pair) {
	for _, attempt := range [][]pair{pairs[:len(pairs)/3], pairs} {
		w := s.NewWriter(t.Context(), order)
		buf := make([]byte, 0, 64)
		for _, p := range attempt {
			if err := w.Add(p.partition, append(append(buf, p.key...), p.value...), len(p.key)); err != nil {
				t.Error(err)
			}
		}
		if len(attempt) < len(pairs) {
			w.Discard()
			continue
		}
		if err := w.Commit(); err != nil {
			t.Error(err)
		}
		return
	}
}

func TestAgainstAStableSort(t *testing.T) {
	for seed := range uint64(120) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			partitions := []int{1, 1, 3, 300}[r.IntN(4)]
			s := New(Options{Memory: 64 << 10 << r.IntN(12), TempDir: t.TempDir(), Parallel: 1 + r.IntN(3), Partitions: partitions})
			var all []pair
			var writers sync.WaitGroup
			for order := range 1 + r.IntN(6) {
				pairs := randomPairs(r, partitions)
				all = append(all, pairs...)
				writers.Go(func() { write(t, s, order, pairs) })
			}
			writers.Wait()
			if err := s.Finish(t.Context()); err != nil {
				t.Fatal(err)
			}
			slices.SortStableFunc(all, func(a, b pair) int {
				return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(a.key, b.key))
			})
			for p := range partitions {
				n := 0
				for n < len(all) && all[n].partition == p {
					n++
				}
				checkPartition(t, s, p, all[:n])
				all = all[n:]
			}
			if err := s.Close(); err != nil || s.arena.inUse() != 0 {
				t.Errorf("after Close: error %v, %d bytes in use", err, s.arena.inUse())
			}
		})
	}
}

func checkPartition(t *testing.T, s *Sorter, partition int, want []pair) {
	var got []pair
	it := s.Iterate(t.Context(), partition, nil)
	defer it.Close()
	for it.Next() {
		got = append(got, pair{partition, string(it.Key()), string(it.Value())})
	}
	if it.Err() != nil || !slices.Equal(got, want) || s.Empty(partition) != (len(want) == 0) {
		t.Fatalf("partition %d: %d records differ from the %d wanted; error %v", partition, len(got), len(want), it.Err())
	}

	var wantText, text []byte
	distinct, keys := map[string]bool{}, 0
	for _, p := range want {
		wantText = append(append(wantText, p.key...), p.value...)
		distinct[p.key] = true
	}
	err := s.Read(t.Context(), partition, KeyAndValue, func(b *Block) error {
		text = append(text, b.Data...)
		keys += b.Keys
		return nil
	})
	if err != nil || !bytes.Equal(text, wantText) || keys != len(distinct) {
		t.Fatalf("partition %d: blocks differ; %d keys (want %d), error %v", partition, keys, len(distinct), err)
	}
}

func TestAFailedSpillFailsTheWholeSort(t *testing.T) {
	s := New(Options{Memory: 64 << 10, TempDir: filepath.Join(t.TempDir(), "absent")})
	defer s.Close()
	for range 1 << 16 {
		if s.Add([]byte("key"), []byte("value")) != nil {
			break
		}
	}
	_, err := s.Sort()
	if _, ok := errors.AsType[*SpillError](err); !ok {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkSort(b *testing.B) {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 1, 1e6)
	for name, key := range map[string]func(*rand.Rand, int) string{
		"numbers": func(r *rand.Rand, _ int) string { return fmt.Sprint("p", r.IntN(1e7)) },
		"skewed":  func(*rand.Rand, int) string { return fmt.Sprint("word", zipf.Uint64()) },
		"urls": func(r *rand.Rand, _ int) string {
			return fmt.Sprintf("https://example.org/catalog/%d/items/detail/%d", r.IntN(50), r.IntN(1e7))
		},
	} {
		b.Run(name, func(b *testing.B) {
			const records = 8 << 20
			r := rand.New(rand.NewPCG(1, 1))
			var text []byte
			ends := make([]int, records)
			for i := range ends {
				text = append(append(text, key(r, i)...), "\tvalue123\n"...)
				ends[i] = len(text)
			}
			for b.Loop() {
				s := New(Options{Memory: 2 << 30})
				w, start := s.NewWriter(b.Context(), 0), 0
				for _, end := range ends {
					_ = w.Add(0, text[start:end], end-start-10)
					start = end
				}
				err := errors.Join(w.Commit(), s.Finish(b.Context()),
					s.Read(b.Context(), 0, KeyAndValue, func(*Block) error { return nil }), s.Close())
				if err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/records, "ns/record")
		})
	}
}
