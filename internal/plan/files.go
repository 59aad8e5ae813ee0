package plan

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/textfile"
	"github.com/riffle-mr/riffle/localrun/commit"
	"github.com/riffle-mr/riffle/localrun/input"
)

// list returns the files that one path or glob of a job names now, if wanted
// says so of its qualified name. What is wrong with an input is for the engine
// to report, since an earlier step may yet make it.
func (b *builder) list(ctx context.Context, job *jobconf.Job, name string, wanted func(string) bool) []input.File {
	name, err := b.engine.qualify(ctx, job, name)
	if err != nil || !wanted(name) {
		return nil
	}
	conf := maps.Clone(job.Conf)
	delete(conf, jobconf.DefaultFS)
	files, _ := input.List(ctx, &jobconf.Job{Inputs: []string{name}, Conf: conf})
	return files
}

// convertInputs replaces local UTF-16 files, which no engine can cut into
// lines, with copies in UTF-8.
func (d *draft) convertInputs(ctx context.Context) error {
	if d.demandText(jobconf.MapInput) != nil {
		return nil //nolint:nilerr // The job takes its input as bytes.
	}
	var inputs []string
	for _, word := range d.job.Inputs {
		if IsTable(word) {
			inputs = append(inputs, word)
			continue
		}
		for _, name := range input.SplitList(word) {
			files := d.list(ctx, d.job, name, isLocal)
			if !slices.ContainsFunc(files, isUTF16) {
				inputs = append(inputs, name)
				continue
			}
			for _, file := range files {
				uri, err := d.asUTF8(file)
				if err != nil {
					return fmt.Errorf("cannot convert %s from UTF-16: %w", file.Path, err)
				}
				inputs = append(inputs, input.Escape(uri))
			}
		}
	}
	if len(d.standIns) > 0 {
		d.job.Inputs = inputs
	}
	return nil
}

func isUTF16(file input.File) bool {
	// A job's output that starts like UTF-16 has a binary key there.
	if strings.HasPrefix(path.Base(file.Path), "part-") {
		return false
	}
	f, err := os.Open(file.Path)
	if err != nil {
		return false
	}
	defer f.Close()
	var head [2]byte
	n, _ := f.Read(head[:])
	return textfile.IsUTF16(head[:n])
}

// asUTF8 returns the URI of a file, or of its converted copy. The copy keeps
// the base name, by which mappers tell their inputs apart.
func (d *draft) asUTF8(file input.File) (string, error) {
	if !isUTF16(file) {
		return file.URI, nil
	}
	original, err := os.Open(file.Path)
	if err != nil {
		return "", err
	}
	defer original.Close()
	name := path.Join(d.dir, "utf8-"+strconv.Itoa(len(d.standIns)), path.Base(file.Path))
	converted, err := d.space.create(name, generated{recipe: "iconv -f UTF-16 -t UTF-8 < " + shell.Quote(shown(file.URI))})
	if err != nil {
		return "", err
	}
	d.standIns["/"+name] = file.Path
	_, err = io.Copy(converted, textfile.Decode(original))
	return storage.Local.URI(converted.Name()), errors.Join(err, converted.Close())
}

// checkOutput refuses a job's output directory if its engine would, and also if
// it holds what an earlier step reads, of which the engine knows nothing.
func (b *builder) checkOutput(ctx context.Context, job *jobconf.Job, dir string, overwrite bool) error {
	name, err := b.engine.qualify(ctx, job, dir)
	if err != nil || !reachable(name) {
		return err
	}
	target := commit.Target{Overwrite: overwrite}
	if target.FS, target.Path, err = storage.Resolve(ctx, name); err != nil {
		return err
	}
	if exists, err := target.Check(); err != nil || !exists {
		return err
	}
	for _, step := range b.Steps {
		target.Reads = append(target.Reads, b.reads(ctx, step.Original)...)
		if step.Original == job {
			break
		}
	}
	_, err = target.Check()
	return err
}

// reachable reports whether a qualified name is on a file system that Riffle itself can read.
func reachable(name string) bool { return isLocal(name) || strings.HasPrefix(name, "hdfs:") }

func (b *builder) reads(ctx context.Context, job *jobconf.Job) (uris []string) {
	for _, word := range withoutTables(job).Inputs {
		for _, name := range input.SplitList(word) {
			for _, file := range b.list(ctx, job, name, reachable) {
				uris = append(uris, file.URI)
			}
		}
	}
	return uris
}
