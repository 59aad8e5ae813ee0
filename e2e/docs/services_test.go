//go:build services

package docs

import (
	"context"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestPagesWithServers(t *testing.T) {
	eachPage(t, true, func(t *testing.T, p page) { p.run(t, newSandbox(t).localize) })
}

// A sandbox is one page's share of the servers.
type sandbox struct {
	t      *testing.T
	name   string // of its database and HDFS directory, and the start of its HBase tables' names
	tables map[string]bool
}

func newSandbox(t *testing.T) *sandbox {
	s := &sandbox{t: t, name: testenv.Unique("docs"), tables: map[string]bool{}}
	s.sql("CREATE DATABASE " + s.name + " CHARACTER SET utf8mb4")
	t.Cleanup(func() {
		s.sql("DROP DATABASE " + s.name)
		files, path, err := storage.Resolve(context.WithoutCancel(t.Context()), s.hdfs())
		if err == nil {
			err = files.RemoveAll(path)
		}
		if err != nil {
			t.Error(err)
		}
		for table := range s.tables {
			if _, err := hbasepeer.Do(testenv.HBase(t), "drop", table); err != nil {
				t.Error(err)
			}
		}
	})
	return s
}

func (s *sandbox) sql(statement string) {
	program := filepath.Join(testenv.Bin(s.t), "mysql-io")
	if out, err := exec.Command(program, "exec", testenv.MariaDB(s.t)+"/mysql", statement).CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v\n%s", statement, err, out)
	}
}

func (s *sandbox) hdfs() string { return testenv.HDFS(s.t) + "/tmp/" + s.name }

// table returns the name that stands for an HBase table on an example host.
func (s *sandbox) table(host, table string) string {
	if host == "zk" {
		host = "" // That is the cluster of hbase-site.xml too.
	}
	name := s.name + "_" + host + "_" + strings.ReplaceAll(table, ":", "_")
	s.tables[name] = true
	return name
}

// localize points a block at the sandbox. The test servers ask for no password.
func (s *sandbox) localize(text string) string {
	replace := func(pattern string, with func(groups []string) string) {
		re := regexp.MustCompile(pattern)
		text = re.ReplaceAllStringFunc(text, func(match string) string { return with(re.FindStringSubmatch(match)) })
	}
	mysql := testenv.MariaDB(s.t) + "/" + s.name
	_, address, _ := strings.Cut(mysql, "@")
	replace(`(jdbc:)?mysql://[^/\s]+/\w+`, func(g []string) string {
		if g[1] != "" {
			return "jdbc:mysql://" + address
		}
		return mysql
	})
	replace(`(MYSQL_PWD=)\S+| --password \S+| --?P\b`, func(g []string) string { return g[1] })
	replace(`hbase://(\w*)[^/\s]*/([\w:]+)`, func(g []string) string { return testenv.HBase(s.t) + "/" + s.table(g[1], g[2]) })
	replace(`--hbase-table ([\w:]+)`, func(g []string) string { return "--hbase-table " + s.table("", g[1]) })
	replace(`hdfs://[^/\s]*`, func([]string) string { return s.hdfs() })
	return text
}
