// Command mysql-io reads and writes MySQL and MariaDB tables as rows. It is
// Riffle's side-car for mysql:// URLs.
package main

import (
	"github.com/spf13/cobra"

	"github.com/riffle-mr/riffle/internal/mysqlio"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

const help = `URL: mysql://user@host:port/database/table?option=value&option=value

Reading:
  columns=a,b          the columns of a row (default: all)
  where=SQL            only the rows that meet a condition
  query=SQL            a query, in place of the table
  splits=N             read N key ranges at once; 1 is a single snapshot
  split-by=a,b         the columns to split by (default: the key)
Writing, in one transaction:
  columns=a,b          the columns of a row (default: all)
  mode=MODE            insert (default), upsert, update or replace
  key=a,b              the columns that update matches (default: the key)
  unmatched=skip       let update pass over rows that match nothing
  allow-partial=true   accept a table that cannot roll back
  load-data=false      send INSERT statements even if LOAD DATA is permitted
Both:
  password-file=FILE   or ask-password=true, or the variable MYSQL_PWD
  time-zone=ZONE       of TIMESTAMP values: +00:00 (default), a name, or server
  charset=binary       leave text in its column's character set
  tls=MODE             preferred (default), true, skip-verify or false
  tls-ca=FILE          verify the server against this authority
  tls-cert=FILE        a client certificate, with tls-key=FILE
  socket=PATH          connect through a Unix socket`

const example = `  mysql-io read 'mysql://root@db/testdb/user?columns=id,name' |
    salary-mapper | mysql-io write mysql://root@db/testdb/user_dat
  mysql-io write 'mysql://root@db/testdb/user_dat?mode=replace' out/part-*`

func main() {
	sidecar.Main(sidecar.Program{
		Scheme:  "mysql",
		Summary: "Read and write MySQL and MariaDB tables as tab-separated rows",
		Help:    help,
		Example: example,
		New:     func(m sidecar.Monitor) sidecar.Store { return mysqlio.Store{Counters: m.Counters} },
		Verbs:   func(sidecar.Monitor) []*cobra.Command { return []*cobra.Command{mysqlio.ExecCommand()} },
	})
}
