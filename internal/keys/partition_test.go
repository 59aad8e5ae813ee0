package keys

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
)

func partitionedJob(class string, reducers int, conf jobconf.Conf) *jobconf.Job {
	conf.Set(jobconf.Reduces, strconv.Itoa(reducers))
	return &jobconf.Job{Partitioner: class, Conf: conf}
}

func TestHashes(t *testing.T) {
	const fields = jobconf.KeyFieldPartitioner
	for _, c := range []struct {
		class string
		conf  jobconf.Conf
		key   string
		hash  int32
	}{
		{"", nil, "a\xff", (31+'a')*31 - 1},
		{fields, nil, "hello", 99162322},
		{fields, nil, "😀", 0xd83d*31 + 0xde00},
		{fields, nil, "\xe4\xb8", 0xfffd},
		{fields, jobconf.Conf{jobconf.PartitionerOptions: "-k2,2 -k9 -k1,1"}, "a\tb\tc", 'b'*31 + 'a'},
		{fields, jobconf.Conf{jobconf.PartitionerOptions: "-k1,1"}, "\xff\tb", (-0x11*31-0x41)*31 - 0x43},
		{fields, jobconf.Conf{jobconf.PartitionerOptions: "-k2,2", jobconf.PartitionFields: "1"}, "a\tb", 'a'},
	} {
		partition, err := NewPartitioner(t.Context(), partitionedJob(c.class, math.MaxInt32, c.conf), record.Text)
		if err != nil {
			t.Fatal(err)
		}
		key := []byte(c.key)
		if got, want := partition(key), int(c.hash&math.MaxInt32); got != want {
			t.Errorf("%s %v: %q goes to %d, want %d", c.class, c.conf, key, got, want)
		}
		if allocations := testing.AllocsPerRun(100, func() { partition(key) }); allocations > 0 {
			t.Errorf("%s %v: %q allocates", c.class, c.conf, key)
		}
	}
}

func TestJavaString(t *testing.T) {
	for text, want := range map[string]string{
		"é\xffx": "é?x", "\xe4\xb8x": "?x", "\xe0\x80\x80": "???", "\xed\xa0\x80\x80": "??", "\xed\xa0x": "?x",
		"\xf0\x9f\x98": "?", "\xf4\x90\x80\x80": "????", "\xc0\x80": "??", "\xb1\xb1\xbe\xa9": "????",
	} {
		if got := strings.ReplaceAll(string(AppendJavaString(nil, []byte(text))), "\ufffd", "?"); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func rangeJob(t testing.TB, reducers int, cuts [][]byte) *jobconf.Job {
	t.Helper()
	var content bytes.Buffer
	if err := seqfile.WriteCuts(&content, record.Text, cuts); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "cuts")
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	job := partitionedJob(jobconf.TotalOrderPartitioner, reducers, nil)
	job.Files = []jobconf.Shipped{{Path: path, Name: defaultCutsFile}}
	return job
}

func TestRanges(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	keys := make([][]byte, 2000)
	for i := range keys {
		keys[i] = randomKey(r, "\x00")
	}
	cuts := slices.CompactFunc(slices.SortedFunc(slices.Values(keys[:100]), bytes.Compare), bytes.Equal)
	job := rangeJob(t, len(cuts)+1, cuts)
	job.Conf.Set(jobconf.PartitionFile, "file:${user.dir}/"+defaultCutsFile)
	partition, err := NewPartitioner(t.Context(), job, record.Text)
	if err != nil {
		t.Fatal(err)
	}
	for _, key := range keys {
		want, isCut := slices.BinarySearchFunc(cuts, key, bytes.Compare)
		if isCut {
			want++
		}
		if got := partition(key); got != want {
			t.Fatalf("%q goes to %d, want %d", key, got, want)
		}
	}
}

func TestPartitionerErrors(t *testing.T) {
	cuts := [][]byte{[]byte("g"), []byte("p")}
	for want, job := range map[string]*jobconf.Job{
		"use -numReduceTasks 3":      rangeJob(t, 5, cuts),
		`"g" follows "p"`:            rangeJob(t, 3, [][]byte{cuts[1], cuts[0]}),
		"-files CUTS#_partition.lst": partitionedJob(jobconf.TotalOrderPartitioner, 2, nil),
		"riffle submit":              partitionedJob("com.example.ByDate", 1, nil),
		jobconf.KeyFieldPartitioner:  partitionedJob("org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedPartitioner", 2, nil),
	} {
		if _, err := NewPartitioner(t.Context(), job, record.Text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func BenchmarkPartitioner(b *testing.B) {
	keys := benchmarkKeys()
	for name, job := range map[string]*jobconf.Job{
		"hash":   partitionedJob("", 7, nil),
		"fields": partitionedJob(jobconf.KeyFieldPartitioner, 7, jobconf.Conf{jobconf.PartitionerOptions: "-k1,1"}),
		"ranges": rangeJob(b, 16, slices.SortedFunc(slices.Values(keys[:15]), bytes.Compare)),
	} {
		partition, err := NewPartitioner(b.Context(), job, record.Text)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				partition(keys[i%1024])
			}
		})
	}
}
