package hbasepeer

import (
	"crypto/rand"
	"strconv"
	"strings"
	"testing"
)

// A Table is a table as HBase's Java client sees it, for one test. Its methods
// fail the test on an error. Strings hold raw bytes.
type Table struct {
	Name    string
	t       testing.TB
	cluster string
}

// A Cell is one version of a column. Put takes Timestamp 0 for now.
type Cell struct {
	Row, Column string // Column is family:qualifier
	Timestamp   int64
	Value       string
}

// A Region is a region with the server's statistics.
type Region struct {
	Start, Server string
	StoreFiles    int64
	Writes        int64 // write requests since the region was opened
}

// Unused returns a table that does not exist yet, on the cluster at a URL such
// as hbase://127.0.0.1:2181. Its name starts with prefix, which may have a
// namespace. If it exists when the test ends, it is dropped.
func Unused(t testing.TB, cluster, prefix string) *Table {
	table := &Table{Name: prefix + "_" + strings.ToLower(rand.Text()[:8]), t: t, cluster: cluster}
	t.Cleanup(func() { table.do("drop") })
	return table
}

// Create is Unused, and makes the table. The schema lists families with their
// settings, and settings of the table: "a b,COMPRESSION=GZ,VERSIONS=3 MAX_FILESIZE=9000000".
func Create(t testing.TB, cluster, prefix, schema string, splits ...string) *Table {
	t.Helper()
	table := Unused(t, cluster, prefix)
	table.do("create", append([]string{schema}, splits...)...)
	return table
}

// URL returns the table's URL with options such as "columns=f:a&mode=bulk".
func (t *Table) URL(options string) string { return t.cluster + "/" + t.Name + "?" + options }

func (t *Table) do(verb string, args ...string) [][]string {
	t.t.Helper()
	answer, err := Do(t.cluster, verb, t.Name, args...)
	if err != nil {
		t.t.Fatal(err)
	}
	return answer
}

// Exists reports whether the table exists.
func (t *Table) Exists() bool { return t.do("exists")[0][0] == "true" }

// Families returns the names of the families, sorted.
func (t *Table) Families() (names []string) {
	for _, fields := range t.do("families") {
		names = append(names, fields[0])
	}
	return names
}

// Put stores cells.
func (t *Table) Put(cells ...Cell) {
	var args []string
	for _, cell := range cells {
		args = append(args, cell.Row, cell.Column, strconv.FormatInt(cell.Timestamp, 10), cell.Value)
	}
	t.do("put", args...)
}

// Get returns the latest cells of rows, by one Get for each, which consults bloom filters.
func (t *Table) Get(rows ...string) []Cell { return cells(t.do("get", rows...)) }

// Dump scans the table. The flags are "reverse", "versions" for all of them,
// and "raw" for delete markers too.
func (t *Table) Dump(flags ...string) []Cell { return cells(t.do("dump", flags...)) }

// Values returns the latest value of every cell, by "ROW FAMILY:QUALIFIER".
func (t *Table) Values() map[string]string {
	values := make(map[string]string)
	for _, cell := range t.Dump() {
		values[cell.Row+" "+cell.Column] = cell.Value
	}
	return values
}

// Count returns the number of rows and of their latest cells.
func (t *Table) Count() (rows, cells int64) {
	fields := t.do("count")[0]
	return number(fields[0]), number(fields[1])
}

// Regions returns the regions in key order.
func (t *Table) Regions() (regions []Region) {
	for _, fields := range t.do("regions") {
		regions = append(regions, Region{fields[0], fields[1], number(fields[2]), number(fields[3])})
	}
	return regions
}

// Split cuts a region so that a new one starts at row, and waits for it.
func (t *Table) Split(row string) { t.do("split", row) }

// Merge joins the region that starts at boundary to the one before it.
func (t *Table) Merge(boundary string) { t.do("merge", boundary) }

// Move hands the region of a row to another server, and waits for it.
func (t *Table) Move(row string) { t.do("move", row) }

// MoveTo is Move to the server at host:port, if the region is not there already.
func (t *Table) MoveTo(row, server string) { t.do("move", row, server) }

// Flush writes what the servers hold in memory to files.
func (t *Table) Flush() { t.do("flush") }

// Compact flushes the table, runs a major compaction and waits for it.
func (t *Table) Compact() { t.do("compact") }

// Disable takes the table offline.
func (t *Table) Disable() { t.do("disable") }

func cells(answer [][]string) (cells []Cell) {
	for _, fields := range answer {
		cells = append(cells, Cell{fields[0], fields[1], number(fields[2]), fields[3]})
	}
	return cells
}

// number reads what Java has printed of an integer.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
