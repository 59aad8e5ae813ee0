package main

import (
	"fmt"
	"runtime"
)

// nearRiffleRun allows the Sqoop form 1.2 times the time of riffle run.
const nearRiffleRun = 1 / 1.2

func init() {
	area := Area{
		Name: "sqoop", Title: "Sqoop's command lines",
		Note: "Sqoop 1.4.7 runs the same command line with Connector/J 5.1, in Hadoop's local mode with a map for each core (`hack/peers/sqoop/sqoop`). " +
			"It cannot run with HBase 2's client, and has that of HBase 1.2. The table is MariaDB's, with two columns. " +
			"`riffle run` copies the same rows in as many splits, without Sqoop's spelling.",
	}
	for _, size := range []struct {
		name, title string
		rows        int
	}{{"1k", "1,000 rows", 1000}, {"10m", "10 million rows", 10_000_000}} {
		add := func(name, title string, trial func(*Env, sqoopBench) Trial) {
			area.Workloads = append(area.Workloads, Workload{"sqoop-" + name + "-" + size.name, title + ", " + size.title, func(e *Env) Trial {
				return trial(e, newSqoopBench(e, e.Rows(size.rows)))
			}})
		}
		add("files", "Import into files", sqoopFiles)
		add("hbase", "Import into HBase", sqoopHBase)
		if size.rows > 1000 {
			add("bulk", "Import into HBase with `--hbase-bulkload`, against Sqoop's puts", sqoopBulk)
		}
		add("export", "Export", sqoopExport)
	}
	register(area)
}

// A sqoopBench is an empty table, and a file of rows for it.
type sqoopBench struct {
	db              mysqlDatabase
	rows            int
	file, classPath string
}

func newSqoopBench(e *Env, rows int) sqoopBench {
	e.Services("hdfs") // This is what installs Hadoop.
	return sqoopBench{mariaDB.database(e, narrowTable), rows, narrowTable.file(e, rows, false), e.Shell(`"$ROOT"/hack/peers/sqoop/sqoop classpath`)}
}

// trial has both programs run one command line.
func (b sqoopBench) trial(e *Env, tool, flags string, need float64) Trial {
	connect := "jdbc:mysql://" + b.db.address + "/" + b.db.name + "?useSSL=false&useUnicode=true&characterEncoding=utf-8"
	flags = "--connect " + quote(connect) + " --username root " + flags
	return b.db.trial(e.Size(b.rows, b.file), "riffle sqoop "+tool+" -fs file:/// --quiet "+flags,
		Peer{Name: "Sqoop", Need: need, Variants: []Contender{{
			Run: "SQOOP_CLASSPATH=" + quote(b.classPath) + ` "$ROOT"/hack/peers/sqoop/sqoop ` + tool + " " + flags,
		}}})
}

// transfer is a trial that moves the table's rows, and has riffle run do the same work.
func (b sqoopBench) transfer(e *Env, tool, flags string, need float64, run Contender) Trial {
	trial := b.trial(e, tool, fmt.Sprintf("--table user -m %d %s", runtime.NumCPU(), flags), need)
	trial.Peers = append(trial.Peers, Peer{Name: "riffle run", Need: nearRiffleRun, Variants: []Contender{run}})
	return trial
}

func (b sqoopBench) copyTo(output string) string {
	return "riffle run -quiet -input " + b.db.url(fmt.Sprint("user?tls=false&splits=", runtime.NumCPU())) + " -output " + output
}

func sqoopFiles(e *Env, b sqoopBench) Trial {
	b.db.fill(e, b.file)
	trial := b.transfer(e, "import", "--target-dir out", 4, Contender{Run: b.copyTo("out"), Result: `cat out/part-* | tr '\t' ,`})
	trial.Result = "cat out/part-m-*"
	return trial
}

func sqoopHBase(e *Env, b sqoopBench) Trial {
	b.db.fill(e, b.file)
	table := newHBaseTable(e, "sqoop")
	url := table.url("columns=f:name")
	trial := b.transfer(e, "import", "--hbase-table "+table.name+" --column-family f", 3, Contender{Run: b.copyTo(url)})
	trial.Setup, trial.Result = table.recreate("f", "3", "5", "7"), "hbase-io read "+url
	trial.Cleanup += "\n" + table.drop()
	return trial
}

func sqoopBulk(e *Env, b sqoopBench) Trial {
	trial := sqoopHBase(e, b)
	trial.Ours.Run += " --hbase-bulkload"
	trial.Peers = trial.Peers[:1]
	return trial
}

func sqoopExport(e *Env, b sqoopBench) Trial {
	trial := b.transfer(e, "export", "--export-dir "+b.file+` --input-fields-terminated-by '\t'`, 0,
		Contender{Run: "riffle run -quiet -input " + b.file + " -output " + b.db.url("user?tls=false")})
	trial.Peers = append(trial.Peers, Peer{Name: "LOAD DATA LOCAL", Need: asFastAsLoadData, Variants: []Contender{{Run: b.db.load(b.file)}}})
	trial.Setup, trial.Result = b.db.sql("TRUNCATE user"), b.db.sql("CHECKSUM TABLE user")
	return trial
}
