// Package record defines the key and value pairs that move through a job, and
// the Hadoop types that they can have.
//
// Inside the engine a datum is bare bytes whose byte order is Hadoop's order
// for its type, so one sorter serves every type:
//
//	Text, Bytes   the bytes themselves
//	TypedBytes    the whole encoding, type code included
//	Null          nothing
//	Bool          00 or 01
//	integers      8 bytes, big-endian, sign bit flipped: 1 is 80 00 00 00 00 00 00 01
//	Float, Double the bits of a float64, arranged to sort as the number does
package record

import "fmt"

// A Reader is a cursor over records.
type Reader interface {
	// Next advances to the next record, and reports false at the end or on an error.
	Next() bool
	// Key returns the current key. It is borrowed: Next overwrites it.
	Key() []byte
	// Value returns the current value, borrowed like the key.
	Value() []byte
	// Err returns what stopped Next, or nil if that was the end of the records.
	Err() error
}

// A Writer takes records. It keeps neither slice after Write returns.
type Writer interface {
	Write(key, value []byte) error
}

// A ReadCloser is a Reader that holds resources.
type ReadCloser interface {
	Reader
	Close() error
}

// A WriteCloser is a Writer that buffers records until Close.
type WriteCloser interface {
	Writer
	Close() error
}

// Types are the types of a stream's keys and values. The zero value is Text and Text.
type Types struct{ Key, Value Type }

// A Type stands for one of Hadoop's Writable classes.
type Type uint8

// The types, each named after its class.
const (
	Text Type = iota
	Bytes
	TypedBytes
	Null
	Bool
	Byte
	Short
	Int
	Long
	VInt
	VLong
	Float
	Double
)

var classes = [...]string{
	Text:       "org.apache.hadoop.io.Text",
	Bytes:      "org.apache.hadoop.io.BytesWritable",
	TypedBytes: "org.apache.hadoop.typedbytes.TypedBytesWritable",
	Null:       "org.apache.hadoop.io.NullWritable",
	Bool:       "org.apache.hadoop.io.BooleanWritable",
	Byte:       "org.apache.hadoop.io.ByteWritable",
	Short:      "org.apache.hadoop.io.ShortWritable",
	Int:        "org.apache.hadoop.io.IntWritable",
	Long:       "org.apache.hadoop.io.LongWritable",
	VInt:       "org.apache.hadoop.io.VIntWritable",
	VLong:      "org.apache.hadoop.io.VLongWritable",
	Float:      "org.apache.hadoop.io.FloatWritable",
	Double:     "org.apache.hadoop.io.DoubleWritable",
}

// Class returns the full name of the type's Java class.
func (t Type) Class() string { return classes[t] }

// String returns the same as Class, which is the name that users know.
func (t Type) String() string { return t.Class() }

// ByClass returns the type that has the given full Java class name.
func ByClass(class string) (Type, error) {
	for t, name := range classes {
		if name == class {
			return Type(t), nil
		}
	}
	return 0, fmt.Errorf("the Java class %q is not one of Hadoop's basic Writable types; run this job on Hadoop with `riffle submit`", class)
}

// Hash returns the datum's Java hashCode, by which Hadoop partitions keys.
func (t Type) Hash(datum []byte) int32 {
	switch t {
	case Text, Bytes, TypedBytes:
		return hashBytes(datum)
	case Null:
		return 0
	case Bool:
		return int32(1 - datum[0])
	case Float, Double:
		return int32(t.floatBits(datum))
	default:
		return int32(Integer(datum))
	}
}

// hashBytes is WritableComparator.hashBytes. Taking four bytes a step shortens
// the chain of dependent multiplications.
func hashBytes(b []byte) int32 {
	h := int32(1)
	for ; len(b) >= 4; b = b[4:] {
		h = 31*31*31*31*h + 31*31*31*int32(int8(b[0])) + 31*31*int32(int8(b[1])) + 31*int32(int8(b[2])) + int32(int8(b[3]))
	}
	for _, c := range b {
		h = 31*h + int32(int8(c))
	}
	return h
}
