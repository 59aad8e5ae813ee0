//go:build services

package input

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
	"github.com/riffle-mr/riffle/internal/testenv"
)

// A comparison gathers files for one run of testdata/Peer.java, since a JVM is slow to start.
type comparison struct {
	commands []string
	checks   map[string]func(*testing.T)
}

func (c *comparison) ask(words ...string) { c.commands = append(c.commands, strings.Join(words, " ")) }

// read has both sides read a file. They must agree on each split and its
// records, which together must be want, unless that is nil.
func (c *comparison) read(file, class string, maps int, want []string) {
	c.ask("read", file, class, fmt.Sprint(maps))
	c.checks[file] = func(t *testing.T) {
		s := plan(t, fmt.Sprint("-D mapreduce.job.maps=", maps, " -input ", file, " -inputformat ", class))
		slices.SortFunc(s.Splits, func(a, b Split) int { return cmp.Compare(a.Start, b.Start) })
		var ours, records []string
		for _, split := range s.Splits {
			more := read(t, s, split)
			ours = append(append(ours, fmt.Sprint("split ", split.Start, "+", split.Length)), more...)
			records = append(records, more...)
		}
		if want != nil && !slices.Equal(records, want) {
			t.Errorf("read %d records that differ from the %d written", len(records), len(want))
		}
		theirs := strings.Split(strings.TrimSuffix(slurp(t, file+".read"), "\n"), "\n")
		for i := range min(len(ours), len(theirs)) {
			if ours[i] != theirs[i] {
				t.Fatalf("line %d is %.60q, but Hadoop has %.60q", i, ours[i], theirs[i])
			}
		}
		if len(ours) != len(theirs) {
			t.Errorf("%d lines, but Hadoop has %d", len(ours), len(theirs))
		}
	}
}

func (c *comparison) run(t *testing.T) {
	jars, err := exec.CommandContext(t.Context(), "hadoop", "classpath").Output()
	if err != nil {
		t.Fatalf("hadoop classpath: %v; run `hack/services up` and eval `hack/services env`", err)
	}
	classPath := strings.TrimSpace(string(jars)) + ":" + os.Getenv("HADOOP_HOME") + "/share/hadoop/tools/lib/*"
	java := exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath,
		filepath.Join(testenv.Root(), "localrun/input/testdata/Peer.java"))
	java.Stdin = strings.NewReader(strings.Join(c.commands, "\n"))
	if out, err := java.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, check := range c.checks {
		t.Run(name, check)
	}
}

func slurp(t *testing.T, name string) string {
	t.Helper()
	b, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

// Hadoop needs native libraries for zstd and LZO; the codec package checks those against their tools.
var javaCodecs = []*codec.Codec{codec.Deflate, codec.Gzip, codec.Bzip2, codec.Snappy, codec.LZ4}

func TestFormatsAgreeWithHadoop(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var pairs []string
	for i := range 2500 {
		pairs = append(pairs, fmt.Sprint(i, ">", strings.Repeat(fmt.Sprint(rng.Int64(), rng.Int64(), rng.Int64()), rng.IntN(30))))
	}
	plain := strings.ReplaceAll(strings.Join(pairs, "\n"), ">", "\t")
	inDir(t, "plain", plain, "pairs", strings.Join(pairs, "\n"))
	c := &comparison{checks: map[string]func(*testing.T){}}

	for i := range 20 {
		name := fmt.Sprint("lines", i)
		write(t, name, randomText(rng, 30, "a", "b", "\t", "\n", "\r", "\r\n")+"z")
		c.read(name, []string{textFormat, keyValueFormat}[i%2], 1+i/2, nil)
	}
	write(t, "nline", "one\r\ntwo\n\nfour")
	c.read("nline", nLineFormat, 1, nil)

	for _, k := range javaCodecs {
		write(t, "ours"+k.Extension, encode(k, plain))
		c.read("ours"+k.Extension, keyValueFormat, 3, pairs)
		write(t, "empty"+k.Extension, encode(k, ""))
		c.read("empty"+k.Extension, keyValueFormat, 2, []string{})
		c.ask("compress", "theirs"+k.Extension, k.Class)
		c.read("theirs"+k.Extension, keyValueFormat, 3, pairs)

		for kind, h := range map[string]seqfile.Header{"NONE": {}, "RECORD": {Codec: k}, "BLOCK": {Codec: k, Blocks: true}} {
			if kind == "NONE" && k != codec.Deflate {
				continue
			}
			name := k.Name + "-" + kind
			write(t, "ours-"+name, sequenceOf(t, h, pairs))
			c.read("ours-"+name, sequenceAsTextFormat, 5, pairs)
			c.ask("sequence", "theirs-"+name, kind, k.Class)
			c.read("theirs-"+name, sequenceAsTextFormat, 5, pairs)
		}
	}

	for typ := range record.Double + 1 {
		c.ask("pair", typ.Class(), fmt.Sprint(int(typ)))
		c.read(typ.Class(), sequenceFormat, 1, nil)
		c.checks[typ.Class()+"-hash"] = func(t *testing.T) {
			r, err := seqfile.NewReader(strings.NewReader(slurp(t, typ.Class())))
			if err != nil || !r.Next() || r.Types.Key != typ {
				t.Fatalf("no %v was read: %v", typ, err)
			}
			if got, want := int64(typ.Hash(r.Key())), record.Integer(r.Value()); got != want {
				t.Errorf("got %d, want %d", got, want)
			}
		}
	}
	c.run(t)
}

func sequenceOf(t *testing.T, h seqfile.Header, pairs []string) string {
	var file bytes.Buffer
	w := seqfile.NewWriter(&file, h)
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, ">")
		if err := w.Write([]byte(key), []byte(value)); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}
