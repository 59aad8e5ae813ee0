package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/status"
)

const (
	hotKeyCount  = 10
	hotKeyLength = 200
)

// HotKeys returns the keys of a partition that have the most records.
func (s *Shuffle) HotKeys(ctx context.Context, partition int, keyType record.Type) ([]status.HotKey, error) {
	var (
		hot          []status.HotKey
		sortKey, key []byte
		records      int64
	)
	endGroup := func() {
		if records > 0 && (len(hot) < hotKeyCount || records > hot[hotKeyCount-1].Records) {
			text := keyType.AppendText(nil, key)
			hot = Hottest(append(hot, status.HotKey{Key: string(text[:min(len(text), hotKeyLength)]), Records: records}))
		}
	}
	r := &Reader{sorted: s.Iterate(ctx, partition, nil), ordered: s.ordered && !s.options.Lines}
	defer r.Close()
	for r.Next() {
		if records > 0 && bytes.Equal(r.sorted.Key(), sortKey) {
			records++
			continue
		}
		endGroup()
		sortKey, key, records = append(sortKey[:0], r.sorted.Key()...), append(key[:0], r.key...), 1
		if s.ordered && s.options.Lines {
			// A stored line does not tell where its key ends, so the first field stands for it.
			field, _, _ := bytes.Cut(r.value, []byte(s.options.Separator))
			key = append(key[:0], field...)
		}
	}
	endGroup()
	return hot, r.Err()
}

// Hottest orders keys by their records and keeps the first few.
func Hottest(keys []status.HotKey) []status.HotKey {
	slices.SortFunc(keys, func(a, b status.HotKey) int {
		return cmp.Or(cmp.Compare(b.Records, a.Records), cmp.Compare(a.Key, b.Key))
	})
	return keys[:min(len(keys), hotKeyCount)]
}
