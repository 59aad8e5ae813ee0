package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/localrun/input"
)

// outputIsTable is a property that tells tasks that what they print is read as rows, with escapes.
const outputIsTable = "riffle.output.table"

// planOutput points the job at a temporary directory, and plans its publishing.
func (b *builder) planOutput(ctx context.Context, i int, step *Step, d *draft) error {
	job := d.job
	if job.OutputFormat != "" && !strings.HasSuffix("."+job.OutputFormat, ".TextOutputFormat") {
		return errors.New("a job that writes a table has no files to format: remove -outputformat")
	}
	t, err := b.openTable(job.Output)
	if err != nil {
		return err
	}
	description, err := b.describe(ctx, t, sidecar.Writing)
	if err != nil {
		return err
	}
	if b.options.Overwrite && len(b.Steps) == 1 && !description.KeepStaged {
		return fmt.Errorf("-overwrite replaces a directory, and %s is a table: its URL says what happens to the rows there (see %s --help)",
			t.typed.Table(), sidecar.Executable(t.typed.Scheme))
	}
	publish := &Publish{Description: description, typed: pin(t.typed, description)}
	step.Publish = publish
	if publish.Dir, err = b.outputDir(ctx, i, job, description); err != nil {
		return err
	}
	if description.Staged {
		// To the side-car a bare path is local, wherever the engine has put it.
		if publish.Dir, err = b.engine.qualify(ctx, job, publish.Dir); err != nil {
			return err
		}
		if err := d.alignWithRanges(ctx, publish); err != nil {
			return err
		}
	}
	publish.Table = t.here(publish.typed)
	writePlainParts(job, publish.Dir)
	job.Conf.Set(outputIsTable, "true")
	if !b.options.Cluster {
		// Parts are published by number, and of two rows with one key the later must win.
		job.Conf.Set(input.InOrder, "true")
	}
	d.dropIdleShuffle()
	if err := d.demandText(d.lastStage().framing); err != nil {
		return err
	}
	if description.Staged && b.options.Replay != "" {
		return nil // The rows are to be shown.
	}
	if description.Staged {
		return d.planStaging(ctx, step, t)
	}
	d.keepFilesWhole()
	spread := b.options.Cluster && description.Parallel
	publish.Trim = d.keepRowsExact(spread)
	if spread {
		return d.planSpreadWrite(ctx, publish, t)
	}
	return nil
}

func (b *builder) outputDir(ctx context.Context, i int, job *jobconf.Job, description *sidecar.Description) (string, error) {
	if description.StagingDir == "" {
		return b.workDir(ctx, job, fmt.Sprintf("rows-%d", i+1))
	}
	// The plan removes this directory, so it must be the plan's own.
	if err := b.checkOutput(ctx, b.Steps[i].Original, description.StagingDir, b.options.Overwrite && description.KeepStaged); err != nil {
		return "", err
	}
	if !description.KeepStaged {
		b.space.remote = append(b.space.remote, description.StagingDir)
	}
	return description.StagingDir, nil
}

// writePlainParts undoes any setting, the site's included, that would keep a
// side-car from reading the output, or let a failed attempt's files into it.
func writePlainParts(job *jobconf.Job, dir string) {
	job.Output, job.LazyOutput = dir, false
	job.Conf.Set(jobconf.CompressOutput, "false")
	job.Conf.Set(jobconf.MarkSuccess, "true")
	job.Conf.Set(jobconf.CommitAlgorithm, "1")
	delete(job.Conf, jobconf.OutputSeparator)
}

// dropIdleShuffle makes a job with no reducer map-only: a table keeps no order,
// and the shuffle would add a tab to one-field rows. An order that was asked for
// stays, since it decides which of two rows with one key is stored last.
func (d *draft) dropIdleShuffle() {
	switch job := d.job; {
	case job.Reducer != "" || job.Reducers() == 0:
	case job.Combiner == "" && job.Conf.Get(jobconf.Comparator, "") == "" && job.Conf.Int(jobconf.MapKeyFields, 1) == 1:
		job.Conf.Set(jobconf.Reduces, "0")
	default:
		job.Reducer = passThrough
	}
}

// keepFilesWhole gives each file of a copy one map, so that its rows reach the
// table in their order and a refused row has the line number that it had.
func (d *draft) keepFilesWhole() {
	if d.copies && d.job.Reducers() == 0 && d.job.Conf.Get(jobconf.SplitMinSize, "") == "" {
		d.job.Conf.Set(jobconf.SplitMinSize, jobconf.WholeFiles)
	}
}

// keepRowsExact makes the part files hold the very lines that the last stage
// prints, and returns how many bytes now precede each.
//
// TextOutputFormat adds a tab to a line that has only a key. keyonlytext avoids
// that for free, but crashes a combiner; and a job that reads the parts again
// drops a byte order mark from the start of each. For those two cases the lines
// get an empty key in front.
func (d *draft) keepRowsExact(reread bool) (trim int) {
	last, conf := d.lastStage(), d.job.Conf
	if !d.isCommand(last) {
		return 0
	}
	if combines := d.job.Combiner != "" && d.job.Reducers() > 0; !combines && !reread {
		d.job.Conf.Set(last.framing, keyOnlyText)
		return 0
	}
	d.job.Conf.Set(last.framing, "text")
	separator, width := conf.Get(last.separator, "\t"), max(1, conf.Int(last.keyWidth, 1))
	last.wrapper.prefix = strings.Repeat(separator, width)
	return len(separator)*(width-1) + len("\t")
}

// followUp returns a map-only job that reads the output of d's.
func (d *draft) followUp(name, output string) *draft {
	job := &jobconf.Job{Inputs: []string{asInput(d.job.Output)}, Mapper: passThrough, Env: slices.Clone(d.job.Env)}
	// Keep what says where and as whom jobs run, such as the queue, but not how the first one reads and writes.
	for property, value := range d.job.Conf {
		if !shapesRecords(property) {
			job.Conf.Set(property, value)
		}
	}
	for _, extra := range d.job.Extra {
		if extra.Name == "jt" || extra.Name == "tokenCacheFile" {
			job.Extra = append(job.Extra, extra)
		}
	}
	job.Conf.Set(jobconf.JobName, d.job.Conf.Get(jobconf.JobName, "riffle")+" ("+name+")")
	job.Conf.Set(jobconf.SplitMinSize, jobconf.WholeFiles) // or two rows with one key could race
	job.Conf.Set(jobconf.Reduces, "0")
	job.Conf.Set(jobconf.MapFailurePercent, "0")
	job.Conf.Set("mapreduce.map.speculative", "false")
	writePlainParts(job, output)
	return d.newDraft(job)
}

func shapesRecords(property string) bool {
	for _, prefix := range []string{"stream.", "textinputformat.", "mapreduce.input.", "mapreduce.job.output.", "mapreduce.map.output."} {
		if strings.HasPrefix(property, prefix) {
			return true
		}
	}
	return false
}

// planSpreadWrite has the cluster's tasks share the writing of the rows.
func (d *draft) planSpreadWrite(ctx context.Context, publish *Publish, t table) error {
	output, err := d.workDir(ctx, d.job, "published-"+d.dir)
	if err != nil {
		return err
	}
	writer := d.followUp("publish", output)
	writer.job.LazyOutput = true
	if publish.Trim > 0 {
		writer.job.Mapper = fmt.Sprintf("cut -b%d-", publish.Trim+1)
	}
	if writer.mapper.sink, err = writer.sidecarCall("write", t, publish.typed); err != nil {
		return err
	}
	publish.Job = writer.job
	return writer.finish()
}
