package hbaseio

import (
	"bytes"
	"context"
	"slices"
	"sort"
	"strings"

	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/streaming"
)

// keyDigits is how many bytes of a key, after those that all keys share, place it.
const keyDigits = 4

// Estimate implements sidecar.Estimator. HBase keeps no count of rows, so the
// gauge goes by where a row's key lies between the first and the last.
func (s *Store) Estimate(ctx context.Context, raw *sidecar.URL, firstRow []byte) (sidecar.Gauge, error) {
	u, err := ParseURL(raw, sidecar.Reading)
	if err != nil {
		return nil, err
	}
	table, err := u.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	regions, err := table.Regions(ctx)
	if err != nil {
		return nil, err
	}
	first := keyOf(firstRow)
	shared, last := findLast(first, func(from []byte) (found bool) {
		for i := hbase.FindRegion(regions, from); i < len(regions) && !found && err == nil; i++ {
			start, stop := intersect(from, u.Stop, regions[i].Start, regions[i].Stop)
			if len(stop) == 0 || bytes.Compare(start, stop) < 0 {
				found, err = table.HasRow(ctx, regions[i], start, stop)
			}
		}
		return found
	})
	if err != nil || len(last) == 0 {
		return nil, err
	}
	return keyGauge(shared, first[shared:], last), nil
}

func keyOf(row []byte) []byte {
	field, _, _ := streaming.CutField(row)
	return streaming.AppendUnescaped(nil, field)
}

// findLast returns how many bytes the last key shares with the first, and its
// next few, given a test of whether any key is at or after another.
func findLast(first []byte, anyFrom func([]byte) bool) (shared int, rest []byte) {
	shared = sort.Search(len(first), func(i int) bool {
		after := afterPrefix(first[:i+1])
		return len(after) > 0 && anyFrom(after)
	})
	for range keyDigits {
		tooHigh := sort.Search(256, func(b int) bool { return !anyFrom(slices.Concat(first[:shared], rest, []byte{byte(b)})) })
		if tooHigh == 0 {
			break
		}
		rest = append(rest, byte(tooHigh-1))
	}
	return shared, rest
}

// alphabets are those that keys are commonly written in, the smallest first.
var alphabets = []string{
	"0123456789", "0123456789abcdef", "0123456789ABCDEF", "abcdefghijklmnopqrstuvwxyz",
	"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
}

// keyGauge reads keys, less their shared bytes, as fractions whose digits are an alphabet's.
func keyGauge(shared int, first, last []byte) sidecar.Gauge {
	seen := string(first[:min(len(first), keyDigits)]) + string(last)
	digit, base := func(b byte) int { return int(b) }, 256.0
	// Separators, as in a date or a UUID, say nothing of the alphabet.
	if i := slices.IndexFunc(alphabets, func(a string) bool { return strings.Trim(seen, a+"-_:.|#/ ") == "" }); i >= 0 {
		alphabet := []byte(alphabets[i])
		base, digit = float64(len(alphabet)), func(b byte) int { n, _ := slices.BinarySearch(alphabet, b); return n }
	}
	place := func(key []byte) (fraction float64) {
		for _, b := range slices.Backward(key[:min(len(key), keyDigits)]) {
			fraction = (fraction + float64(digit(b))) / base
		}
		return fraction
	}
	low, high := place(first), place(last)
	if high <= low {
		return nil
	}
	return func(_ int64, row []byte) float64 {
		key := keyOf(row)
		return (place(key[min(shared, len(key)):]) - low) / (high - low)
	}
}
