package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/riffle-mr/riffle/internal/codec"
)

const (
	hadoopNote = "Hadoop is the real `hadoop-streaming.jar` in local mode, with as many parallel maps as cores, " +
		"128 MiB splits and a 400 MiB sort buffer, and without its native libraries."
	hadoopMapred = "org.apache.hadoop.mapred."
	hadoopLib    = hadoopMapred + "lib."

	// modestRows keeps the many formats quick to measure.
	modestRows = 300_000
)

func init() {
	register(Area{
		Name: "hadoop", Title: "Hadoop's storage, codecs and formats",
		Note: "`riffle run` and Hadoop get the same command line. " + hadoopNote +
			" For small files the buffer is 1 MiB, since every map allocates it. " +
			"That Hadoop has no zstd or LZO, so their peer is the codec's own tool around GNU sort.",
		Workloads: []Workload{
			{"gzip", "gzip in and out", compressed("gzip", 2_000_000, 5)},
			{"small-files", "Many small files", smallFiles},
			{"hdfs", "HDFS in and out", onHDFS},
			{"codec-deflate", "deflate in and out", compressed("deflate", modestRows, 1)},
			{"codec-bzip2", "bzip2 in and out", compressed("bzip2", modestRows/3, 1)},
			{"codec-snappy", "snappy in and out", compressed("snappy", modestRows, 1)},
			{"codec-lz4", "lz4 in and out", compressed("lz4", modestRows, 1)},
			{"codec-zstd", "zstd in and out", compressed("zstd", 2_000_000, 1)},
			{"codec-lzop", "LZO in and out", compressed("lzop", 2_000_000, 1)},
			{"format-keyvalue", "KeyValueTextInputFormat", format("", "-inputformat KeyValueTextInputFormat")},
			{"format-nline", "NLineInputFormat", format("-D mapreduce.input.lineinputformat.linespermap=100000", "-inputformat "+hadoopLib+"NLineInputFormat")},
			{"format-combine", "CombineTextInputFormat", format("", "-inputformat "+hadoopLib+"CombineTextInputFormat")},
			{"format-typedbytes", "`-io typedbytes`", format("", "-io typedbytes")},
			{"format-rawbytes", "`-io rawbytes`", format("", "-io rawbytes")},
			{"format-sequence", "SequenceFile in and out", sequenceFiles},
			{"format-xml", "StreamXmlRecordReader", generated("xml", xmlRecords, "cat", "-inputreader 'StreamXmlRecordReader,begin=<r>,end=</r>'")},
			{"format-aggregate", "`-reducer aggregate`", generated("aggregate", aggregateRecords, "aggregate", "")},
		},
	})
}

// convert is the start of a command that copies an input to another format.
const convert = "riffle run -quiet -D mapreduce.job.maps=1 "

// readThroughRiffle prints an output that cat cannot.
func readThroughRiffle(options string) string {
	return convert + "-input out -output text -mapper cat -numReduceTasks 0 " + options + "; cat text/part-*"
}

// compressed sorts one compressed file of text into another.
func compressed(name string, fullRows int, need float64) func(*Env) Trial {
	return func(e *Env) Trial {
		c, err := codec.ByName(name)
		if err != nil {
			e.Fail(err)
			return Trial{}
		}
		rows := e.Rows(fullRows)
		plain := e.Data("urls", rows, urls)
		options := "-D mapreduce.output.fileoutputformat.compress=true -D mapreduce.output.fileoutputformat.compress.codec=" + c.Class
		job := catJob(e.Made(filepath.Base(plain)+c.Extension, convert+options+" -input "+plain+` -output out -mapper cat; mv out/part-* "$OUT"`))
		job.generic = options
		var peer Peer
		if name == "zstd" || name == "lzop" {
			tool := streamingJob{input: job.input, mapper: name + " -dc", reducer: name + " -c"}
			peer = tool.pipeline(need)
			for i := range peer.Variants {
				peer.Variants[i].Result = name + " -dc <out.txt"
			}
		} else {
			peer = job.hadoop(e, need, "out")
		}
		trial := job.trial(e.Size(rows, plain)+" before compression", 0, peer)
		trial.Result = readThroughRiffle("")
		return trial
	}
}

func smallFiles(e *Env) Trial {
	const linesEach = 20
	files := e.Rows(10_000)
	whole := e.Data("records", files*linesEach, records(100))
	job := catJob(e.Made(fmt.Sprint("small-files-", files), fmt.Sprintf(`mkdir "$OUT"; split -a 4 -l %d %s "$OUT"/`, linesEach, whole)))
	// Hadoop allocates the whole sort buffer for every map.
	tuned := job
	tuned.generic = "-D mapreduce.task.io.sort.mb=1"
	return job.trial(fmt.Sprintf("%d files of %d lines", files, linesEach), 1, tuned.hadoop(e, 5, "out"))
}

func onHDFS(e *Env) Trial {
	local, size := recordFile(e, 3_000_000)
	e.Services("hdfs")
	dir := e.Shell("echo $RIFFLE_TEST_HDFS") + fmt.Sprint("/tmp/riffle-bench-", os.Getpid())
	job := catJob(dir + "/in")
	e.Shell(fmt.Sprintf("hadoop fs -mkdir %s; hadoop fs -put %s %s", dir, local, job.input))
	// Naming each output after its run saves a JVM that would delete the last.
	output := dir + `/"${PWD##*/}"`
	return Trial{
		Size: size, Server: true, SortedBy: 1,
		Ours: job.riffle(output), Peers: []Peer{job.hadoop(e, 5, output)},
		Result:  "hadoop fs -cat " + output + "/'part-*'",
		Cleanup: "hadoop fs -rm -r -f -skipTrash " + dir,
	}
}

func format(generic, extra string) func(*Env) Trial {
	return func(e *Env) Trial {
		input, size := recordFile(e, modestRows)
		job := catJob(input)
		job.generic, job.extra = generic, extra
		return job.trial(size, 1, job.hadoop(e, 1, "out"))
	}
}

func sequenceFiles(e *Env) Trial {
	const write, read = " -outputformat " + hadoopMapred + "SequenceFileOutputFormat", " -inputformat SequenceFileAsTextInputFormat"
	plain, size := recordFile(e, modestRows)
	job := catJob(e.Made(filepath.Base(plain)+".seq", convert+"-input "+plain+" -output out -mapper cat -numReduceTasks 0"+write+`; mv out/part-* "$OUT"`))
	job.extra = read + write
	trial := job.trial(size, 0, job.hadoop(e, 1, "out"))
	trial.Result = readThroughRiffle(read)
	return trial
}

func generated(name string, generate Generator, reducer, extra string) func(*Env) Trial {
	return func(e *Env) Trial {
		rows := e.Rows(modestRows)
		job := streamingJob{input: e.Data(name, rows, generate), mapper: "cat", reducer: reducer, extra: extra}
		return job.trial(e.Size(rows, job.input), 1, job.hadoop(e, 1, "out"))
	}
}

func xmlRecords(dst []byte, _ int, random *rand.Rand) []byte {
	return append(appendRandom(append(dst, "<r>"...), 60, random), "</r>"...)
}

func aggregateRecords(dst []byte, i int, random *rand.Rand) []byte {
	return skewedCounts(append(dst, "LongValueSum:"...), i, random)
}
