// Package hbaseio is the side-car for hbase:// URLs: it turns scans into rows
// of text, and rows of text into cells and puts.
package hbaseio

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

const (
	// MaxRegions is the most that create=true makes.
	MaxRegions = 10000
	// maxTimestamp leaves out the value by which HBase means "now".
	maxTimestamp = math.MaxInt64 - 1
	// defaultMaxCellSize is the default of hbase.server.keyvalue.maxsize.
	defaultMaxCellSize = 10 << 20
)

var (
	commonOptions = []string{"columns", "format", "quorum", "znode"}
	readOptions   = []string{"start", "stop", "prefix", "since", "until"}
	writeOptions  = []string{"mode", "create", "regions", "timestamp", "nulls", "max-cell-size", "staging", "hfiles", "load"}
)

// A URL is an hbase:// URL with its options checked.
type URL struct {
	Cluster hbase.Config
	Table   hbase.TableName
	Columns []hbase.Column
	Cells   bool // a line is one cell, not one row

	// For reading.
	Start, Stop  []byte // with prefix folded in
	Since, Until int64

	// For writing.
	Bulk        bool
	Create      bool
	Regions     int   // of a new table; 0 if not given
	Timestamp   int64 // the time of parsing, if not given
	DeleteNulls bool
	MaxCellSize int    // for puts
	Staging     string // for bulk loads: where HFiles wait for the region servers
	HFiles      string // for bulk loads: where to write the HFiles and keep them
	NoLoad      bool   // for bulk loads: only write the HFiles

	writing bool
}

// ParseURL checks the options of a URL for one kind of access. It accepts a URL
// that does not say what a line holds, which CheckLines refuses.
func ParseURL(raw *sidecar.URL, access sidecar.Access) (*URL, error) {
	u := &URL{writing: access == sidecar.Writing}
	options, parseRest := readOptions, u.parseReading
	if u.writing {
		options, parseRest = writeOptions, u.parseWriting
	}
	if err := raw.Allow(slices.Concat(commonOptions, options)...); err != nil {
		return nil, err
	}
	if raw.Path == "" {
		return nil, errors.New("the URL names no table: write hbase://ZOOKEEPER/TABLE, or hbase:///TABLE to find ZooKeeper in hbase-site.xml")
	}
	var err error
	if u.Table, err = hbase.ParseTableName(raw.Path); err != nil {
		return nil, err
	}
	if u.Columns, err = parseColumns(raw.Get("columns")); err != nil {
		return nil, err
	}
	format, err := raw.Choice("format", "rows", "cells")
	if err != nil {
		return nil, err
	}
	u.Cells = format == "cells"
	if err := parseRest(raw); err != nil {
		return nil, err
	}
	if u.Cluster, err = locateCluster(raw); err != nil {
		return nil, err
	}
	return u, nil
}

func (u *URL) parseReading(raw *sidecar.URL) (err error) {
	var prefix []byte
	for name, key := range map[string]*[]byte{"start": &u.Start, "stop": &u.Stop, "prefix": &prefix} {
		if *key = hbase.ParsePrintable(raw.Get(name)); len(*key) > hfile.MaxRowLength {
			return fmt.Errorf("option %s is longer than a row key can be (%d bytes)", name, hfile.MaxRowLength)
		}
	}
	if len(u.Stop) > 0 && bytes.Compare(u.Start, u.Stop) > 0 {
		return fmt.Errorf("option start (%s) comes after stop (%s): HBase orders keys as bytes, so 10 comes before 9",
			hbase.Printable(u.Start), hbase.Printable(u.Stop))
	}
	u.Start, u.Stop = intersect(u.Start, u.Stop, prefix, afterPrefix(prefix))

	if u.Since, err = parseTime(raw, "since", 0); err != nil {
		return err
	}
	if u.Until, err = parseTime(raw, "until", math.MaxInt64); err != nil {
		return err
	}
	if u.Since >= u.Until {
		return errors.New("option until must be later than since: the range includes since and leaves out until")
	}
	return nil
}

func (u *URL) parseWriting(raw *sidecar.URL) error {
	mode, modeErr := raw.Choice("mode", "put", "bulk")
	nulls, nullsErr := raw.Choice("nulls", "skip", "delete")
	load, loadErr := raw.Choice("load", "true", "false")
	create, createErr := raw.Bool("create")
	regions, regionsErr := raw.Int("regions", 0, 1, MaxRegions)
	maxCellSize, sizeErr := raw.Int("max-cell-size", defaultMaxCellSize, 1, 1<<30)
	timestamp, timeErr := parseTime(raw, "timestamp", time.Now().UnixMilli())
	if err := errors.Join(modeErr, nullsErr, loadErr, createErr, regionsErr, sizeErr, timeErr); err != nil {
		return err
	}
	u.Bulk, u.DeleteNulls, u.Create = mode == "bulk", nulls == "delete", create
	u.Regions, u.MaxCellSize, u.Timestamp = int(regions), int(maxCellSize), timestamp
	u.Staging, u.HFiles, u.NoLoad = raw.Get("staging"), raw.Get("hfiles"), load == "false"
	if !u.Bulk && u.Staging+u.HFiles != "" {
		return errors.New("the options staging and hfiles belong to bulk loads: add mode=bulk")
	}
	if u.NoLoad && u.HFiles == "" {
		return errors.New("option load=false needs a place to keep the files: add mode=bulk&hfiles=DIR")
	}
	if u.Regions > 0 && !u.Create {
		return errors.New("option regions is for a new table: add create=true")
	}
	return nil
}

// parseTime reads milliseconds since 1970, an RFC 3339 time or a date in UTC.
func parseTime(raw *sidecar.URL, name string, fallback int64) (int64, error) {
	text, ok := raw.Lookup(name)
	if !ok {
		return fallback, nil
	}
	millis, err := strconv.ParseInt(text, 10, 64)
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if moment, timeErr := time.Parse(layout, text); timeErr == nil {
			millis, err = moment.UnixMilli(), nil
		}
	}
	if err != nil || millis < 0 || millis > maxTimestamp {
		return 0, fmt.Errorf("option %s is %q: write milliseconds since 1970, a date such as 2024-05-01, or a time such as 2024-05-01T12:00:00Z", name, text)
	}
	return millis, nil
}

// afterPrefix returns the first key after all those with a prefix, or nothing
// if there is none.
func afterPrefix(prefix []byte) []byte {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xFF {
			return append(slices.Clone(prefix[:i]), prefix[i]+1)
		}
	}
	return nil
}

// intersect returns what two key ranges share. An empty stop is no limit.
func intersect(start, stop, otherStart, otherStop []byte) (sharedStart, sharedStop []byte) {
	if bytes.Compare(otherStart, start) > 0 {
		start = otherStart
	}
	if len(stop) == 0 || len(otherStop) > 0 && bytes.Compare(otherStop, stop) < 0 {
		stop = otherStop
	}
	return start, stop
}
