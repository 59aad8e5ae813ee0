package check

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/localrun/input"
)

const (
	// sampleDir holds the samples, each under the whole path of its file, since
	// mappers tell their inputs apart by name.
	sampleDir = "/sample"

	mostSampledFiles = 64
	// A file is cut into stretches, and at least a few of them are sampled.
	stretches, fewestStretches = 256, 16
)

func totalSize(files []input.File) (size int64) {
	for _, file := range files {
		size += file.Size
	}
	return size
}

// sample puts a sample in place of a large input, and returns the files that the job now reads.
func (w *workshop) sample(ctx context.Context, job *jobconf.Job, report *Report) ([]input.File, error) {
	files, err := input.List(ctx, job)
	size := totalSize(files)
	if err != nil || size <= w.Sample {
		return files, err
	}
	if job.InputReader != "" || strings.Contains(job.InputFormat, "SequenceFile") || strings.Contains(job.InputFormat, "StreamInput") {
		report.Notes = append(report.Notes, "The input is used whole: only lines can be sampled.")
		return files, nil
	}
	// Such a job may have records of several lines, which a sample would tear apart.
	least := int64(job.Conf.Int(jobconf.SplitMinSize, 0))
	if !slices.ContainsFunc(files, func(f input.File) bool { return f.Size > least }) {
		report.Notes = append(report.Notes, "The input is used whole: the job does not let its files be split.")
		return files, nil
	}
	w.random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	files = files[:min(len(files), mostSampledFiles)]
	dir := strings.TrimPrefix(w.newPath(), "file:") + sampleDir
	job.Inputs = nil
	for _, file := range files {
		name := filepath.Join(dir, file.Path)
		if err := w.sampleFile(ctx, job, file, name, max(w.Sample/int64(len(files)), 1)); err != nil {
			return nil, fmt.Errorf("cannot sample %s: %w", file.Name(), err)
		}
		job.Inputs = append(job.Inputs, input.Escape("file:"+name))
	}
	files, err = input.List(ctx, job)
	report.Notes = append(report.Notes, fmt.Sprintf("The input is a sample: %s of %s. -sample takes more, and -seed another.",
		humanize.IBytes(uint64(totalSize(files))), humanize.IBytes(uint64(size))))
	return files, err
}

// sampleFile copies about share bytes of lines: the first, where a header would
// be, and stretches from all over. A compressed file's sample is compressed too.
func (w *workshop) sampleFile(ctx context.Context, job *jobconf.Job, file input.File, name string, share int64) error {
	delimiter := job.Conf.Get(jobconf.RecordDelimiter, "")
	conf := jobconf.Conf{jobconf.RecordDelimiter: delimiter, input.InOrder: "true", jobconf.Maps: "1"}
	if file.Size > share {
		conf.Set(jobconf.Maps, fmt.Sprint(stretches))
	}
	source, err := input.Plan(ctx, &jobconf.Job{Inputs: []string{input.Escape(file.URI)}, Conf: conf}, input.Options{})
	if err != nil {
		return err
	}
	wanted := min(len(source.Splits), max(fewestStretches, int(stretches*share/max(file.Size, 1))))
	chosen := []int{0}
	for _, n := range w.random.Perm(len(source.Splits) - 1)[:wanted-1] {
		chosen = append(chosen, n+1)
	}
	slices.Sort(chosen)

	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	var stream io.WriteCloser = out
	if c := codec.ByExtension(name); c != nil {
		defer out.Close()
		stream = c.NewWriter(out)
	}
	buffer := bufio.NewWriter(stream)
	for i := 0; i < len(chosen) && err == nil; i++ {
		err = copyLines(ctx, buffer, source, source.Splits[chosen[i]], cmp.Or(delimiter, "\n"), share/int64(wanted))
	}
	return errors.Join(err, buffer.Flush(), stream.Close())
}

// copyLines copies from the start of a split until it has passed quota bytes.
func copyLines(ctx context.Context, to *bufio.Writer, source *input.Source, split input.Split, delimiter string, quota int64) error {
	records, err := source.Open(ctx, split)
	if err != nil {
		return err
	}
	defer records.Close()
	for quota >= 0 && records.Next() {
		_, _ = to.Write(records.Value()) // Flush reports an error.
		_, _ = to.WriteString(delimiter)
		quota -= int64(len(records.Value()) + len(delimiter))
	}
	return records.Err()
}
