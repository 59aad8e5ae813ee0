package input

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
)

const xmlArgs = " -inputreader StreamXmlRecordReader,begin=<a>,end=</a>"

func sequenceFile(t *testing.T, types record.Types, key, value []byte) string {
	var file bytes.Buffer
	w := seqfile.NewWriter(&file, seqfile.Header{Types: types})
	if err := w.Write(key, value); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.String()
}

func formatFiles(t *testing.T) {
	inDir(t, "a", "k\tv\tw\nbare\n\n;x;y\n", "blank", "\nb\nc\n", "empty", "",
		"xml", "<r><<a>1</a> no <a>\n2</a></r>", "xml.gz", encode(codec.Gzip, "<a>3</a>"), "cut.xml", "<a>1</a><a>2",
		"text.seq", sequenceFile(t, record.Types{}, []byte("k"), []byte("v")),
		"numbers.gz", sequenceFile(t, record.Types{Key: record.Int, Value: record.Bytes}, record.AppendInteger(nil, -7), []byte{1, 255}))
}

func TestFormats(t *testing.T) {
	formatFiles(t)
	for _, c := range []struct{ args, want string }{
		{"-input a -inputformat KeyValueTextInputFormat", "k>v\tw|bare>|>|;x;y>"},
		{"-D " + jobconf.KeyValueSeparator + "=;x -input a -inputformat " + keyValueFormat, "k\tv\tw>|bare>|>|>x;y"},
		{"-D " + jobconf.MaxLineLength + "=5 -input a", "11>"},
		{"-input blank,empty -inputformat " + nLineFormat, "1>b / 3>c / 0>"},
		{"-D " + jobconf.LinesPerMap + "=2 -input blank -inputformat " + nLineFormat, "0>|1>b / 3>c"},
		{"-input blank,empty,blank -inputformat " + combineTextFormat, "0>|1>b|3>c|0>|1>b|3>c"},
		{"-input xml" + xmlArgs, "<a>1</a>>|<a>\n2</a>>"},
		{"-input xml.gz" + xmlArgs, "<a>3</a>>"},
		{"-input numbers.gz -inputformat SequenceFileInputFormat", "-7>01 ff"},
		{"-input text.seq,numbers.gz -inputformat SequenceFileAsTextInputFormat", "-7>01 ff / k>v"},
		{"-input text.seq,text.seq -inputformat " + combineSequenceFormat, "k>v|k>v"},
	} {
		s := plan(t, "-D mapreduce.job.maps=1 "+c.args)
		var got []string
		for _, split := range s.Splits {
			got = append(got, strings.Join(read(t, s, split), "|"))
		}
		if strings.Join(got, " / ") != c.want || s.PlainLines() {
			t.Errorf("%s: got %q, want %q; plain lines: %v", c.args, got, c.want, s.PlainLines())
		}
	}
}

func TestIgnoreKeyDecidesPlainLines(t *testing.T) {
	formatFiles(t)
	if plan(t, "-D stream.map.input.ignoreKey=false -input a").PlainLines() {
		t.Error("lines with their offsets are not plain")
	}
	s := plan(t, "-D stream.map.input.ignoreKey=true -input blank,blank -inputformat "+combineTextFormat)
	if got := feed(t, s, s.Splits...); !s.PlainLines() || got != "\nb\nc\n\nb\nc\n" {
		t.Errorf("got %q", got)
	}
}

func TestFormatErrors(t *testing.T) {
	formatFiles(t)
	for args, want := range map[string]string{
		"-input a -inputformat com.example.Format":                        "com.example.Format",
		"-input a -inputformat NLineInputFormat":                          nLineFormat,
		"-input xml.gz -inputformat " + nLineFormat:                       "xml.gz: NLineInputFormat cannot",
		"-input a -inputreader com.example.Reader":                        "com.example.Reader",
		"-input a -inputreader StreamXmlRecordReader,begin=x":             "both marks",
		"-input a" + xmlArgs + ",slowmatch=true":                          "riffle submit",
		"-input a -inputformat TextInputFormat" + xmlArgs:                 "no effect",
		"-input cut.xml" + xmlArgs:                                        "cut.xml: the record at byte 8 has no </a>",
		"-input a -inputformat SequenceFileAsTextInputFormat":             "input a: not a SequenceFile",
		"-input empty -inputformat SequenceFileInputFormat":               "input empty: no SequenceFile header",
		"-input text.seq,numbers.gz -inputformat SequenceFileInputFormat": "numbers.gz: it holds",
	} {
		s, err := tryPlan(t, 2, args)
		for i := 0; err == nil && i < len(s.Splits); i++ {
			_, err = tryRead(t, s, s.Splits[i])
		}
		wantError(t, err, want)
	}
}

func FuzzXMLSplits(f *testing.F) {
	f.Add("one|two\n||<|</a", uint64(1))
	f.Add(strings.Repeat("x", 300_000)+"|"+strings.Repeat("y", 600_000)+"|z|last", uint64(2))
	f.Fuzz(func(t *testing.T, fields string, seed uint64) {
		var content string
		var want []string
		for i, field := range strings.Split(strings.ReplaceAll(fields, ">", ""), "|") {
			if i%2 == 1 {
				field = "<a>" + field + "</a>"
				want = append(want, field+">")
			}
			content += field
		}
		name := t.TempDir() + "/in"
		write(t, name, content)
		s := plan(t, "-input "+name+xmlArgs)
		splits := cutAt(s, randomCuts(rand.New(rand.NewPCG(seed, 0)), len(content), 20)...)
		if got := read(t, s, splits...); !slices.Equal(got, want) {
			t.Errorf("got %.50q, want %.50q", got, want)
		}
	})
}
