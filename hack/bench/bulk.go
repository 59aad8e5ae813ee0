package main

func init() {
	register(Area{
		Name: "bulk", Title: "HBase bulk loads",
		Note: "From a local file to a loaded table of four regions, on the same HBase. " +
			"ImportTsv runs in Hadoop's local mode, with as many parallel tasks as cores, 128 MiB splits and a 400 MiB sort buffer. " +
			"It writes its HFiles to HDFS, and `completebulkload` moves them into the table. " +
			"Riffle writes its own to the local disk, and uploads a copy for the servers to move.",
		Workloads: []Workload{
			{"bulk-1-sorted", "Bulk load, one column, sorted", bulkLoad(1, false)},
			{"bulk-1-shuffled", "Bulk load, one column, shuffled", bulkLoad(1, true)},
			{"bulk-10-sorted", "Bulk load, ten columns, sorted", bulkLoad(10, false)},
			{"bulk-10-shuffled", "Bulk load, ten columns, shuffled", bulkLoad(10, true)},
		},
	})
}

// bulkSchema undoes the test cluster's reading of every cell that it adopts, which HBase does not do by default.
const bulkSchema = "f hbase.hstore.bulkload.verify=false"

// importTsvToHFiles is importTsv with its bulk output, tuned.
func (t hbaseTable) importTsvToHFiles(columns, dir string) string {
	return t.importTsv(columns) + "-D fs.local.block.size=134217728 -D mapreduce.task.io.sort.mb=400" +
		` -D hbase.fs.tmp.dir="$PWD"/tmp -D importtsv.bulk.output=` + dir + " "
}

func bulkLoad(columns int, shuffle bool) func(*Env) Trial {
	return func(e *Env) Trial {
		table, file := newHBaseTable(e, "bulk"), newHBaseFile(e, columns, shuffle)
		hfiles := `"$RIFFLE_TEST_HDFS"/tmp/` + table.name
		removeHFiles := "hadoop fs -rm -r -f -skipTrash " + hfiles + " >/dev/null\n"
		importTsv := table.importTsvToHFiles(file.columns, hfiles) + table.name + " " + file.path
		return Trial{
			Size: file.size, Server: true,
			Setup:   table.recreate(bulkSchema, file.splits...),
			Result:  table.cells(),
			Cleanup: table.drop() + removeHFiles,
			Ours: streamingJob{input: file.path, mapper: "bulk-prep-mapper", reducer: "bulk-prep-reducer"}.
				riffle(table.url("mode=bulk&timestamp=" + hbaseTimestamp + "&columns=" + file.columns)),
			Peers: []Peer{{Name: "ImportTsv and completebulkload", Need: 5, Variants: []Contender{
				{Setup: removeHFiles, Run: importTsv + "\nhbase completebulkload " + hfiles + " " + table.name},
			}}},
		}
	}
}
