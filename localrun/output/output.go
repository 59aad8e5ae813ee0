// Package output writes a job's records in Hadoop's output formats.
package output

import (
	"fmt"
	"io"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
)

// The output formats, by their Java classes.
const (
	textFormat     = "org.apache.hadoop.mapred.TextOutputFormat"
	sequenceFormat = "org.apache.hadoop.mapred.SequenceFileOutputFormat"
	nullFormat     = "org.apache.hadoop.mapred.lib.NullOutputFormat"
)

// A Format is the form of a job's part files. It is safe for concurrent use.
type Format struct {
	class     string
	types     record.Types
	separator string
	codec     *codec.Codec // nil if nothing is compressed
	blocks    bool
}

// Plan returns the format in which job writes records of the given types.
func Plan(job *jobconf.Job, types record.Types) (*Format, error) {
	f := &Format{class: job.OutputFormat, types: types, separator: job.Conf.Get(jobconf.OutputSeparator, "\t")}
	switch f.class {
	case "":
		f.class = textFormat
	case textFormat, sequenceFormat:
	case nullFormat:
		return f, nil
	default:
		return nil, jobconf.UnknownClass("-outputformat", f.class, textFormat, sequenceFormat, nullFormat)
	}
	if !job.Conf.Bool(jobconf.CompressOutput, false) {
		return f, nil
	}
	var err error
	if f.codec, err = codec.ByName(job.Conf.Get(jobconf.OutputCodec, codec.Deflate.Class)); err != nil {
		return nil, fmt.Errorf("%s: %w", jobconf.OutputCodec, err)
	}
	if f.class != sequenceFormat {
		return f, nil
	}
	switch kind := job.Conf.Get(jobconf.CompressionType, "RECORD"); kind {
	case "RECORD":
	case "BLOCK":
		f.blocks = true
	case "NONE":
		f.codec = nil
	default:
		return nil, fmt.Errorf("%s is %q; it must be NONE, RECORD or BLOCK, in capitals", jobconf.CompressionType, kind)
	}
	return f, nil
}

// Extension returns what follows the number in a part file's name.
func (f *Format) Extension() string {
	if f.class != textFormat || f.codec == nil {
		return ""
	}
	return f.codec.Extension
}

// WritesFiles reports whether the format has part files at all.
func (f *Format) WritesFiles() bool { return f.class != nullFormat }

// PlainLines reports whether a record is written as its key's bytes, the
// separator, its value's bytes and LF. A caller may then put such lines together
// itself, and write them to [Format.Compress].
func (f *Format) PlainLines() (separator string, ok bool) {
	return f.separator, f.class == textFormat && f.types == record.Types{Key: record.Text, Value: record.Text}
}

// Compress returns a writer that turns finished text into a part file in dst.
// It adds no buffer of its own to uncompressed text. Close leaves dst open.
func (f *Format) Compress(dst io.Writer) io.WriteCloser {
	if f.codec == nil {
		return uncompressed{dst}
	}
	return f.codec.NewWriter(dst)
}

type uncompressed struct{ io.Writer }

func (uncompressed) Close() error { return nil }

// NewWriter returns a writer of one part file. Close flushes it and leaves dst open.
func (f *Format) NewWriter(dst io.Writer) record.WriteCloser {
	switch f.class {
	case nullFormat:
		return discard{}
	case sequenceFormat:
		return seqfile.NewWriter(dst, seqfile.Header{Types: f.types, Codec: f.codec, Blocks: f.blocks})
	default:
		return newTextWriter(f, f.Compress(dst))
	}
}

type discard struct{}

func (discard) Write(_, _ []byte) error { return nil }
func (discard) Close() error            { return nil }
