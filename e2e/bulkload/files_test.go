//go:build services

package bulkload

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/testenv"
	"github.com/riffle-mr/riffle/streaming"
)

// binaryKeys returns sorted keys of every length modulo four, which end in
// bytes above 0x7F: there HBase's bloom hash differs from the usual Murmur.
func binaryKeys(count int) (keys []string) {
	for i := range count {
		keys = append(keys, fmt.Sprintf("%04d\x00\t", i)+strings.Repeat(string([]byte{byte(0x80 + i%128)}), 1+i%4))
	}
	return keys
}

// expectReadable checks each way in which HBase reads files.
func (s *scene) expectReadable(keys, cells []string) {
	s.t.Helper()
	s.expect(cells...)
	s.expectLines("a Get of every row", lines(s.Get(keys...)), cells)
	reversed := s.Dump("reverse")
	slices.SortStableFunc(reversed, func(a, b hbasepeer.Cell) int { return strings.Compare(a.Row, b.Row) })
	s.expectLines("a reverse scan", lines(reversed), cells)
}

func TestEveryCodecSurvivesASplitAndACompaction(t *testing.T) {
	s := newScene(t, "a,COMPRESSION=GZ,BLOCKSIZE=1024 b,COMPRESSION=SNAPPY c,COMPRESSION=LZ4,DATA_BLOCK_ENCODING=FAST_DIFF d,BLOOMFILTER=NONE")
	// It does not compress, and is larger than the buffer of a server's codec.
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	keys := binaryKeys(1500)
	var rows, cells []string
	for i, key := range keys {
		value := fmt.Sprintf("%0100d", i)
		if i == 700 {
			value = string(noise)
		}
		field := "\t" + string(streaming.AppendField(nil, []byte(value)))
		rows = append(rows, string(streaming.AppendField(nil, []byte(key)))+strings.Repeat(field, 4)+"\n")
		for _, family := range []string{"a", "b", "c", "d"} {
			cells = append(cells, key+" "+family+":q "+value)
		}
	}
	slices.Reverse(rows)
	s.write("rows.tsv", strings.Join(rows, ""))
	s.run(`hbase-io write "$TABLE?columns=d:q,c:q,b:q,a:q&mode=bulk&hfiles=kept" rows.tsv`)
	for family, setting := range map[string]string{"a": "compression  GZ", "b": "compression  SNAPPY", "c": "compression  LZ4", "d": "bloom filter NONE"} {
		s.run(`hbase-io inspect kept/`+family+`/*`, setting, "verified     yes")
	}
	// The tool's checks of row order and family only print warnings.
	report := s.run(`for file in kept/*/*; do hbase hfile -k -a -v -f "file://$PWD/$file"; done`)
	if strings.Count(report, "Scanned kv count -> 1500") != 4 || strings.Contains(report, "WARNING") {
		t.Errorf("HBase's tool objects:\n%s", report)
	}
	s.expectReadable(keys, cells)
	s.Split(keys[600])
	s.expectReadable(keys, cells)
	s.Compact()
	s.expect(cells...)
}

func TestHBaseAcceptsAThreeLevelIndex(t *testing.T) {
	s := newScene(t, "f")
	if err := os.MkdirAll(s.dir+"/files/f", 0o700); err != nil {
		t.Fatal(err)
	}
	var file strings.Builder
	w, err := hfile.NewWriter(&file, hfile.Options{Compression: hfile.Snappy, BlockSize: 100, IndexBlockSize: 100})
	if err != nil {
		t.Fatal(err)
	}
	keys := binaryKeys(1503)
	var cells []string
	for _, key := range keys {
		cells = append(cells, key+" f:q v")
		_ = w.Append(&hfile.Cell{Row: []byte(key), Family: []byte("f"), Qualifier: []byte("q"), Timestamp: 1, Type: hfile.Put, Value: []byte("v")})
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	s.write("files/f/deep", file.String())
	// The tool's checks of row order and family only print warnings. Row 748 starts the middle block of 376.
	report := s.run(`hbase hfile -m -b -k -a -v -f "file://$PWD/files/f/deep"`, "numDataIndexLevels=3", "Scanned kv count -> 1503", "Mid-key: Optional[0748")
	if strings.Contains(report, "WARNING") {
		t.Errorf("HBase's tool objects:\n%s", report)
	}
	s.run(`hbase-io commit "$TABLE" files`)
	s.expectReadable(keys, cells)
}

func TestKeptFilesAreLoadedLater(t *testing.T) {
	t.Parallel()
	for name, load := range map[string]string{
		"by us, twice": `hbase-io commit "$TABLE" "$DFS"; hbase-io commit "$TABLE" "$DFS"`,
		"by HBase":     `hbase completebulkload "$DFS" "$NAME"`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "f,VERSIONS=5", "row00100")
			file, cells := numbered(300)
			s.write("rows.tsv", file)
			s.run(`riffle run -D importtsv.bulk.output="$DFS" -input rows.tsv -output "$TABLE?columns=f:q" $PREP`, "hbase-io commit")
			s.expect()
			s.Split("row00200")
			s.run(load)
			s.expect(cells...)
		})
	}
}

// ImportTsv runs as another user, so that ours may read its files but not write
// them, which a region server demands. One of its files must be cut as well.
func TestLoadingWhatImportTsvWrote(t *testing.T) {
	s := newScene(t, "f,COMPRESSION=GZ,DATA_BLOCK_ENCODING=FAST_DIFF,BLOCKSIZE=1024,VERSIONS=5", "row00100")
	file, cells := numbered(2000)
	s.write("rows.tsv", file)
	t.Cleanup(func() { removeAs(t, "stranger", s.dfs) })
	s.run(`HADOOP_USER_NAME=stranger hbase org.apache.hadoop.hbase.mapreduce.ImportTsv -jt local -Dhadoop.tmp.dir="$PWD/tmp" \
		-Dmapreduce.client.completion.pollinterval=100 -Dmapreduce.jobtracker.staging.root.dir="$PWD/staging" -Dhbase.fs.tmp.dir="$DFS/tmp" \
		-Dimporttsv.columns=HBASE_ROW_KEY,f:q -Dimporttsv.bulk.output="$DFS/out" "$NAME" "file://$PWD/rows.tsv"`)
	before := s.run(`hbase-io inspect "$DFS/out"`, "encoding     FAST_DIFF", "rows         1900", "verified     yes")
	s.Split("row01000")
	s.run(`hbase-io commit "$TABLE" "$DFS/out"`)
	s.expect(cells...)
	if after := s.run(`hbase-io inspect "$DFS/out"`); after != before {
		t.Errorf("the load has changed the directory:\n%s", after)
	}
}

func removeAs(t *testing.T, user, uri string) {
	client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{strings.TrimPrefix(testenv.HDFS(t), "hdfs://")}, User: user})
	if err == nil {
		err = errors.Join(client.RemoveAll(strings.TrimPrefix(uri, testenv.HDFS(t))), client.Close())
	}
	if err != nil {
		t.Error(err)
	}
}

func TestAFailedLoadKeepsTheRowsOfAPipe(t *testing.T) {
	s := newScene(t, "f")
	// Only HBase may write in its root directory.
	output := s.refuse(`printf 'a\t1\n' | hbase-io write "$TABLE?columns=f:q&mode=bulk&staging=hdfs:///hbase/forbidden"`, "nothing was loaded", "staging=")
	s.expect()
	_, command, _ := strings.Cut(output, "To load them: ")
	s.run(strings.Replace(command, "hdfs:///hbase/forbidden", s.dfs, 1))
	s.expect("a f:q 1")
}

func TestOneDamagedFileStopsTheWholeLoad(t *testing.T) {
	s := newScene(t, "f", "5")
	s.run(`seq 30000 | sed 's/$/\tvalue/' | hbase-io stage "$TABLE?columns=f:q" hfiles
		printf X | dd of="$(ls hfiles/f/* | tail -n 1)" bs=1 seek=100000 conv=notrunc`)
	s.refuse(`hbase-io commit "$TABLE" hfiles`, "a checksum is wrong; nothing was loaded")
	s.expect()
	s.refuse(`hbase-io commit "${TABLE}_new?create=true" hfiles`, "a checksum is wrong; nothing was loaded")
	s.refuse(`hbase-io read "${TABLE}_new?columns=f:q"`, "does not exist")
}

func TestARefusalIsExplained(t *testing.T) {
	s := newScene(t, "f")
	// The servers act as the URL's user, who may not write this user's files.
	s.refuse(`printf 'a\t1\n' | hbase-io write "${TABLE/:\/\//://stranger@}?columns=f:q&mode=bulk"`, "refuses", "the user stranger", "nothing was loaded")
	s.expect()
}
