package hbaseio

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

// CounterGroup is the group of the side-car's counters.
const CounterGroup = "HBase"

// A Store reads tables by scans and writes them by puts.
type Store struct {
	monitor sidecar.Monitor
}

// NewStore returns a store that reports to monitor.
func NewStore(monitor sidecar.Monitor) *Store { return &Store{monitor} }

// parseURL is ParseURL for the verbs that deal in lines.
func (s *Store) parseURL(raw *sidecar.URL, access sidecar.Access) (*URL, error) {
	u, err := ParseURL(raw, access)
	if err != nil {
		return nil, err
	}
	u.Cluster.Notify = s.monitor.Meter.Note
	return u, u.CheckLines()
}

// Describe implements sidecar.Store.
func (s *Store) Describe(ctx context.Context, raw *sidecar.URL, access sidecar.Access) (*sidecar.Description, error) {
	u, err := s.parseURL(raw, access)
	if err != nil {
		return nil, err
	}
	description := &sidecar.Description{Key: []string{"key"}, Options: make(map[string]string)}
	for i, name := range u.Fields() {
		description.Columns = append(description.Columns, sidecar.Column{Name: name, Nullable: i > 0})
	}
	if raw.Host == "" {
		// Tasks on other machines may have no hbase-site.xml.
		description.Options["quorum"] = strings.Join(u.Cluster.Quorum, ",")
		description.Options["znode"] = u.Cluster.Znode
	}
	if access == sidecar.Writing {
		description.Options["timestamp"] = strconv.FormatInt(u.Timestamp, 10)
		description.Repeatable, description.Parallel, description.WriteOptions = true, !u.Bulk, writeOptions
	}

	regions, err := u.regions(ctx)
	if u.Create && errors.Is(err, hbase.ErrNoTable) {
		description.Missing, description.Ranges = true, u.Regions
		return description, nil
	}
	if err != nil {
		return nil, err
	}
	for _, region := range regions[1:] {
		description.Boundaries = append(description.Boundaries, region.Start)
	}
	return description, nil
}

func (u *URL) regions(ctx context.Context) ([]hbase.Region, error) {
	table, err := u.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	return table.Regions(ctx)
}

// Splits implements sidecar.Store, with one split for each region in the key
// range. A split is a key range, so it stays right when its region changes.
func (s *Store) Splits(ctx context.Context, raw *sidecar.URL) ([]*sidecar.URL, error) {
	u, err := s.parseURL(raw, sidecar.Reading)
	if err != nil {
		return nil, err
	}
	regions, err := u.regions(ctx)
	if err != nil {
		return nil, err
	}
	var splits []*sidecar.URL
	for _, region := range regions {
		start, stop := intersect(u.Start, u.Stop, region.Start, region.Stop)
		if len(stop) > 0 && bytes.Compare(start, stop) >= 0 {
			continue
		}
		split := raw.Without("start", "stop", "prefix")
		if len(start) > 0 {
			split = split.With("start", hbase.Printable(start))
		}
		if len(stop) > 0 {
			split = split.With("stop", hbase.Printable(stop))
		}
		splits = append(splits, split)
	}
	return splits, nil
}
