package bulkload

import (
	"bytes"
	"context"
	"slices"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbaseio"
)

// newRegionSize is how full a new table's regions are made when their number
// is left open. It leaves them room to grow before they split.
const newRegionSize = defaultMaxFileSize / 2

// chooseBoundaries returns the split keys for a new table of so many regions,
// or of a fitting number if that is 0.
func chooseBoundaries(ctx context.Context, files []*file, regions int) ([][]byte, error) {
	if regions == 0 {
		regions = min(int(totalSize(files)/newRegionSize)+1, hbaseio.MaxRegions)
	}
	if regions == 1 {
		return nil, nil
	}
	// Where the files already lie in so many ranges, as those of aligned
	// reducers do, none of them has to be cut.
	if starts := rangeStarts(files); len(starts)+1 == regions {
		return starts, nil
	}
	var sample hbaseio.KeySample
	for _, f := range files {
		err := f.eachCell(ctx, func(cell *hfile.Cell) error {
			sample.Add(cell.Row, regions)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return sample.Splits(regions), nil
}

// rangeStarts returns the first rows, but for the lowest, of the files that
// start above the end of all files before them.
func rangeStarts(files []*file) (starts [][]byte) {
	files = slices.SortedFunc(slices.Values(files), func(a, b *file) int { return bytes.Compare(a.first, b.first) })
	var end []byte
	for i, f := range files {
		if i > 0 && bytes.Compare(f.first, end) > 0 {
			starts = append(starts, f.first)
		}
		if bytes.Compare(f.last, end) > 0 {
			end = f.last
		}
	}
	return starts
}
