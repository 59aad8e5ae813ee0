//go:build services

package sidecar_test

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/hbaseio"
	"github.com/riffle-mr/riffle/internal/mysqlio"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/testenv"
)

type estimatingStore interface {
	sidecar.Store
	sidecar.Estimator
}

// wantTrueGauges holds the gauges of a table and of its splits to the middle row of each.
func wantTrueGauges(t *testing.T, store estimatingStore, url string) {
	t.Helper()
	table, err := sidecar.ParseURL(url)
	if err != nil {
		t.Fatal(err)
	}
	splits, err := store.Splits(t.Context(), table)
	if err != nil {
		t.Fatal(err)
	}
	for _, u := range append(splits, table) {
		var out bytes.Buffer
		if err := store.Read(t.Context(), u, &out); err != nil {
			t.Fatal(err)
		}
		rows := bytes.SplitAfter(out.Bytes(), []byte("\n"))
		gauge, err := store.Estimate(t.Context(), u, rows[0])
		if err != nil || gauge == nil {
			t.Fatalf("%s has no gauge: %v", u, err)
		}
		if share := gauge(int64(len(rows)/2), rows[len(rows)/2]); math.Abs(share-0.5) > 0.15 {
			t.Errorf("%s: the middle row is at %.2f", u, share)
		}
	}
}

func callSidecar(t *testing.T, stdin, program string, args ...string) {
	t.Helper()
	cmd := exec.Command(filepath.Join(testenv.Bin(t, program), program), args...)
	cmd.Stdin = strings.NewReader(stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args[0], err, out)
	}
}

func keyedRows(key func(int) string) string {
	var rows strings.Builder
	for n := range 20_000 {
		rows.WriteString(key(n) + "\tvalue\n")
	}
	return rows.String()
}

func TestMySQLEstimates(t *testing.T) {
	for _, server := range []string{testenv.MariaDB(t), testenv.MySQL8(t)} {
		name := testenv.Unique("estimate")
		callSidecar(t, "", "mysql-io", "exec", server, "CREATE DATABASE "+name)
		t.Cleanup(func() { callSidecar(t, "", "mysql-io", "exec", server, "DROP DATABASE "+name) })
		database := server + "/" + name
		callSidecar(t, "", "mysql-io", "exec", database, "CREATE TABLE t (id INT PRIMARY KEY, v TEXT)")
		callSidecar(t, keyedRows(func(n int) string { return fmt.Sprint(n) }), "mysql-io", "write", database+"/t")
		wantTrueGauges(t, mysqlio.Store{Counters: new(status.Counters)}, database+"/t?splits=4")
	}
}

func TestHBaseEstimates(t *testing.T) {
	for cut, key := range map[string]func(int) string{
		"user0012000":      func(n int) string { return fmt.Sprintf("user%07d", n) },
		"8":                func(n int) string { return fmt.Sprintf("%x", md5.Sum(fmt.Append(nil, n))) },
		"\xff\x01\xa0\x80": func(n int) string { return string([]byte{0xff, 1, byte(128 + n/128/2), byte(128 + n/2%128)}) },
	} {
		table := hbasepeer.Create(t, testenv.HBase(t), "estimate", "f", cut)
		callSidecar(t, keyedRows(key), "hbase-io", "write", table.URL("columns=f:v"))
		wantTrueGauges(t, hbaseio.NewStore(sidecar.Monitor{Counters: new(status.Counters)}), table.URL("columns=f:v"))
	}
}
