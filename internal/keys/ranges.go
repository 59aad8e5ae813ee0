package keys

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
	"github.com/riffle-mr/riffle/internal/storage"
)

// defaultCutsFile is sought in a task's working directory.
const defaultCutsFile = "_partition.lst"

// newRangePartitioner follows TotalOrderPartitioner, which compares bytes
// whatever the job's comparator is.
func newRangePartitioner(ctx context.Context, job *jobconf.Job, keyType record.Type) (func([]byte) int, error) {
	name, defaultFS := job.Conf.Get(jobconf.PartitionFile, defaultCutsFile), job.Conf.Get(jobconf.DefaultFS, "")
	// On YARN this is the only spelling that reaches a shipped file.
	name = strings.TrimPrefix(name, "file:${user.dir}/")
	if i := slices.IndexFunc(job.Files, func(s jobconf.Shipped) bool { return s.Name == name }); i >= 0 {
		name, defaultFS = job.Files[i].Path, ""
	} else if name == defaultCutsFile {
		return nil, fmt.Errorf("TotalOrderPartitioner has no cuts: ship them with -files CUTS#%s, or set %s",
			defaultCutsFile, jobconf.PartitionFile)
	}
	cuts, err := readCuts(ctx, defaultFS, name, keyType)
	if err != nil {
		return nil, fmt.Errorf("the cuts for TotalOrderPartitioner in %s: %w", name, err)
	}
	if len(cuts) != job.Reducers()-1 {
		return nil, fmt.Errorf("%s has %d cuts, but %d reducers need %d: use -numReduceTasks %d",
			name, len(cuts), job.Reducers(), job.Reducers()-1, len(cuts)+1)
	}
	return newRanges(cuts).find, nil
}

func readCuts(ctx context.Context, defaultFS, name string, keyType record.Type) ([][]byte, error) {
	fs, path, err := storage.ResolveIn(ctx, defaultFS, name)
	if err != nil {
		return nil, err
	}
	file, err := fs.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	cutType, cuts, err := seqfile.ReadCuts(file)
	if err != nil {
		return nil, err
	}
	if cutType != keyType {
		return nil, fmt.Errorf("they are %s, but the map's keys are %s", cutType, keyType)
	}
	for i := 1; i < len(cuts); i++ {
		if bytes.Compare(cuts[i-1], cuts[i]) >= 0 {
			return nil, fmt.Errorf("they must rise strictly, but %q follows %q",
				keyType.AppendText(nil, cuts[i]), keyType.AppendText(nil, cuts[i-1]))
		}
	}
	return cuts, nil
}

// ranges holds rising cuts, and their first 8 bytes as numbers, which settle
// most comparisons.
type ranges struct {
	cuts     [][]byte
	prefixes []uint64
}

func newRanges(cuts [][]byte) *ranges {
	r := &ranges{cuts: cuts}
	for _, cut := range cuts {
		r.prefixes = append(r.prefixes, prefixOf(cut))
	}
	return r
}

// find counts the cuts that are at most key.
func (r *ranges) find(key []byte) int {
	prefix := prefixOf(key)
	low, high := 0, len(r.prefixes)
	for low < high {
		middle := int(uint(low+high) / 2)
		if cut := r.prefixes[middle]; cut < prefix || cut == prefix && bytes.Compare(r.cuts[middle], key) <= 0 {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func prefixOf(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)
	}
	var padded [8]byte
	copy(padded[:], key)
	return binary.BigEndian.Uint64(padded[:])
}
