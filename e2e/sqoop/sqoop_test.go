//go:build services

package sqoop

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	"github.com/rogpeppe/go-internal/testscript"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestMariaDB(t *testing.T) { runScripts(t, testenv.MariaDB(t), "testdata/local/*") }

func TestMySQL(t *testing.T) { runScripts(t, testenv.MySQL8(t), "testdata/local/types.txtar") }

func TestMySQLBounds(t *testing.T) { runScripts(t, testenv.MySQL8(t), "testdata/local/bounds.txtar") }

func TestCluster(t *testing.T) {
	testenv.YARN(t)
	runScripts(t, testenv.MariaDB(t), "testdata/cluster/*", append(testenv.QuickJVM(),
		"HADOOP_HOME="+os.Getenv("HADOOP_HOME"), "HADOOP_CONF_DIR="+os.Getenv("HADOOP_CONF_DIR"))...)
}

// runScripts gives each script a name of its own, $NAME, for its database, its
// account, its HBase tables and its directory on HDFS. The file db holds the
// options that connect.
func runScripts(t *testing.T, server, pattern string, variables ...string) {
	t.Parallel()
	scripts, err := filepath.Glob(pattern)
	if err != nil {
		t.Fatal(err)
	}
	bin, links := testenv.Bin(t, "riffle", "mysql-io", "hbase-io", "sqoop-task", "custom-key"), t.TempDir()
	for _, name := range []string{"sqoop", "sqoop-import", "sqoop-export"} {
		if err := os.Symlink(filepath.Join(bin, "riffle"), filepath.Join(links, name)); err != nil {
			t.Fatal(err)
		}
	}
	_, address, _ := strings.Cut(server, "@")
	cluster, hdfs := testenv.HBase(t), testenv.HDFS(t)
	testscript.Run(t, testscript.Params{
		Files: scripts,
		Setup: func(env *testscript.Env) error {
			name := testenv.Unique("sqoop")
			env.Vars = append(append(env.Vars,
				"PATH="+links+":"+bin+":"+os.Getenv("PATH"), "NAME="+name, "JDBC=jdbc:mysql://"+address+"/"+name,
				"ZK="+strings.TrimPrefix(cluster, "hbase://"), "HDFS="+hdfs, "HBASE_CONF_DIR="+os.Getenv("HBASE_CONF_DIR"),
				"HADOOP_CONF_DIR="+links), variables...)
			env.Defer(func() {
				if files, dir, err := storage.Resolve(t.Context(), hdfs+"/tmp/"+name); err == nil {
					_ = files.RemoveAll(dir)
				}
			})
			if err := makeDatabase(env, address, name); err != nil {
				return err
			}
			options := fmt.Sprintf("--connect\n%s\n--username\n%s\n--password\n%s\n", env.Getenv("JDBC"), name, password)
			return os.WriteFile(filepath.Join(env.WorkDir, "db"), []byte(options), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"sql": runSQL, "cells": dumpCells, "table": reserveTable},
	})
}

const password = "123456"

type databaseKey struct{}

func makeDatabase(env *testscript.Env, address, name string) error {
	db, err := sql.Open("mysql", "root@tcp("+address+")/?multiStatements=true&sql_mode=''")
	if err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	env.Values[databaseKey{}] = db
	env.Defer(func() {
		_, _ = db.Exec(fmt.Sprintf("DROP DATABASE %s; DROP USER %[1]s", name))
		db.Close()
	})
	setup, _ := os.ReadFile(filepath.Join(env.WorkDir, "setup.sql"))
	_, err = db.Exec(fmt.Sprintf("CREATE DATABASE %s CHARSET utf8mb4; CREATE USER %[1]s IDENTIFIED BY '%s'; GRANT ALL ON %[1]s.* TO %[1]s; USE %[1]s; %[3]s",
		name, password, setup))
	return err
}

// runSQL runs statements. Of a SELECT it prints the one value.
func runSQL(ts *testscript.TestScript, _ bool, args []string) {
	db := ts.Value(databaseKey{}).(*sql.DB)
	if !strings.HasPrefix(args[0], "SELECT") {
		_, err := db.Exec(args[0])
		ts.Check(err)
		return
	}
	var value string
	ts.Check(db.QueryRow(args[0]).Scan(&value))
	fmt.Fprintln(ts.Stdout(), value)
}

func hbaseDo(ts *testscript.TestScript, verb, table string) [][]string {
	answer, err := hbasepeer.Do("hbase://"+ts.Getenv("ZK"), verb, table)
	ts.Check(err)
	return answer
}

// reserveTable puts the name of an HBase table in a variable, and drops the table in the end.
func reserveTable(ts *testscript.TestScript, _ bool, args []string) {
	table := ts.Getenv("NAME") + "_" + args[0]
	ts.Setenv(args[0], table)
	ts.Defer(func() { hbaseDo(ts, "drop", table) })
}

// dumpCells prints a table as HBase's Java client reads it, or "missing".
func dumpCells(ts *testscript.TestScript, _ bool, args []string) {
	if hbaseDo(ts, "exists", args[0])[0][0] != "true" {
		fmt.Fprintln(ts.Stdout(), "missing")
		return
	}
	for _, cell := range hbaseDo(ts, "dump", args[0]) {
		fmt.Fprintf(ts.Stdout(), "%s %s=%s\n", cell[0], cell[1], cell[3])
	}
}
