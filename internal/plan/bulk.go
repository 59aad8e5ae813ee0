package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/importtsv"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

// ImportTsv's properties that concern the table rather than the file.
const (
	importTimestamp  = "importtsv.timestamp"
	importBulkOutput = "importtsv.bulk.output"
)

var importProperties = []string{
	importtsv.Columns, importtsv.Separator, importtsv.SkipBadLines, importtsv.SkipEmptyColumns,
	importtsv.Quotes, importtsv.Header, importTimestamp, importBulkOutput, "importtsv.log.bad.lines",
}

const (
	cutsFile = "_partition.lst"

	// A table with many regions gets a reducer for each only if the input is
	// worth so many tasks.
	fewReducers     = 16
	bytesPerReducer = 64 << 20
	// bytesPerNewRegion of text make HFiles of a few times that size.
	bytesPerNewRegion = 512 << 20
	maxNewRegions     = 10000
)

// runsBulkPrep reports whether a command is that job's mapper or reducer.
func runsBulkPrep(command, link, role string) bool {
	argv := jobconf.SplitCommand(command)
	return len(argv) > 0 && path.Base(argv[0]) == "bulk-prep-"+link || len(argv) > 1 && path.Base(argv[0]) == "bulk-prep" && argv[1] == role
}

// adaptBulkPrep lets the columns of a bulk-prep job be given once, in the URL
// or as for ImportTsv, and passes them on to the other place.
func adaptBulkPrep(job *jobconf.Job) error {
	if !runsBulkPrep(job.Mapper, "mapper", "map") || sidecar.Scheme(job.Output) != "hbase" {
		return nil
	}
	if job.Reducer == "" || job.Reducers() == 0 {
		return errors.New("what bulk-prep-mapper prints is for its reducer: add -reducer bulk-prep-reducer, and do not set the number of reducers to 0")
	}
	for property := range job.Conf {
		ours := strings.HasPrefix(property, "importtsv.") || strings.HasPrefix(property, "bulkprep.")
		if ours && !slices.Contains(importProperties, property) {
			return fmt.Errorf("bulk-prep has no setting %s; it knows %s", property, strings.Join(importProperties, ", "))
		}
	}
	table, err := sidecar.ParseURL(job.Output)
	if err != nil {
		return err
	}
	if table, err = shareColumns(job, table); err != nil {
		return err
	}
	if timestamp := job.Conf.Get(importTimestamp, ""); timestamp != "" && table.Get("timestamp") == "" {
		table = table.With("timestamp", timestamp)
	}
	if dir := job.Conf.Get(importBulkOutput, ""); dir != "" {
		table = table.With("mode", "bulk").With("hfiles", dir).With("load", "false")
	}
	job.Output = table.String()
	return nil
}

func importSettings(job *jobconf.Job) (*importtsv.Settings, error) {
	return importtsv.ReadSettings(func(property string) string { return job.Conf.Get(property, "") })
}

func shareColumns(job *jobconf.Job, table *sidecar.URL) (*sidecar.URL, error) {
	inURL, inJob := table.Get("columns"), job.Conf.Get(importtsv.Columns, "")
	keyInURL := slices.Contains(strings.Split(inURL, ","), importtsv.RowKey)
	switch {
	case inURL == "" && inJob == "":
		return nil, fmt.Errorf("bulk-prep needs the columns: add columns=family:qualifier,... to the URL, or give -D %s=%s,family:qualifier and so on", importtsv.Columns, importtsv.RowKey)
	case inJob == "" && keyInURL:
		job.Conf.Set(importtsv.Columns, inURL)
	case inJob == "":
		job.Conf.Set(importtsv.Columns, importtsv.RowKey+","+inURL)
	}
	settings, err := importSettings(job)
	if err != nil {
		return nil, err
	}
	columns := strings.Join(settings.Columns, ",")
	if inJob != "" {
		if inURL != "" && inURL != inJob && inURL != columns {
			return nil, fmt.Errorf("the URL has columns=%s, but %s has %s: give the columns in one place only", inURL, importtsv.Columns, columns)
		}
		columns = strings.ReplaceAll(columns, `\`, `\x5C`) // ImportTsv has no escapes.
	}
	// Only a line of format=cells has a timestamp of its own.
	if table = table.With("columns", columns).Without("format"); settings.TimeField >= 0 {
		table = table.With("format", "cells")
	}
	return table, nil
}

// alignWithRanges gives each reducer of bulk-prep whole regions, so that a
// region gets one file of each family. Any other job keeps its shuffle: its
// keys need not be row keys, and its result may depend on its reducers.
func (d *draft) alignWithRanges(ctx context.Context, publish *Publish) error {
	job := d.job
	ownShuffle := job.Partitioner != "" || job.Conf.Get(jobconf.Comparator, "") != ""
	if ownShuffle || publish.typed.Scheme != "hbase" || !runsBulkPrep(job.Mapper, "mapper", "map") {
		return nil
	}
	cuts, err := d.reducerCuts(ctx, publish)
	if err != nil {
		return err
	}
	job.Conf.Set(jobconf.Reduces, strconv.Itoa(len(cuts)+1))
	if len(cuts) == 0 {
		return nil
	}
	var file bytes.Buffer
	if err := seqfile.WriteCuts(&file, record.Text, cuts); err != nil {
		return err
	}
	job.Partitioner = jobconf.TotalOrderPartitioner
	job.Conf.Set(jobconf.PartitionFile, cutsFile)
	if d.options.Cluster {
		// Hadoop 3 looks for a bare name on the default file system. Each task
		// expands this to its own working directory.
		job.Conf.Set(jobconf.PartitionFile, "file:${user.dir}/"+cutsFile)
	}
	return d.ship(cutsFile, file.Bytes())
}

// reducerCuts returns the keys at which the second and later reducers start.
func (d *draft) reducerCuts(ctx context.Context, publish *Publish) ([][]byte, error) {
	files := d.sourceFiles(ctx)
	var size int64
	for _, file := range files {
		size += file.Size
	}
	asked := d.job.Conf.Int(jobconf.Reduces, 0)
	if !publish.Description.Missing {
		var cuts [][]byte
		for _, boundary := range publish.Description.Boundaries {
			cuts = append(cuts, importtsv.AppendKey(nil, boundary))
		}
		return evenCuts(cuts, cmp.Or(asked, max(fewReducers, int(size/bytesPerReducer)))), nil
	}

	// The new table's regions will start where the reducers do.
	regions := cmp.Or(publish.Description.Ranges, min(cmp.Or(asked, int(size/bytesPerNewRegion)+1), maxNewRegions))
	if regions == 1 {
		return nil, nil
	}
	publish.typed = publish.typed.With("regions", strconv.Itoa(regions))
	keys, err := sampleKeys(ctx, d.job, files, regions)
	if err != nil || len(keys) == 0 {
		return nil, err
	}
	return evenCuts(keys[1:], regions), nil
}

// evenCuts picks, of the cuts between some ranges, those that make at most so
// many groups of about equally many ranges.
func evenCuts(cuts [][]byte, groups int) [][]byte {
	ranges := len(cuts) + 1
	if ranges <= groups {
		return cuts
	}
	picked := make([][]byte, groups-1)
	for i := range picked {
		picked[i] = cuts[(i+1)*ranges/groups-1]
	}
	return picked
}
