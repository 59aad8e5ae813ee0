package output

import (
	"bytes"
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
)

const (
	compressed = "-D mapred.output.compress=true "
	asSequence = " -outputformat " + sequenceFormat
)

func tryPlan(t *testing.T, args string, types record.Types) (*Format, error) {
	t.Helper()
	job, err := jobconf.Parse(strings.Fields(args))
	if err != nil {
		t.Fatal(err)
	}
	return Plan(job, types)
}

func writePart(t *testing.T, args string, types record.Types, key, value []byte) (*Format, []byte) {
	t.Helper()
	f, err := tryPlan(t, args, types)
	if err != nil {
		t.Fatal(err)
	}
	var part bytes.Buffer
	w := f.NewWriter(&part)
	if err := errors.Join(w.Write(key, value), w.Close()); err != nil {
		t.Fatal(err)
	}
	return f, part.Bytes()
}

func TestText(t *testing.T) {
	seven := record.AppendInteger(nil, 7)
	for _, c := range []struct {
		args       string
		types      record.Types
		key, value []byte
		want       string
	}{
		{"", record.Types{}, []byte("k"), nil, "k\t\n"},
		{"-D mapred.textoutputformat.separator=::", record.Types{}, []byte("k"), []byte("v"), "k::v\n"},
		{"", record.Types{Key: record.Long, Value: record.Bytes}, seven, []byte("hi"), "7\t68 69\n"},
		{"", record.Types{Value: record.Null}, []byte("k"), nil, "k\n"},
		{"", record.Types{Key: record.Null}, nil, []byte("v"), "v\n"},
		{"", record.Types{Key: record.Null, Value: record.Null}, nil, nil, ""},
	} {
		f, got := writePart(t, c.args, c.types, c.key, c.value)
		if _, plain := f.PlainLines(); string(got) != c.want || plain != (c.types == record.Types{}) || f.Extension() != "" {
			t.Errorf("%q %v: got %q, want %q; plain lines: %v", c.args, c.types, got, c.want, plain)
		}
	}
}

func TestCompressedText(t *testing.T) {
	for args, want := range map[string]*codec.Codec{
		compressed: codec.Deflate,
		compressed + "-D mapred.output.compression.codec=" + codec.Lzop.Class: codec.Lzop,
	} {
		f, part := writePart(t, args, record.Types{}, []byte("k"), []byte("v"))
		if got, err := want.Decode(nil, part, 100); err != nil || string(got) != "k\tv\n" || f.Extension() != want.Extension {
			t.Errorf("%s: got %q in %s, %v", args, got, f.Extension(), err)
		}
	}
}

func TestSequenceFile(t *testing.T) {
	for args, want := range map[string]seqfile.Header{
		"-D mapred.output.compression.type=BLOCK": {},
		compressed: {Codec: codec.Deflate},
		compressed + "-D mapred.output.compression.type=NONE":  {},
		compressed + "-D mapred.output.compression.type=BLOCK": {Codec: codec.Deflate, Blocks: true},
	} {
		f, part := writePart(t, args+asSequence, record.Types{}, []byte("k"), []byte("v"))
		r, err := seqfile.NewReader(bytes.NewReader(part))
		if err != nil {
			t.Fatal(err)
		}
		if _, plain := f.PlainLines(); r.Header != want || !r.Next() || string(r.Value()) != "v" || plain || f.Extension() != "" {
			t.Errorf("%s: got %+v, %v", args, r.Header, r.Err())
		}
	}
}

func TestNull(t *testing.T) {
	if f, part := writePart(t, "-outputformat "+nullFormat, record.Types{}, []byte("k"), nil); f.WritesFiles() || len(part) > 0 {
		t.Errorf("wrote %q", part)
	}
}

func TestRefusals(t *testing.T) {
	for args, want := range map[string]string{
		"-outputformat com.example.Format":                                  "com.example.Format",
		"-outputformat SequenceFileOutputFormat":                            sequenceFormat,
		compressed + "-D mapred.output.compression.codec=com.example.Codec": "com.example.Codec",
		compressed + "-D mapred.output.compression.type=block" + asSequence: "BLOCK",
	} {
		if _, err := tryPlan(t, args, record.Types{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestWriteErrorReachesClose(t *testing.T) {
	for _, args := range []string{"", compressed, asSequence, compressed + asSequence} {
		f, err := tryPlan(t, args, record.Types{})
		if err != nil {
			t.Fatal(err)
		}
		w := f.NewWriter(fullDisk{})
		_ = w.Write([]byte("k"), nil)
		if err := w.Close(); !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("%q: got %v", args, err)
		}
	}
}
