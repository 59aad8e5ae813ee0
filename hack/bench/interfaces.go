package main

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
)

func init() {
	register(Area{
		Name: "interfaces", Title: "The Go packages and the other verbs",
		Note: "`hack/bench/packages` calls the Go packages, and `hack/peers/hbase/Cells.java` HBase's own classes. " +
			"The SDK's peer is the same mapper on `bufio.Scanner` and a map. The times of Java tools include the start of their JVM.",
		Workloads: []Workload{
			{"package-streaming", "Package `streaming`: `city-count`'s mapper", sdkMapper},
			{"package-localrun", "Package `localrun`: self-join", localrunPackage},
			{"package-hfile-write", "Package `hfile`: write", hfileWrite},
			{"package-hfile-read", "Package `hfile`: read", hfileRead},
			{"hbase-inspect", "`hbase-io inspect`", hbaseInspect},
			{"hbase-stage", "`hbase-io stage`", hbaseStage},
			{"hbase-commit", "`hbase-io commit`", hbaseCommit},
			{"hbase-read", "`hbase-io read`", hbaseRead},
			{"hbase-splits", "`hbase-io splits`", askHBase("splits", "wc -l", "regions", "grep -c ^=")},
			{"hbase-describe", "`hbase-io describe`", askHBase("describe", `grep -o '"f:' | tr -d '":'`, "families", "sed -n s/^=//p")},
			{"mysql-exec", "`mysql-io exec`", mysqlExec},
			{"mysql-describe", "`mysql-io describe`", mysqlDescribe},
			{"mysql-splits", "`mysql-io splits`", mysqlSplits},
			{"sqoop-list-tables", "`sqoop list-tables`", askSqoop("list-tables", "^user$")},
			{"sqoop-list-databases", "`sqoop list-databases`", askSqoop("list-databases", "^riffle_bench_.*")},
			{"sqoop-eval", "`sqoop eval`", askSqoop("eval -e 'SELECT SUM(id) FROM user'", "| [0-9][0-9]*")},
		},
	})
}

// interfaceRows is of another size than the main workloads, as is their data.
const interfaceRows = 6_000_000

// packages builds the program that calls the Go packages, and returns the start of its command.
func packages(e *Env) string {
	program := quote(e.options.cache + "/packages")
	e.Shell(`CGO_ENABLED=0 go build -C "$ROOT" -o ` + program + " ./hack/bench/packages")
	return program + " "
}

func only(name, run string) []Peer {
	return []Peer{{Name: name, Need: 2, Variants: []Contender{{Run: run}}}}
}

func sdkMapper(e *Env) Trial {
	rows := e.Rows(interfaceRows)
	input := e.Data("members", rows, members)
	return Trial{
		Size: e.Size(rows, input), Result: readFile,
		Ours:  Contender{Run: "city-count-mapper <" + input + " >out.txt"},
		Peers: only("Go's standard library", packages(e)+"count <"+input+" >out.txt"),
	}
}

func localrunPackage(e *Env) Trial {
	job, size := selfJoinOf(e, interfaceRows/2)
	trial := job.trial(size, 0, job.pipeline(2))
	trial.Ours.Run = packages(e) + "run " + job.args() + " -output out"
	return trial
}

// An hfileBench is sorted rows of a key and a value, and an empty table for them.
type hfileBench struct {
	table      hbaseTable
	rows, size string
	url        string
}

func newHFileBench(e *Env) hfileBench {
	rows, table := e.Rows(interfaceRows), newHBaseTable(e, "verbs")
	input := e.Data("short-sorted", rows, func(dst []byte, i int, random *rand.Rand) []byte {
		return appendName(fmt.Appendf(dst, "user%09d\t", 7*i), zipf(100_000, random))
	})
	return hfileBench{table, input, e.Size(rows, input), table.url("timestamp=1&columns=f:c0")}
}

func (b hfileBench) java(arguments string) string {
	return "HBASE_OPTS=-XX:+UseParallelGC HBASE_CLASSPATH=" + quote(b.table.peerJar) + " hbase Cells " + arguments
}

// hfile returns the path of the rows as one HFile.
func (b hfileBench) hfile(e *Env) string {
	return e.Made(filepath.Base(b.rows)+".hfile", packages(e)+`write "$OUT" <`+b.rows)
}

func hfileWrite(e *Env) Trial {
	b := newHFileBench(e)
	return Trial{
		Size: b.size, Result: "hbase-io inspect --cells out", SortedBy: 1,
		Ours: Contender{Run: packages(e) + "write out <" + b.rows}, Peers: only("StoreFileWriter", b.java("write out <"+b.rows)),
	}
}

func hfileRead(e *Env) Trial {
	b := newHFileBench(e)
	command := "print " + b.hfile(e) + " >out.txt"
	return Trial{Size: b.size, Result: readFile, SortedBy: 1, Ours: Contender{Run: packages(e) + command}, Peers: only("HFileScanner", b.java(command))}
}

func hbaseInspect(e *Env) Trial {
	b := newHFileBench(e)
	file := b.hfile(e)
	return Trial{
		Size: b.size, Result: `sed -nE 's/^ *(cells +|entryCount=)([0-9]+).*/\2/p' out.txt | sort -u`,
		Ours:  Contender{Run: "hbase-io inspect " + file + " >out.txt"},
		Peers: only("hbase hfile --checkrow", "hbase hfile -Dfs.defaultFS=file:/// --checkrow --printmeta -f file://"+file+" >out.txt"),
	}
}

func hbaseStage(e *Env) Trial {
	b := newHFileBench(e)
	e.Shell(b.table.recreate(bulkSchema))
	importTsv := b.table.importTsvToHFiles("f:c0", `"$PWD"/out`) + "-D importtsv.timestamp=1 " + b.table.name + " " + b.rows
	return Trial{
		Size: b.size, Result: "hbase-io inspect --cells out", SortedBy: 1, Cleanup: b.table.drop(),
		Ours: Contender{Run: "hbase-io stage " + b.url + " out <" + b.rows}, Peers: only("ImportTsv", importTsv),
	}
}

func hbaseCommit(e *Env) Trial {
	b := newHFileBench(e)
	dir := `"$RIFFLE_TEST_HDFS"/tmp/` + b.table.name
	remove := "hadoop fs -rm -r -f -skipTrash " + dir + " >/dev/null\n"
	return Trial{
		Size: b.size, Server: true, Result: b.table.cells(), Cleanup: b.table.drop() + remove,
		Setup: b.table.recreate(bulkSchema) + remove + "hbase-io stage " + b.url + " " + dir + " <" + b.rows,
		Ours:  Contender{Run: "hbase-io commit " + b.url + " " + dir},
		Peers: only("completebulkload", "hbase completebulkload "+dir+" "+b.table.name),
	}
}

func hbaseRead(e *Env) Trial {
	b := newHFileBench(e)
	e.Shell(b.table.recreate(bulkSchema) + "hbase-io write " + b.table.url("mode=bulk&columns=f:c0") + " " + b.rows)
	return Trial{
		Size: b.size, Server: true, Result: readFile, SortedBy: 1, Cleanup: b.table.drop(),
		Ours:  Contender{Run: "hbase-io read " + b.table.url("columns=f:c0") + " >out.txt"},
		Peers: only("Java client", b.java("scan "+b.table.name+" >out.txt")),
	}
}

// askHBase has a verb and the Java client look at a table. Their filters leave the same answer.
func askHBase(verb, filter, javaVerb, javaFilter string) func(*Env) Trial {
	return func(e *Env) Trial {
		table := newHBaseTable(e, "verbs")
		e.Shell(table.recreate("f", "3", "5", "7"))
		peers := only("Java client", table.ask([]string{javaVerb})+" >out.txt")
		peers[0].Variants[0].Result = readFile + " | " + javaFilter
		return Trial{
			Size: "4 regions", Result: readFile + " | " + filter, Cleanup: table.drop(),
			Ours: Contender{Run: "hbase-io " + verb + " " + table.url("columns=f:c0") + " >out.txt"}, Peers: peers,
		}
	}
}

// askMySQL has a verb and the server's client look at a table.
func askMySQL(e *Env, command func(mysqlDatabase) string, filter, statement string) Trial {
	rows := e.Rows(200_000)
	db := mariaDB.database(e, narrowTable)
	db.fill(e, narrowTable.file(e, rows, false))
	trial := db.trial(e.Size(rows, ""), "mysql-io "+command(db)+" >out.txt", only("mysql --batch", db.sql(statement)+" >out.txt")...)
	trial.Result, trial.Ours.Result = "cut -f 1 out.txt", readFile+" | "+filter
	return trial
}

func mysqlExec(e *Env) Trial {
	const sum = "SELECT SUM(id) FROM user"
	return askMySQL(e, func(db mysqlDatabase) string { return "exec " + db.url("") + " " + quote(sum) }, "tail -n 1", sum)
}

func mysqlDescribe(e *Env) Trial {
	return askMySQL(e, func(db mysqlDatabase) string { return "describe " + db.url("user") },
		`sed -nE 's/.*"name": "(.*)".*/\1/p'`, "DESCRIBE user")
}

func mysqlSplits(e *Env) Trial {
	return askMySQL(e, func(db mysqlDatabase) string { return "splits " + db.url("user?splits=2") },
		`awk 'END { print NR }'`, "SELECT 2, MIN(id), MAX(id) FROM user")
}

// askSqoop runs a tool that prints, and compares what matches a pattern.
func askSqoop(tool, pattern string) func(*Env) Trial {
	return func(e *Env) Trial {
		b := newSqoopBench(e, 1000)
		b.db.fill(e, b.file)
		name, flags, _ := strings.Cut(tool, " ")
		trial := b.trial(e, name, flags+" >out.txt", 2)
		trial.Result = "grep -o " + quote(pattern) + " out.txt"
		return trial
	}
}
