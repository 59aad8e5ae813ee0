package framing

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
)

func framed(name string) *jobconf.Job {
	return &jobconf.Job{Conf: jobconf.Conf{
		jobconf.MapInput: name, jobconf.MapOutput: name, jobconf.ReduceInput: name, jobconf.ReduceOutput: name,
	}}
}

// readAll returns keys and values in turn.
func readAll(p *Protocol, input []byte) (data []string, err error) {
	r := p.NewReader(bytes.NewReader(input))
	for r.Next() {
		data = append(data, string(r.Key()), string(r.Value()))
	}
	return data, r.Err()
}

func TestMapperInput(t *testing.T) {
	for _, c := range []struct {
		framing   string
		ignoreKey bool
		want      string
	}{
		{"text", true, "ox\n"},
		{"text", false, "7\tox\n"},
		{"KeyOnlyText", true, "7\n"},
		{"rawbytes", true, "\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x00\x03\x02ox"},
		{"typedbytes", true, "\x04\x00\x00\x00\x00\x00\x00\x00\x07\x07\x00\x00\x00\x02ox"},
	} {
		p, _ := ForMap(framed(c.framing), record.Types{Key: record.Long}, c.ignoreKey)
		var got bytes.Buffer
		w := p.NewWriter(&got)
		if err := w.Write(record.AppendInteger(nil, 7), []byte("ox")); err != nil || w.Flush() != nil || got.String() != c.want {
			t.Errorf("%+v: got %q, %v", c, &got, err)
		}
		if _, plain := p.TextIn(); plain != (c.want == "ox\n") {
			t.Errorf("%+v: TextIn says %v", c, plain)
		}
	}
}

func TestTextOutput(t *testing.T) {
	job := &jobconf.Job{Conf: jobconf.Conf{jobconf.ReduceOutputSeparator: "::", jobconf.ReduceKeyFields: "2"}}
	p, _ := ForReduce(job, record.Types{})
	got, err := readAll(p, []byte("a::b::c::d\r\na:::b\r\r::::"))
	if want := []string{"a::b", "c::d", "a:::b", "", "", "", "::", ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestBrokenBinaryOutput(t *testing.T) {
	for _, c := range []struct{ framing, output, want string }{
		{"rawbytes", "hello\n", `output record 1 is not rawbytes: the length "hell" is over the limit`},
		{"rawbytes", "\x00\x00\x00\x01k", "a key has no value"},
		{"rawbytes", "\x00\x00\x00\x00\x00\x00\x00\x00\x00", "record 2 is not rawbytes: unexpected EOF"},
		{"rawbytes", "\x00\x00\x00\x09k", "unexpected EOF"},
		{"typedbytes", "\x01k", "a key has no value"},
		{"typedbytes", "\x20", "not a typed bytes type code"},
	} {
		p, _ := ForReduce(framed(c.framing), record.Types{})
		if _, err := readAll(p, []byte(c.output)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %q: got %v, want %q", c.framing, c.output, err, c.want)
		}
	}
}

func TestNoAllocationPerRecord(t *testing.T) {
	p, _ := ForReduce(framed("text"), record.Types{})
	w, line := p.NewWriter(io.Discard), []byte("key::value")
	if allocations := testing.AllocsPerRun(1000, func() { _ = w.Write(Cut(line, "::", 1)) }); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// FuzzBinary checks that whatever a reader accepts is written back unchanged.
func FuzzBinary(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x01k\x00\x00\x00\x00"))
	f.Add([]byte("\x09\x01a\xff\x07\x00\x00\x00\x01v"))
	f.Fuzz(func(t *testing.T, output []byte) {
		for name, kind := range map[string]framing{"rawbytes": rawBytes, "typedbytes": typedBytes} {
			p, _ := ForReduce(framed(name), outputTypes[kind])
			data, err := readAll(p, output)
			if err != nil {
				continue
			}
			var again bytes.Buffer
			w := p.NewWriter(&again)
			for pair := range slices.Chunk(data, 2) {
				_ = w.Write([]byte(pair[0]), []byte(pair[1]))
			}
			if err := w.Flush(); err != nil || !bytes.Equal(again.Bytes(), output) {
				t.Errorf("%s: %q comes back as %q, %v", name, output, &again, err)
			}
		}
	})
}
