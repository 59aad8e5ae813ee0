//go:build services

package hbase

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/testenv"
)

// A big table is more than a reader fetches ahead, so a scan that stalls at its
// start leaves a scanner open on the server.
const bigRows, bigValue = 8000, 8000

var bigText = sync.OnceValue(func() string { return numberedRows(bigRows, bigValue) })

func newBigTable(t *testing.T, cluster string) *hbasepeer.Table {
	table := hbasepeer.Create(t, cluster, "io", "f,COMPRESSION=SNAPPY")
	write(t, table.URL("columns=f:a"), bigText()).succeeds()
	return table
}

// stalledRead starts reading a big table and stops consuming after one row.
func stalledRead(t *testing.T, table *hbasepeer.Table) (finish func() (string, error)) {
	reader := script(t, `exec hbase-io read "$1"`, table.URL("columns=f:a"))
	pipe, err := reader.StdoutPipe()
	if err := errors.Join(err, reader.Start()); err != nil {
		t.Fatal(err)
	}
	output := bufio.NewReader(pipe)
	if _, err := output.Peek(1); err != nil {
		t.Fatal(err)
	}
	return func() (string, error) {
		rows, _ := io.ReadAll(output)
		if reader.Wait() != nil {
			return "", errors.New(reader.stderr.String())
		}
		return string(rows), nil
	}
}

func expectBigText(t *testing.T, finish func() (string, error)) {
	t.Helper()
	rows, err := finish()
	if err != nil {
		t.Fatal(err)
	}
	expectText(t, rows, bigText())
}

func connect(t *testing.T, cluster string, route func(string) string) *hbase.Client {
	t.Helper()
	client, err := hbase.Connect(t.Context(), hbase.Config{Quorum: []string{strings.TrimPrefix(cluster, "hbase://")}, Route: route})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func open(t *testing.T, client *hbase.Client, table *hbasepeer.Table) *hbase.Table {
	t.Helper()
	opened, err := client.Open(t.Context(), hbase.TableName{Namespace: "default", Name: table.Name})
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

// putDuring stores rows, and lets a fault strike when half of them are queued
// and batches are under way.
func putDuring(t *testing.T, table *hbase.Table, rows string, fault func()) error {
	writer := table.NewWriter(t.Context())
	lines := bytes.Split([]byte(strings.TrimSuffix(rows, "\n")), []byte("\n"))
	for i, line := range lines {
		if i == len(lines)/2 {
			fault()
		}
		row, value, _ := bytes.Cut(line, []byte("\t"))
		if writer.Add(&hfile.Cell{Row: row, Family: []byte("f"), Qualifier: []byte("a"), Timestamp: 1, Type: hfile.Put, Value: value}) != nil {
			break
		}
	}
	return writer.Close()
}

func TestRegionChangesDuringScan(t *testing.T) {
	t.Parallel()
	table := newBigTable(t, testenv.HBase(t))

	finish := stalledRead(t, table)
	table.Move(rowKey(0))
	expectBigText(t, finish)

	finish = stalledRead(t, table)
	table.Split(rowKey(bigRows * 7 / 8))
	expectBigText(t, finish)

	finish = stalledRead(t, table)
	table.Disable()
	if _, err := finish(); err == nil || !strings.Contains(err.Error(), "is disabled") {
		t.Errorf("reading a table that was disabled meanwhile: %v", err)
	}
}

func TestRegionChangesDuringPuts(t *testing.T) {
	t.Parallel()
	const count = 30000
	rows := numberedRows(count, 10)
	for name, fault := range map[string]func(*hbasepeer.Table){
		"move":  func(table *hbasepeer.Table) { table.Move(rowKey(count - 1)) },
		"split": func(table *hbasepeer.Table) { table.Split(rowKey(count * 3 / 4)) },
		"merge": func(table *hbasepeer.Table) { table.Merge(rowKey(10)) },
	} {
		t.Run(name, func(t *testing.T) {
			table := newTable(t, "f,VERSIONS=5", rowKey(10))
			if err := putDuring(t, open(t, connect(t, testenv.HBase(t), nil), table), rows, func() { fault(table) }); err != nil {
				t.Fatal(err)
			}
			expectRows(t, table, rows)
		})
	}
}

// openThroughProxy puts a proxy before the server of a table with one region.
func openThroughProxy(t *testing.T, table *hbasepeer.Table) (*hbase.Table, *testenv.Proxy) {
	server := table.Regions()[0].Server
	proxy := testenv.NewProxy(t, server)
	t.Cleanup(func() {
		if proxy.Faults() == 0 {
			t.Error("the fault never struck")
		}
	})
	return open(t, connect(t, testenv.HBase(t), func(address string) string {
		if address == server {
			return proxy.Addr
		}
		return address
	}), table), proxy
}

func TestLostScanReply(t *testing.T) {
	t.Parallel()
	table, proxy := openThroughProxy(t, newBigTable(t, testenv.HBase(t)))
	scanner := table.Scan(t.Context(), hbase.Scan{})
	defer scanner.Close()
	var rows strings.Builder
	for scanner.Next() {
		if rows.Len() == 0 {
			proxy.DropReplyTo("Scan")
		}
		rows.WriteString(string(scanner.Cell().Row) + "\t" + string(scanner.Cell().Value) + "\n")
	}
	if err := scanner.Err(); err != nil {
		t.Fatal(err)
	}
	expectText(t, rows.String(), bigText())
}

func TestLostPutReply(t *testing.T) {
	t.Parallel()
	peer, rows := newTable(t, "f,VERSIONS=5"), numberedRows(20000, 10)
	table, proxy := openThroughProxy(t, peer)
	if err := putDuring(t, table, rows, func() { proxy.DropReplyTo("Multi") }); err != nil {
		t.Fatal(err)
	}
	expectRows(t, peer, rows)
}

// The lease lasts a minute, so this test starts before the parallel ones and
// spends that minute beside them.
func TestScannerLeaseExpires(t *testing.T) {
	table := newBigTable(t, testenv.HBase(t))
	finish := stalledRead(t, table)
	t.Parallel()

	expired := regexp.MustCompile("lease.* expired.*" + table.Name)
	for deadline := time.Now().Add(3 * time.Minute); !serverLogged(table, expired); time.Sleep(time.Second) {
		if time.Now().After(deadline) {
			t.Fatal("no region server logged the end of the scanner's lease")
		}
	}
	expectBigText(t, finish)
}

// serverLogged searches the region servers' logs, from where they first name a table.
func serverLogged(table *hbasepeer.Table, message *regexp.Regexp) bool {
	logs, _ := filepath.Glob(filepath.Join(os.Getenv("RIFFLE_TEST_LOGS"), "regionserver*.log"))
	return slices.ContainsFunc(logs, func(name string) bool {
		log, _ := os.ReadFile(name)
		return message.Match(log[max(0, bytes.Index(log, []byte(table.Name))):])
	})
}

// This region refuses puts until it has flushed the last batch.
func TestPutsWaitForABusyRegion(t *testing.T) {
	t.Parallel()
	table := newTable(t, "f,VERSIONS=5 MEMSTORE_FLUSHSIZE=1048576 hbase.hregion.memstore.block.multiplier=1")
	rows := numberedRows(8000, 2000)
	write(t, table.URL("columns=f:a"), rows).succeeds()
	expectRows(t, table, rows)
	if !serverLogged(table, regexp.MustCompile("Over memstore limit=1.0 M")) {
		t.Error("the region was never busy")
	}
}

func TestOnPrivateCluster(t *testing.T) {
	t.Parallel()
	cluster := testenv.PrivateHBase(t)
	t.Run("server killed during a bulk load", func(t *testing.T) { testBulkServerKilled(t, cluster) })
	t.Run("server killed", func(t *testing.T) { testServerKilled(t, cluster) })
	t.Run("500 regions", func(t *testing.T) { testManyRegions(t, cluster) })
	t.Run("bulk load of 500 regions", func(t *testing.T) { testBulkManyRegions(t, cluster) })
}

// testServerKilled kills the server that holds a table being read, a table
// being written and hbase:meta.
func testServerKilled(t *testing.T, cluster *testenv.Cluster) {
	source, target := newBigTable(t, cluster.HBase), hbasepeer.Create(t, cluster.HBase, "io", "f,VERSIONS=5", "a", "b", "c")
	meta, err := hbasepeer.Do(cluster.HBase, "regions", "hbase:meta")
	if err != nil {
		t.Fatal(err)
	}
	victim, number := meta[0][1], 1
	for _, region := range target.Regions() {
		if region.Server < victim {
			number = 2
		}
	}
	source.MoveTo(rowKey(0), victim)
	target.MoveTo(rowKey(0), victim)

	finish, rows := stalledRead(t, source), numberedRows(40000, 10)
	if err := putDuring(t, open(t, connect(t, cluster.HBase, nil), target), rows, func() { cluster.KillRegionServer(t, number) }); err != nil {
		t.Fatal(err)
	}
	expectBigText(t, finish)
	expectRows(t, target, rows)
	if server := source.Regions()[0].Server; server == victim {
		t.Errorf("the table is still on %s, so the wrong server was killed", server)
	}
}

func testManyRegions(t *testing.T, cluster *testenv.Cluster) {
	// The table goes with the cluster, which is quicker than dropping it.
	const name = "many"
	rows := numberedRows(5000, 1)
	many := job(t, `ulimit -n 256
		hbase-io write "$1&create=true&regions=500"
		hbase-io splits "$1" | grep -c .
		riffle run -quiet -input "$1" -output out -mapper cat -reducer cat
		cat out/part-*`, cluster.HBase+"/"+name+"?columns=f:a")
	many.Stdin = strings.NewReader(rows)
	expectText(t, many.succeeds(), "500\n"+rows)
	if count, err := hbasepeer.Do(cluster.HBase, "count", name); err != nil || count[0][0] != "5000" {
		t.Errorf("the Java client counts %v rows (%v), want 5000", count, err)
	}
}
