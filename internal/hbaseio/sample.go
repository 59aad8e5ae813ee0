package hbaseio

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// A KeySample is every nth key of a write, from which a new table's regions are cut.
type KeySample struct {
	keys    [][]byte
	seen    int64
	thinned uint // how often the sample was halved
}

// Add offers a key to a sample that is to be cut into so many regions.
func (s *KeySample) Add(key []byte, regions int) {
	const keysPerRegion, minKeys, maxKeyLength = 16, 4096, 256
	if s.seen++; (s.seen-1)&(1<<s.thinned-1) != 0 {
		return
	}
	s.keys = append(s.keys, slices.Clone(key[:min(len(key), maxKeyLength)]))
	if len(s.keys) < 2*max(minKeys, keysPerRegion*regions) {
		return
	}
	for i := range len(s.keys) / 2 {
		s.keys[i] = s.keys[2*i]
	}
	s.keys = s.keys[:len(s.keys)/2]
	s.thinned++
}

// Splits returns the keys that cut the sample into equal regions. With fewer
// keys than regions it cuts the whole key space evenly instead.
func (s *KeySample) Splits(regions int) [][]byte {
	slices.SortFunc(s.keys, bytes.Compare)
	keys := slices.CompactFunc(s.keys, bytes.Equal)
	var splits [][]byte
	for i := 1; i < regions; i++ {
		if len(keys) >= regions {
			splits = append(splits, keys[i*len(keys)/regions])
		} else {
			splits = append(splits, binary.BigEndian.AppendUint16(nil, uint16(i<<16/regions)))
		}
	}
	return splits
}
