package plan

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/importtsv"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/localrun/input"
)

const (
	// A sample is some lines from each of many places, so that it serves sorted
	// and shuffled files alike.
	placesPerRegion, minPlaces = 8, 128
	linesPerPlace              = 32
	// smallSplit is as quick to read whole as in part.
	smallSplit = 256 << 10
)

// sourceFiles returns the input files that exist now.
func (d *draft) sourceFiles(ctx context.Context) (files []input.File) {
	for _, word := range withoutTables(d.job).Inputs {
		for _, name := range input.SplitList(word) {
			files = append(files, d.list(ctx, d.job, name, reachable)...)
		}
	}
	return files
}

// sampleKeys returns some of the keys of bulk-prep's input, as the shuffle
// spells them, in order and each once. The same files give the same keys.
func sampleKeys(ctx context.Context, job *jobconf.Job, files []input.File, regions int) ([][]byte, error) {
	settings, err := importSettings(job)
	if err != nil || len(files) == 0 {
		return nil, err
	}
	places := max(minPlaces, placesPerRegion*regions)
	reading := job.Clone()
	reading.Inputs = nil
	size := int64(1)
	for _, file := range files {
		reading.Inputs, size = append(reading.Inputs, input.Escape(file.URI)), size+file.Size
	}
	reading.Conf.Set(jobconf.Maps, strconv.Itoa(places))
	reading.Conf.Set(jobconf.SplitMinSize, strconv.Itoa(smallSplit))
	source, err := input.Plan(ctx, reading, input.Options{Parallel: 1})
	if err != nil {
		return nil, err
	}
	var keys [][]byte
	for _, split := range source.Splits {
		share := 1 + int(float64(places*linesPerPlace)*float64(split.Length)/float64(size))
		lines, err := sampleLines(ctx, source, split, share)
		if err != nil {
			return nil, err
		}
		parser := importtsv.NewParser(settings, split.Start == 0)
		for _, line := range lines {
			// The job reports bad lines, with their places.
			if row, err := parser.Parse(line); err == nil && len(row.Key) > 0 {
				key, _, _ := bytes.Cut(row.Key, []byte{importtsv.TimeMark})
				keys = append(keys, bytes.Clone(key))
			}
		}
	}
	slices.SortFunc(keys, bytes.Compare)
	return slices.CompactFunc(keys, bytes.Equal), nil
}

// sampleLines returns the first lines of a split. Of one that is small, or that
// may be a whole compressed file, it returns the first and then random ones.
func sampleLines(ctx context.Context, source *input.Source, split input.Split, count int) ([][]byte, error) {
	r, err := source.Open(ctx, split)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	whole := split.Length < 2*smallSplit || split.Start == 0 && codec.ByExtension(split.URI) != nil
	random := rand.New(rand.NewPCG(uint64(split.Start), 0))
	var lines [][]byte
	for seen := 1; (whole || seen <= count) && r.Next(); seen++ {
		if seen <= count {
			lines = append(lines, bytes.Clone(r.Value()))
		} else if i := random.IntN(seen); i > 0 && i < count {
			lines[i] = append(lines[i][:0], r.Value()...)
		}
	}
	return lines, r.Err()
}
