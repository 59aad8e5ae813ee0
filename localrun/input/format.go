package input

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
)

// The input formats, by their Java classes.
const (
	mapredPackage = "org.apache.hadoop.mapred."

	textFormat            = mapredPackage + "TextInputFormat"
	keyValueFormat        = mapredPackage + "KeyValueTextInputFormat"
	nLineFormat           = mapredPackage + "lib.NLineInputFormat"
	combineTextFormat     = mapredPackage + "lib.CombineTextInputFormat"
	sequenceFormat        = mapredPackage + "SequenceFileInputFormat"
	sequenceAsTextFormat  = mapredPackage + "SequenceFileAsTextInputFormat"
	combineSequenceFormat = mapredPackage + "lib.CombineSequenceFileInputFormat"

	streamingPackage = "org.apache.hadoop.streaming."

	streamFormat = streamingPackage + "StreamInputFormat"
	xmlReader    = streamingPackage + "StreamXmlRecordReader"
)

var formats = []string{textFormat, keyValueFormat, nLineFormat, combineTextFormat, sequenceFormat, sequenceAsTextFormat, combineSequenceFormat, streamFormat}

// A format is an input format with its settings.
type format struct {
	class string

	delimiter []byte // nil for LF, CRLF and CR
	maxLength int64  // a line of this length, with its terminator, is skipped
	separator byte   // of keyValueFormat

	begin, end []byte       // of streamFormat
	want       record.Types // of a SequenceFile that is not read as text
}

func newFormat(job *jobconf.Job) (format, error) {
	f := format{maxLength: int64(job.Conf.Int(jobconf.MaxLineLength, math.MaxInt))}
	var err error
	if f.class, err = formatClass(job); err != nil {
		return f, err
	}
	switch f.class {
	case textFormat, combineTextFormat:
		if delimiter := job.Conf.Get(jobconf.RecordDelimiter, ""); delimiter != "" {
			f.delimiter = []byte(delimiter)
		}
	case keyValueFormat:
		// KeyValueLineRecordReader casts the first character to a byte.
		first, _ := utf8.DecodeRuneInString(job.Conf.Get(jobconf.KeyValueSeparator, "\t"))
		f.separator = byte(first)
	case streamFormat:
		err = f.setXMLMarks(job)
	}
	return f, err
}

// formatClass follows StreamJob, except that it refuses a reader that Hadoop would ignore.
func formatClass(job *jobconf.Job) (string, error) {
	name := job.InputFormat
	if name == "" && job.InputReader == "" {
		return textFormat, nil
	}
	for _, class := range formats {
		short := strings.TrimPrefix(strings.TrimPrefix(class, mapredPackage), streamingPackage)
		if cmp.Or(name, streamFormat) != class && (name != short || strings.HasPrefix(short, "lib.")) {
			continue
		}
		switch {
		case job.InputReader == "" && class == streamFormat && job.Conf.Get(readerPrefix+"class", "") == "":
			return keyValueFormat, nil
		case job.InputReader == "":
			return class, nil
		case class == streamFormat, class == keyValueFormat, class == sequenceFormat:
			return streamFormat, nil
		default:
			return "", fmt.Errorf("-inputreader has no effect with -inputformat %s; leave one of them out", name)
		}
	}
	return "", jobconf.UnknownClass("-inputformat", name, formats...)
}

func (f *format) isSequence() bool {
	return f.class == sequenceFormat || f.class == sequenceAsTextFormat || f.class == combineSequenceFormat
}

func (f *format) isLines() bool { return !f.isSequence() && f.class != streamFormat }

func (f *format) types(files []File) (record.Types, error) {
	switch f.class {
	case textFormat, nLineFormat, combineTextFormat:
		return record.Types{Key: record.Long, Value: record.Text}, nil
	case sequenceFormat, combineSequenceFormat:
		if len(files) > 0 {
			return sequenceTypes(&files[0])
		}
	}
	return record.Types{Key: record.Text, Value: record.Text}, nil
}

// codec returns what decompresses the file as a whole, or nil.
func (f *format) codec(file *File) *codec.Codec {
	if f.isSequence() {
		return nil
	}
	return codec.ByExtension(file.Path)
}

func (f *format) canSplit(file *File) bool {
	c := f.codec(file)
	// In bzip2 we cannot look back to tell which of two overlapping delimiters counts.
	return c == nil || c == codec.Bzip2 && f.isLines() && !overlapsItself(f.delimiter)
}
