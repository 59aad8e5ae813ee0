package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	_ "github.com/go-sql-driver/mysql" // Tables are read without the side-car under test.

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/hbase"
)

func (s *site) addMySQL(ctx context.Context) error {
	if err := s.addDatabase(ctx, "mariadb", "RIFFLE_TEST_MYSQL"); err != nil {
		return err
	}
	return s.addDatabase(ctx, "mysql8", "RIFFLE_TEST_MYSQL8")
}

func (s *site) addDatabase(ctx context.Context, name, variable string) error {
	account, err := service(variable, "mysql")
	if err != nil {
		return err
	}
	user, server, _ := strings.Cut(account, "@")
	front, err := s.proxy.front(server)
	if err != nil {
		return err
	}
	db, err := sql.Open("mysql", fmt.Sprintf("%s@tcp(%s)/?multiStatements=true", user, server))
	if err != nil {
		return err
	}
	s.atClose(func() error {
		_, err := db.Exec("DROP DATABASE IF EXISTS " + s.name)
		return errors.Join(err, db.Close())
	})
	in, out := s.name+".source", s.name+".target"
	const schema = "CREATE DATABASE %s; CREATE TABLE %s (k VARCHAR(16) PRIMARY KEY, v VARCHAR(255)); CREATE TABLE %s LIKE %[2]s"
	if _, err := db.ExecContext(ctx, fmt.Sprintf(schema, s.name, in, out)); err != nil {
		return err
	}

	// Without TLS, the proxy can see a COMMIT.
	url := func(table, options string) string {
		return fmt.Sprintf("mysql://%s@%s/%s/%s?tls=false&%s", user, front, s.name, table, options)
	}
	s.sources = append(s.sources, source{name: name, url: url("source", "splits=2"), remote: true, table: true})
	s.targets = append(s.targets, target{
		name: name, remote: true, table: true,
		requests: []string{"COMMIT", groupKey(1) + "\t", groupKey(1) + "'"}, // a row of LOAD DATA, and of INSERT
		modes: []mode{
			{args: []string{"-output", url("target", "mode=insert")}, old: bystander},
			{args: []string{"-output", url("target", "mode=insert&load-data=false")}, old: bystander},
			{args: []string{"-output", url("target", "mode=upsert")}, old: rivals},
			{args: []string{"-output", url("target", "mode=replace")}, old: rivals, replaces: true},
		},
		reset: func(ctx context.Context, old rows) error { return fillTable(ctx, db, out, old) },
		read:  func(ctx context.Context) (rows, error) { return readTable(ctx, db, out) },
	})
	return fillTable(ctx, db, in, input())
}

func fillTable(ctx context.Context, db *sql.DB, table string, lines rows) error {
	values := strings.ReplaceAll("('"+strings.Join(lines, "'), ('")+"')", "\t", "', '")
	_, err := db.ExecContext(ctx, fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s VALUES %s", table, values))
	return err
}

// readTable locks what it reads, and so waits for a killed writer's transaction to end.
func readTable(ctx context.Context, db *sql.DB, table string) (lines rows, err error) {
	result, err := db.QueryContext(ctx, "SELECT k, v FROM "+table+" LOCK IN SHARE MODE")
	if err != nil {
		return nil, err
	}
	defer result.Close()
	for result.Next() {
		var key, value string
		if err := result.Scan(&key, &value); err != nil {
			return nil, err
		}
		lines = append(lines, key+"\t"+value)
	}
	slices.Sort(lines)
	return lines, result.Err()
}

func (s *site) addHBase(ctx context.Context) error {
	zookeeper, err := service("RIFFLE_TEST_HBASE", "hbase")
	if err != nil {
		return err
	}
	front, err := s.proxy.front(zookeeper)
	if err != nil {
		return err
	}
	in, out := s.name+"_source", s.name+"_target"
	for _, table := range []string{in, out} {
		if err := s.createHBaseTable(ctx, zookeeper, table); err != nil {
			return err
		}
	}

	url := func(address, table string) string { return "hbase://" + address + "/" + table + "?columns=f:v" }
	s.sources = append(s.sources, source{name: "hbase", url: url(front, in), remote: true, table: true})
	for _, way := range []struct{ mode, request string }{{"put", "Multi"}, {"bulk", "\x0dBulkLoadHFile"}} {
		s.targets = append(s.targets, target{
			name: "hbase " + way.mode, remote: true, table: true, piecemeal: true,
			requests: []string{way.request},
			modes:    []mode{{args: []string{"-output", url(front, out) + "&mode=" + way.mode}}},
			read: func(ctx context.Context) (rows, error) {
				text, err := s.hbaseIO(ctx, "read", url(zookeeper, out))
				return parseRows(text), err
			},
		})
	}
	_, err = s.hbaseIO(ctx, "write", url(zookeeper, in), filepath.Join(s.dir, "in"))
	return err
}

// createHBaseTable makes a table of two regions, and puts the proxy before their servers.
func (s *site) createHBaseTable(ctx context.Context, zookeeper, table string) error {
	name, err := hbase.ParseTableName(table)
	if err != nil {
		return err
	}
	client, err := hbase.Connect(ctx, hbase.Config{Quorum: []string{zookeeper}})
	if err != nil {
		return err
	}
	defer client.Close()
	s.atClose(func() error {
		_, err := hbasepeer.Do("hbase://"+zookeeper, "drop", table)
		return err
	})
	created, err := client.Create(ctx, name, []string{"f"}, [][]byte{[]byte(rowKey(inputRows / 2))})
	if err != nil {
		return err
	}
	regions, err := created.Regions(ctx)
	for _, region := range regions {
		err = errors.Join(err, s.proxy.intercept(region.Server, asText, asServerName))
	}
	return err
}

func (s *site) hbaseIO(ctx context.Context, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, "hbase-io"), args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", cmd, err, &stderr)
	}
	return string(out), nil
}
