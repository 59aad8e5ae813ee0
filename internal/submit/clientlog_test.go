package submit

import (
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/status"
)

// A client's output, with @ for the start of a log entry.
const transcript = `packageJobJar: [] [hadoop-streaming.jar] streamjob1.jar tmpDir=null
@mapreduce.JobSubmitter: number of splits:2
@mapreduce.Job: The url to track the job: http://rm/proxy/application_17_0001/
@mapreduce.Job: Running job: job_17_0001
@mapreduce.Job: Task Id : attempt_17_0001_m_000001_0, Status : FAILED
Error: java.lang.RuntimeException: PipeMapRed.waitOutputThreads(): subprocess failed with code 3
	at org.apache.hadoop.streaming.PipeMapRed.waitOutputThreads(PipeMapRed.java:326)

@mapreduce.Job: Task Id : attempt_17_0001_r_000000_1, Status : FAILED
AttemptID:attempt_17_0001_r_000000_1 Timed out after 600 secs
@mapreduce.Job:  map 100% reduce 67%
@mapreduce.Job: Job job_17_0001 completed successfully
@mapreduce.Job: Counters: 2
	Job Counters 
		Shuffled Maps =2
	My group
		a=b=-5
@streaming.StreamJob: Output directory: out
`

func TestClientLog(t *testing.T) {
	for _, prefix := range []string{"2024-01-02 18:14:48,051 INFO ", "24/01/02 18:14:48 INFO ", "2024-01-02T18:14:48,051 INFO  [main] "} {
		log := &clientLog{meter: new(status.Meter), reduces: true}
		for line := range strings.SplitSeq(strings.ReplaceAll(transcript, "@", prefix), "\n") {
			log.read(line)
		}
		counters := []status.Counter{{Group: "Job Counters", Name: "Shuffled Maps", Value: 2}, {Group: "My group", Name: "a=b", Value: -5}}
		if log.state != succeeded || log.maps != 2 || len(log.other) > 0 || !slices.Equal(log.counters, counters) {
			t.Errorf("%q: got %+v", prefix, log)
		}
		reading, notes := log.meter.Read()
		if reading.Phase != "reduce" || reading.Done != 67 || !slices.Equal(notes, []string{
			"submitted job_17_0001 http://rm/proxy/application_17_0001/",
			"map 1 failed on attempt 1: exit status 3",
			"reduce 0 failed on attempt 2: Timed out after 600 secs",
		}) {
			t.Errorf("%q: got %+v and %q", prefix, reading, notes)
		}
	}
}

func FuzzLogs(f *testing.F) {
	f.Add(strings.ReplaceAll(transcript, "@", "24/01/02 18:14:48 INFO "))
	f.Add("LogType:stderr\nLogContents:\noops\nEnd of LogType:stderr\nAssigned container container_1 to attempt_1_0")
	f.Fuzz(func(t *testing.T, text string) {
		client, master, container := clientLog{}, masterLog{attempts: "attempt_"}, containerLog{}
		for line := range strings.SplitSeq(text, "\n") {
			client.read(line)
			master.read(line)
			container.read(line)
		}
		if len(client.other) > status.TailLines || len(container.stderr) > status.TailLines {
			t.Error("a tail is unbounded")
		}
	})
}
