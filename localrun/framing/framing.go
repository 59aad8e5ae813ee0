// Package framing says how records cross a task's pipes. Hadoop Streaming has
// four framings, chosen for each pipe with -io or stream.{map,reduce}.{input,output}:
//
//	text         key, separator, value, LF
//	keyonlytext  key, LF
//	rawbytes     key and value, each a 4-byte big-endian length and the bytes
//	typedbytes   key and value, each a type code and a payload
package framing

import (
	"bytes"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/record"
)

type framing int

const (
	text framing = iota
	keyOnlyText
	rawBytes
	typedBytes
)

// framings is keyed by lower-case name. As in IdentifierResolver, any other name means text.
var framings = map[string]framing{"keyonlytext": keyOnlyText, "rawbytes": rawBytes, "typedbytes": typedBytes}

var outputTypes = [...]record.Types{
	text:        {Key: record.Text, Value: record.Text},
	keyOnlyText: {Key: record.Text, Value: record.Null},
	rawBytes:    {Key: record.Bytes, Value: record.Bytes},
	typedBytes:  {Key: record.TypedBytes, Value: record.TypedBytes},
}

// A Protocol is the framing of one stage's standard input and standard output.
// It is safe for concurrent use; its readers and writers are not.
type Protocol struct {
	// Out holds the types of the records that the stage's command prints.
	Out record.Types

	in                        record.Types
	input, output             framing
	ignoreKey                 bool
	inSeparator, outSeparator string
	keyFields                 int
}

// properties names the settings of one stage.
type properties struct{ input, output, inSeparator, outSeparator, keyFields string }

// ForMap returns the protocol of a mapper that is fed records of the types in.
// ignoreKey keeps the keys from it, but only if its input is framed as text.
func ForMap(job *jobconf.Job, in record.Types, ignoreKey bool) (*Protocol, error) {
	p := newProtocol(job.Conf, in, properties{
		jobconf.MapInput, jobconf.MapOutput,
		jobconf.MapInputSeparator, jobconf.MapOutputSeparator, jobconf.MapKeyFields,
	})
	if ignoreKey && p.input == text {
		p.ignoreKey, p.inSeparator = true, ""
	}
	return p, nil
}

// ForReduce returns the protocol of a reducer, which is also a combiner's.
func ForReduce(job *jobconf.Job, in record.Types) (*Protocol, error) {
	return newProtocol(job.Conf, in, properties{
		jobconf.ReduceInput, jobconf.ReduceOutput,
		jobconf.ReduceInputSeparator, jobconf.ReduceOutputSeparator, jobconf.ReduceKeyFields,
	}), nil
}

func newProtocol(conf jobconf.Conf, in record.Types, names properties) *Protocol {
	output := framings[strings.ToLower(conf.Get(names.output, ""))]
	return &Protocol{
		Out:          outputTypes[output],
		in:           in,
		input:        framings[strings.ToLower(conf.Get(names.input, ""))],
		output:       output,
		inSeparator:  conf.Get(names.inSeparator, "\t"),
		outSeparator: conf.Get(names.outSeparator, "\t"),
		keyFields:    max(conf.Int(names.keyFields, 1), 1),
	}
}

// TextIn reports whether the command reads each record as its key's bytes, the
// separator, its value's bytes and LF. For a mapper that is not shown keys, a
// line is the value alone, and the separator is empty.
func (p *Protocol) TextIn() (separator string, ok bool) {
	return p.inSeparator, p.input == text && (p.ignoreKey || isBytes(p.in.Key)) && isBytes(p.in.Value)
}

// TextOut reports whether the command prints lines that [Cut] turns into records.
func (p *Protocol) TextOut() (separator string, keyFields int, ok bool) {
	return p.outSeparator, p.keyFields, p.output == text
}

// isBytes reports whether a text pipe carries data of the type as they are.
// TextInputWriter shows every other type through its toString.
func isBytes(t record.Type) bool {
	return t == record.Text || t == record.Bytes || t == record.TypedBytes
}

// Cut divides a line at its keyFields'th separator. With fewer separators, the
// line is the key and the value is empty.
func Cut(line []byte, separator string, keyFields int) (key, value []byte) {
	for from := 0; ; keyFields-- {
		var at int
		if len(separator) == 1 {
			at = bytes.IndexByte(line[from:], separator[0])
		} else {
			at = bytes.Index(line[from:], []byte(separator))
		}
		if at < 0 {
			return line, line[len(line):]
		}
		end := from + at
		from = end + len(separator)
		if keyFields <= 1 {
			return line[:end], line[from:]
		}
	}
}
