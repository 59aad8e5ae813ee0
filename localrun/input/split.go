package input

import (
	"context"
	"fmt"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/seqfile"
	"github.com/riffle-mr/riffle/internal/storage"
)

const (
	// largeInput is the size above which splits suit the machine, not a cluster.
	largeInput = 32 << 20
	// bzip2Weight is how many plain bytes take as long to map as one of bzip2, at least.
	bzip2Weight = 32
	// slop is how much larger than the others a file's last split may be (FileInputFormat).
	slop = 1.1
)

// A cutter cuts files into splits.
type cutter struct {
	conf     jobconf.Conf
	format   *format
	files    []File
	total    int64
	parallel int64
	spread   bool // whether to cut for the machine's cores
}

func newCutter(job *jobconf.Job, f *format, files []File, options Options) *cutter {
	c := &cutter{conf: job.Conf, format: f, files: files, parallel: int64(max(options.Parallel, 1))}
	var work int64
	for i := range files {
		c.total += files[i].Size
		if f.codec(&files[i]) == codec.Bzip2 {
			work += files[i].Size * (bzip2Weight - 1)
		}
	}
	c.spread = c.total+work > largeInput
	for _, pin := range []string{jobconf.Maps, jobconf.SplitMinSize, jobconf.LocalBlockSize} {
		c.spread = c.spread && c.conf.Get(pin, "") == ""
	}
	return c
}

func (c *cutter) splits(ctx context.Context) ([]Split, error) {
	switch c.format.class {
	case nLineFormat:
		return c.byLines(ctx)
	case combineTextFormat, combineSequenceFormat:
		return c.combined(), nil
	}
	splits := make([]Split, 0, len(c.files))
	for i := range c.files {
		for _, p := range c.cut(&c.files[i]) {
			splits = append(splits, newSplit(p))
		}
	}
	return splits, nil
}

func (c *cutter) cut(file *File) []part {
	switch {
	case file.Size == 0 || !c.format.canSplit(file):
		return []part{{File: file, end: file.Size}}
	case c.spread:
		return cutEvenly(file, c.share(file))
	default:
		return c.cutAsHadoop(file)
	}
}

func (c *cutter) blockSize(file *File) int64 {
	size := file.FS.BlockSize()
	if file.FS == storage.Local {
		size = int64(c.conf.Int(jobconf.LocalBlockSize, int(size)))
	}
	return max(size, 1)
}

// share is the size, at most a block, that cuts the input into a multiple of the parallel maps.
func (c *cutter) share(file *File) int64 {
	rounds := divideUp(divideUp(c.total, c.blockSize(file)), c.parallel)
	return divideUp(c.total, rounds*c.parallel)
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }

func cutEvenly(file *File, limit int64) []part {
	parts := make([]part, divideUp(file.Size, limit))
	size, longer := file.Size/int64(len(parts)), file.Size%int64(len(parts))
	for i := range int64(len(parts)) {
		parts[i] = part{File: file, start: i*size + min(i, longer), end: (i+1)*size + min(i+1, longer)}
	}
	return parts
}

// cutAsHadoop is FileInputFormat.getSplits.
func (c *cutter) cutAsHadoop(file *File) (parts []part) {
	goal := c.total / int64(max(c.conf.Int(jobconf.Maps, 2), 1))
	size := max(int64(c.conf.Int(jobconf.SplitMinSize, 1)), 1, min(goal, c.blockSize(file)))
	if c.format.isSequence() {
		size = max(size, seqfile.SyncInterval)
	}
	var start int64
	for ; float64(file.Size-start)/float64(size) > slop; start += size {
		parts = append(parts, part{File: file, start: start, end: start + size})
	}
	return append(parts, part{File: file, start: start, end: file.Size})
}

// combined is CombineFileInputFormat.getSplits for files that are all on one machine.
func (c *cutter) combined() (splits []Split) {
	limit := int64(c.conf.Int(jobconf.SplitMaxSize, 0))
	if limit <= 0 && c.spread {
		limit = c.share(&c.files[0])
	}
	var pending []part
	var size int64
	for i := range c.files {
		file := &c.files[i]
		for start := int64(0); ; {
			length := file.Size - start
			if limit > 0 && length > limit && c.format.canSplit(file) {
				length = min(limit, length/2)
			}
			pending, size = append(pending, part{File: file, start: start, end: start + length}), size+length
			if limit > 0 && size >= limit {
				splits, pending, size = append(splits, newSplit(pending...)), nil, 0
			}
			if start += length; start == file.Size {
				break
			}
		}
	}
	if pending != nil {
		splits = append(splits, newSplit(pending...))
	}
	return splits
}

// byLines is NLineInputFormat.getSplits.
func (c *cutter) byLines(ctx context.Context) (splits []Split, err error) {
	perMap := c.conf.Int(jobconf.LinesPerMap, 1)
	if perMap < 1 {
		return nil, fmt.Errorf("%s is %d; it must be at least 1", jobconf.LinesPerMap, perMap)
	}
	for i := range c.files {
		file := &c.files[i]
		if c.format.codec(file) != nil {
			return nil, fmt.Errorf("input %s: NLineInputFormat cannot count the lines of a compressed file; decompress it first", file.Name())
		}
		if splits, err = appendLineSplits(ctx, splits, file, perMap); err != nil {
			return nil, file.explain(err)
		}
	}
	return splits, nil
}

func appendLineSplits(ctx context.Context, splits []Split, file *File, perMap int) ([]Split, error) {
	src, err := openStored(ctx, file)
	if err != nil {
		return nil, err
	}
	defer src.close()
	r := lines.NewReader(src, lines.Hadoop)
	defer r.Release()
	for r.Next() {
		start := r.Offset()
		for n := 1; n < perMap; n++ {
			if !r.Next() {
				break
			}
		}
		s := newSplit(part{File: file, start: start, end: r.End(), aligned: true})
		// Tasks see the range that Hadoop shifts by a byte to suit its line reader.
		if start == 0 {
			s.Length--
		} else {
			s.Start--
		}
		splits = append(splits, s)
	}
	return splits, r.Err()
}
