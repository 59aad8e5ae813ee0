package sqoop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/hadoopconf"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/sqoop/task"
	"github.com/riffle-mr/riffle/streaming"
)

const addRowKeyProperty = "sqoop.hbase.add.row.key"

// The settings that tell a transformer about its rows.
const (
	columnsSetting = "sqoop.columns"
	rowKeySetting  = "sqoop.hbase.row.key"
	familySetting  = "sqoop.hbase.column.family"
)

func (r *run) importToHBase(ctx context.Context, src *source) error {
	if r.Has("compress", "compression-codec") {
		r.Warn("-z and --compression-codec do not affect HBase, as in Sqoop: the column family's COMPRESSION decides")
	}
	spec := &task.Spec{Work: task.KeyRows, Family: r.Get("column-family"), AllowRepeated: r.Has("hbase-overwrite-duplicates")}
	asked := len(src.selected) // The key may add columns.
	var err error
	if spec.Key, err = r.rowKey(src); err != nil {
		return err
	}
	spec.Columns = src.selected
	for i := range asked {
		if r.base.Conf.Bool(addRowKeyProperty, false) || !slices.Contains(spec.Key.Columns, i) {
			spec.Stored = append(spec.Stored, i)
		}
	}
	table, err := r.hbaseTable(ctx, spec)
	if err != nil {
		return err
	}
	splits := 0 // With no files to count, a small table needs no splitting.
	if r.Has("num-mappers") {
		splits = r.mappers
	}
	rows := r.db.forJob(src.input(splits))

	var jobs []*jobconf.Job
	if r.Has("transformer") {
		jobs, err = r.transformerJobs(spec, table, rows)
	} else {
		jobs = make([]*jobconf.Job, 1)
		jobs[0], err = r.newJob(spec, table, rows)
	}
	if err != nil {
		return err
	}
	// Only a sort can find two rows with one key.
	if last := jobs[len(jobs)-1]; r.Has("transformer") || !src.isUnique(spec.Key) {
		last.Reducer = task.Reducer
		last.Conf.Set(jobconf.Reduces, strconv.Itoa(r.mappers))
	}
	return r.Execute(ctx, jobs, r.options)
}

// rowKey chooses the key, and selects those of its columns that --columns left out.
func (r *run) rowKey(src *source) (task.Key, error) {
	find := func(name string) (int, error) {
		if i, err := src.selected.index(name); err == nil {
			return i, nil
		}
		i, err := src.all.index(name)
		if err == nil {
			src.selected = append(src.selected, src.all[i])
		}
		return len(src.selected) - 1, err
	}
	if format, given := r.Lookup("hbase-row-key-format"); given {
		key, err := task.ParseKey(format, find)
		if err != nil {
			err = fmt.Errorf("--hbase-row-key-format: %w", err)
		}
		return key, err
	}
	names := nameList(cmp.Or(r.Get("hbase-row-key"), r.Get("split-by")))
	if len(names) == 0 {
		names = src.primaryKey
	}
	if len(names) == 0 {
		names = src.selected.names()[:1]
	}
	indexes := make([]int, len(names))
	for n, name := range names {
		var err error
		if indexes[n], err = find(name); err != nil {
			return task.Key{}, fmt.Errorf("the row key (see --hbase-row-key): %w", err)
		}
	}
	return task.JoinedKey(indexes), nil
}

// isUnique reports whether the primary key already keeps row keys apart.
func (src *source) isUnique(key task.Key) bool {
	outside := func(name string) bool {
		return !slices.ContainsFunc(key.Columns, func(i int) bool { return src.selected[i].Name == name })
	}
	return len(src.primaryKey) > 0 && !slices.ContainsFunc(src.primaryKey, outside) && key.Separable(src.selected)
}

// hbaseTable checks the table, and returns its URL.
func (r *run) hbaseTable(ctx context.Context, spec *task.Spec) (string, error) {
	u, err := r.hbaseCluster()
	if err != nil {
		return "", err
	}
	u.Path = r.Get("hbase-table")
	printable := strings.NewReplacer(`\`, `\x5C`, ",", `\x2C`).Replace
	var cells []string
	for _, i := range spec.Stored {
		cells = append(cells, printable(spec.Family+":"+spec.Columns[i].Name))
	}
	switch {
	case strings.Contains(spec.Family, ":"):
		return "", errors.New("--column-family names a family, which has no colon")
	case r.Has("transformer"):
		u = u.With("format", "cells")
	case len(cells) == 0:
		return "", errors.New("every column is part of the row key, so no row would have a cell: add -D " + addRowKeyProperty + "=true to store them too")
	default:
		u = u.With("columns", strings.Join(cells, ","))
	}
	if r.Has("hbase-create-table") {
		u = u.With("create", "true")
	}
	if r.Has("hbase-bulkload") {
		u = u.With("mode", "bulk")
	}
	if limit := r.base.Conf.Int("hbase.client.keyvalue.maxsize", 0); limit > 0 {
		u = u.With("max-cell-size", strconv.Itoa(limit))
	}
	description, err := r.describe(ctx, u, sidecar.Writing)
	if err != nil {
		return "", err
	}
	// A new table has no cells for a NULL to remove.
	if !description.Missing && r.Get("hbase-null-incremental-mode") != "ignore" {
		u = u.With("nulls", "delete")
	}
	return u.String(), nil
}

// hbaseCluster lays the command line's properties over those of hbase-site.xml.
func (r *run) hbaseCluster() (*sidecar.URL, error) {
	const quorum, port, znode = "hbase.zookeeper.quorum", "hbase.zookeeper.property.clientPort", "zookeeper.znode.parent"
	u, conf := &sidecar.URL{Scheme: "hbase"}, r.base.Conf
	site, err := hadoopconf.HBase()
	if err != nil {
		return nil, err
	}
	setting := func(name string) string { return conf.Get(name, site.Get(name)) }
	if setting(quorum) == "" {
		return nil, errors.New("no hbase-site.xml says where HBase is: set HBASE_CONF_DIR, or give -D " + quorum + "=HOST:2181")
	}
	if conf.Get(quorum, "")+conf.Get(port, "")+conf.Get(znode, "") == "" {
		return u, nil
	}
	members := nameList(setting(quorum))
	for i, member := range members {
		if _, _, err := net.SplitHostPort(member); err != nil && setting(port) != "" {
			members[i] = net.JoinHostPort(strings.Trim(member, "[]"), setting(port))
		}
	}
	if u.Host = strings.Join(members, ","); setting(znode) != "" {
		u = u.With("znode", setting(znode))
	}
	return u, nil
}

// transformerJobs spells the rows, and makes the transformer the mapper of a
// second job, so that the plan finds it, ships it and explains its failures.
func (r *run) transformerJobs(spec *task.Spec, table, rows string) ([]*jobconf.Job, error) {
	spell, err := r.newJob(&task.Spec{Work: task.SpellRows, Columns: spec.Columns}, "", rows)
	if err != nil {
		return nil, err
	}
	spell.Conf.Set(jobconf.MapOutput, "keyonlytext")
	transform, err := r.newJob(&task.Spec{Work: task.SplitCells, Family: spec.Family, AllowRepeated: spec.AllowRepeated}, table)
	if err != nil {
		return nil, err
	}
	var names, key []string
	for _, c := range spec.Columns {
		names = append(names, string(streaming.AppendField(nil, []byte(c.Name))))
	}
	for _, i := range spec.Key.Columns {
		key = append(key, names[i])
	}
	transform.Mapper = r.Get("transformer")
	transform.Conf.Set(columnsSetting, strings.Join(names, "\t"))
	transform.Conf.Set(rowKeySetting, strings.Join(key, "\t"))
	transform.Conf.Set(familySetting, spec.Family)
	return []*jobconf.Job{spell, transform}, nil
}
