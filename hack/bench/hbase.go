package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
)

const (
	hbaseRows    = 10_000_000
	hbaseRegions = 4
	// hbaseTimestamp is given to every contender, so that whole cells compare.
	hbaseTimestamp = "1700000000000"
)

func init() {
	register(Area{
		Name: "hbase", Title: "HBase scans and puts",
		Note: "HBase has two region servers on HDFS, on the same machine, and each table has four regions. " +
			"The Java jobs run in Hadoop's local mode, with as many parallel maps as cores. " +
			"`city-count` in Java is `hack/peers/hbase/CityCount.java`, with a combiner; its table is compacted first. " +
			"Puts go through the write-ahead log on both sides. A freshly started server is slower at its first 20 million puts, which counts against whoever runs first.",
		Workloads: []Workload{
			{"hbase-city-count", "`city-count`, table to table", hbaseCityCount},
			{"puts-1-sorted", "Puts, one column, sorted", puts(1, false)},
			{"puts-1-shuffled", "Puts, one column, shuffled", puts(1, true)},
			{"puts-10-sorted", "Puts, ten columns, sorted", puts(10, false)},
			{"puts-10-shuffled", "Puts, ten columns, shuffled", puts(10, true)},
		},
	})
}

// An hbaseTable gives the scripts that deal with one table.
type hbaseTable struct {
	name, cluster, peerJar string
}

func newHBaseTable(e *Env, name string) hbaseTable {
	e.Services("hbase")
	// Building the peer needs the hbase command.
	if path := e.Shell(`echo "$PATH"`); path != "" { // It is empty after a failure.
		e.Fail(os.Setenv("PATH", path))
	}
	jar, err := hbasepeer.Jar()
	e.Fail(err)
	return hbaseTable{fmt.Sprint("bench_", name, "_", os.Getpid()), e.Shell("echo $RIFFLE_TEST_HBASE"), jar}
}

func (t hbaseTable) url(options string) string {
	return quote(t.cluster + "/" + t.name + "?" + options)
}

// remote runs commands of the Java peer, each a verb and its arguments.
func (t hbaseTable) remote(commands ...[]string) string {
	return t.ask(commands...) + ` | awk '/^error/ { print >"/dev/stderr"; exit 1 }'` + "\n"
}

// ask is the command that prints the Java peer's answers.
func (t hbaseTable) ask(commands ...[]string) string {
	var input string
	for _, command := range commands {
		input += strings.Join(append([]string{strings.TrimPrefix(t.cluster, "hbase://"), command[0], t.name}, command[1:]...), "\t") + "\n"
	}
	return fmt.Sprintf("printf %%s %s | HBASE_CLASSPATH=%s hbase Remote", quote(input), quote(t.peerJar))
}

func (t hbaseTable) drop() string { return t.remote([]string{"drop"}) }

func (t hbaseTable) recreate(families string, splits ...string) string {
	return t.remote([]string{"drop"}, append([]string{"create", families}, splits...))
}

// javaJob is the start of a command that runs a MapReduce tool in local mode, tuned.
func (t hbaseTable) javaJob(class string) string {
	return fmt.Sprintf(`HBASE_OPTS='-Xmx4g -XX:+UseParallelGC' HBASE_CLASSPATH=%s hbase %s -fs file:/// -jt local -D hadoop.tmp.dir="$PWD"/tmp`+
		" -D mapreduce.local.map.tasks.maximum=%d -D mapreduce.local.reduce.tasks.maximum=%[3]d"+
		" -D mapreduce.client.completion.pollinterval=50 -D mapreduce.client.progressmonitor.pollinterval=50 ",
		quote(t.peerJar), class, runtime.NumCPU())
}

// importTsv is the start of an ImportTsv command, before more options, the table and the file.
func (t hbaseTable) importTsv(columns string) string {
	return t.javaJob("org.apache.hadoop.hbase.mapreduce.ImportTsv") +
		"-D importtsv.timestamp=" + hbaseTimestamp + " -D importtsv.columns=HBASE_ROW_KEY," + columns + " "
}

// cells prints the whole table, which costs a server half as much as ten named columns.
func (t hbaseTable) cells() string { return "hbase-io read " + t.url("format=cells") }

func hbaseCityCount(e *Env) Trial {
	rows := e.Rows(hbaseRows)
	source, result := newHBaseTable(e, "member"), newHBaseTable(e, "result")
	from, to := source.url("columns=address:city"), result.url("columns=content:count")
	e.Shell(fmt.Sprintf("hbase-io write %s %s\n%s", source.url(fmt.Sprint("columns=address:city&create=true&regions=", hbaseRegions)),
		e.Data("members", rows, members), source.remote([]string{"compact"})))
	return Trial{
		Size: e.Size(rows, ""), Server: true,
		Setup:   result.recreate("content"),
		Result:  "hbase-io read " + to,
		Cleanup: source.drop() + result.drop(),
		Ours:    streamingJob{input: from, mapper: "city-count-mapper", reducer: "city-count-reducer"}.riffle(to),
		Peers: []Peer{{Name: "TableMapper and TableReducer", Need: 2, Variants: []Contender{
			{Run: source.javaJob("CityCount") + source.name + " " + result.name},
		}}},
	}
}

// An hbaseFile is a tab-separated file for a table with the family f.
type hbaseFile struct {
	path, size string
	columns    string   // such as f:c0,f:c1
	splits     []string // that cut its rows into equal regions
}

func newHBaseFile(e *Env, columns int, shuffle bool) hbaseFile {
	const keyFormat = "row%010d"
	rows := e.Rows(hbaseRows)
	path := e.Data(fmt.Sprintf("hbase-%d-%t", columns, shuffle), rows, func(dst []byte, i int, random *rand.Rand) []byte {
		if shuffle {
			i = shuffled(i, rows)
		}
		dst = fmt.Appendf(dst, keyFormat, i)
		for range columns {
			dst = appendRandom(append(dst, '\t'), 10, random)
		}
		return dst
	})
	file := hbaseFile{path: path, size: e.Size(rows, path), columns: "f:c0"}
	for i := 1; i < columns; i++ {
		file.columns += fmt.Sprint(",f:c", i)
	}
	for i := 1; i < hbaseRegions; i++ {
		file.splits = append(file.splits, fmt.Sprintf(keyFormat, i*rows/hbaseRegions))
	}
	return file
}

func puts(columns int, shuffle bool) func(*Env) Trial {
	return func(e *Env) Trial {
		table, file := newHBaseTable(e, "puts"), newHBaseFile(e, columns, shuffle)
		url := table.url("timestamp=" + hbaseTimestamp + "&columns=" + file.columns)
		return Trial{
			Size: file.size, Server: true,
			Setup:   table.recreate("f", file.splits...),
			Result:  table.cells(),
			Cleanup: table.drop(),
			Ours:    Contender{Run: "hbase-io write " + url + " " + file.path},
			Peers: []Peer{{Name: "ImportTsv", Need: 2, Variants: []Contender{
				{Run: table.importTsv(file.columns) + table.name + " " + file.path},
			}}},
		}
	}
}
