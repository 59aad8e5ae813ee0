package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/storage"
)

// planInputs replaces the job's tables with a directory of marker files.
func (b *builder) planInputs(ctx context.Context, d *draft) error {
	if err := d.canReadTables(); err != nil {
		return err
	}
	var files []string
	for _, name := range d.job.Inputs {
		if !IsTable(name) {
			files = append(files, name)
		} else if err := d.addTable(ctx, name); err != nil {
			return err
		}
	}
	// The input directory must exist even if no table has a split. Engines skip this name.
	names := []string{"_splits"}
	for _, split := range d.mapper.splits {
		names = append(names, split.marker)
	}
	var dir string
	for _, name := range names {
		marker, err := b.space.write(path.Join(d.dir, "splits", name), nil, "")
		if err != nil {
			return err
		}
		dir = filepath.Dir(marker)
	}
	d.job.Inputs = append(files, asInput(storage.Local.URI(dir)))
	return nil
}

func (d *draft) canReadTables() error {
	if !d.isCommand(d.mapStage()) {
		return fmt.Errorf("a table's rows cannot be fed to the Java class %s: give -mapper a command", d.job.Mapper)
	}
	// Only these make exactly one map of an empty file.
	format := strings.TrimPrefix(d.job.InputFormat, "org.apache.hadoop.mapred.")
	if d.job.InputReader != "" || !slices.Contains([]string{"", "TextInputFormat", "KeyValueTextInputFormat"}, format) {
		return errors.New("a job that reads a table must read its files as lines: remove -inputformat and -inputreader, or convert the files in an earlier step with -then")
	}
	return d.demandText(jobconf.MapInput)
}

func (d *draft) addTable(ctx context.Context, name string) error {
	t, err := d.openTable(name)
	if err != nil {
		return err
	}
	urls, err := d.splitsOf(ctx, t)
	if err != nil {
		return err
	}
	shown := t.typed.Without(sidecar.PasswordFileOption, sidecar.AskPasswordOption).String()
	for _, u := range urls {
		read, err := d.sidecarCall("read", t, u)
		if err != nil {
			return err
		}
		marker := fmt.Sprintf("riffle-split-%05d", len(d.mapper.splits))
		d.standIns["/"+marker] = t.typed.Table()
		d.mapper.splits = append(d.mapper.splits, split{marker, shown, read})
	}
	return nil
}

func (b *builder) splitsOf(ctx context.Context, t table) ([]*sidecar.URL, error) {
	if slices.Contains(b.written, t.typed.Table()) {
		// Its rows, and perhaps the table itself, are not there yet.
		return []*sidecar.URL{b.forReading(t.typed)}, nil
	}
	description, err := b.describe(ctx, t, sidecar.Reading)
	if err != nil {
		return nil, err
	}
	return b.client.Splits(ctx, t.here(pin(t.typed, description)))
}

// forReading drops from the URL of an earlier step's output what only writing takes.
func (b *builder) forReading(u *sidecar.URL) *sidecar.URL {
	for _, step := range b.Steps {
		if step.Publish != nil && step.Publish.Table.Table() == u.Table() {
			u = u.Without(step.Publish.Description.WriteOptions...)
		}
	}
	return u
}

// pin adds the options that a side-car fixed for the whole job.
func pin(u *sidecar.URL, description *sidecar.Description) *sidecar.URL {
	for _, name := range slices.Sorted(maps.Keys(description.Options)) {
		u = u.With(name, description.Options[name])
	}
	return u
}
