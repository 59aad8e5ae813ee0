//go:build services

package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
)

const lib = "org.apache.hadoop.mapred.lib."

// A randomJob has one right output, but for the order of a key's values.
type randomJob struct {
	*rand.Rand
	seed                uint64
	properties, options []string
	input               []byte
}

func newRandomJob(seed uint64) *randomJob {
	j := &randomJob{Rand: rand.New(rand.NewPCG(seed, 0)), seed: seed}
	j.set(jobconf.Maps, "1")
	kinds := []func(){j.shuffle, j.shuffle, j.shuffle, j.shuffle, j.mapOnly, j.framings, j.aggregate, j.selection}
	kinds[seed%uint64(len(kinds))]()
	return j
}

func (j *randomJob) args(input, output string) []string {
	return slices.Concat(j.properties, []string{"-input", input, "-output", output}, j.options)
}

func (j *randomJob) pick(choices ...string) string { return choices[j.IntN(len(choices))] }
func (j *randomJob) oneIn(n int) bool              { return j.IntN(n) == 0 }

// set and add do nothing for an empty value, which leaves the default.
func (j *randomJob) set(property, value string) {
	if value != "" {
		j.properties = append(j.properties, "-D", property+"="+value)
	}
}

func (j *randomJob) add(option, value string) {
	if value != "" {
		j.options = append(j.options, option, value)
	}
}

func (j *randomJob) separator() string { return j.pick("", "", "", ",", " ", "::", "é") }

// word is short, so that fields repeat, and has odd bytes but no separator.
func (j *randomJob) word() (word string) {
	for range j.IntN(3) {
		word += j.pick("a", "a", "b", "B", "ab", "0", "\x00", "\x01", "\x02", "\x7f", "\xff", "\xe4\xb8", "\xed\xa0\x80", "\x80",
			"ü", "北", "\uff21", "😀", "a_long_shared_prefix")
	}
	return word
}

func (j *randomJob) fields(n int, separator string, field func() string) string {
	fields := make([]string, n)
	for i := range fields {
		fields[i] = field()
	}
	return strings.Join(fields, separator)
}

func (j *randomJob) line() string {
	return j.fields(j.IntN(5), j.pick("\t", "\t", ",", " ", "::", "é"), j.word)
}

// write makes the input, saved as one of several kinds of editor would.
func (j *randomJob) write(lines []string) {
	ends := [][]string{{"\n"}, {"\n"}, {"\r\n"}, {"\r"}, {"\r\n", "\r"}, {"\r\n", "\n"}}[j.IntN(6)]
	j.Shuffle(len(lines), func(a, b int) { lines[a], lines[b] = lines[b], lines[a] })
	j.input = []byte(j.pick("", "", "", "\ufeff"))
	for i, line := range lines {
		if j.input = append(j.input, line...); i < len(lines)-1 || !j.oneIn(3) {
			j.input = append(j.input, j.pick(ends...)...)
		}
	}
}

func (j *randomJob) writeEach(line func() string) {
	lines := make([]string, j.IntN(100))
	for i := range lines {
		lines[i] = line()
	}
	j.write(lines)
}

func (j *randomJob) reducers() {
	j.add("-numReduceTasks", j.pick("", "2", "3", "5"))
	if j.oneIn(6) {
		j.options = append(j.options, "-lazyOutput")
	}
}

func (j *randomJob) partitioner() {
	if j.oneIn(3) {
		return
	}
	j.add("-partitioner", jobconf.KeyFieldPartitioner)
	j.set(jobconf.PartitionerOptions, j.pick("", "-k1,1", "-k2", "-k2,2 -k1,1", "-k1.2,1.3", "-k 2.2,3", "-k3,2", "-k1,7", "-n"))
	j.set(jobconf.PartitionFields, j.pick("", "", "", "", "0", "1", "2"))
}

// shuffle covers separators, key fields, partitioners and the comparator.
func (j *randomJob) shuffle() {
	separator, keyFields := j.pick("\t", "\t", "\t", ",", " ", "::", "é"), 1+j.IntN(3)
	fieldSeparator, width := separator, keyFields
	if keyFields == 1 && j.oneIn(2) {
		fieldSeparator, width = j.pick("/", "|", "~~"), 3
	}
	j.set(jobconf.MapOutputSeparator, separator)
	j.set(jobconf.MapKeyFields, fmt.Sprint(keyFields))
	j.set(jobconf.KeyFieldSeparator, fieldSeparator)
	j.add("-mapper", "cat")
	j.reducers()
	j.partitioner()
	j.set(jobconf.OutputSeparator, j.separator())
	if !j.oneIn(3) {
		j.add("-reducer", "cat")
		j.set(jobconf.ReduceInputSeparator, j.separator())
		j.set(jobconf.ReduceOutputSeparator, j.separator())
		j.set(jobconf.ReduceKeyFields, j.pick("", "", "2", "3"))
	} else if separator == "\t" && keyFields == 1 {
		j.add("-combiner", "cat")
	}

	key := func() string { return j.fields(1+j.IntN(width), fieldSeparator, j.word) }
	var lines []string
	if !j.oneIn(4) {
		key = j.comparator(fieldSeparator, width)
		lines = []string{""} // Hadoop can order only one key that lacks a field
	}
	seen := map[string]bool{}
	for range j.IntN(150) {
		key := key()
		if seen[key] {
			continue
		}
		seen[key] = true
		if j.oneIn(5) || strings.Count(key, separator) < keyFields-1 {
			lines = append(lines, key)
			continue
		}
		value := j.line()
		for i := range 1 + j.IntN(3) {
			lines = append(lines, fmt.Sprintf("%s%s%s#%d", key, separator, value, i))
		}
	}
	j.write(lines)
}

// comparator sets up the field comparator, and returns a source of keys that it orders consistently.
func (j *randomJob) comparator(separator string, width int) func() string {
	field, flags := j.word, []string{"", "r"}
	ends := func(n int) string { return j.pick("", fmt.Sprint(",", n), fmt.Sprint(",", n), fmt.Sprint(",", n+1)) }
	switch style := j.IntN(3); {
	case style == 0 || len(separator) > 1:
		ends = func(n int) string {
			return j.pick("", "", ".2", ".3") + j.pick("", fmt.Sprint(",", n), fmt.Sprintf(",%d.2", n), ",1")
		}
	case style == 1:
		flags = []string{"", "n", "nr", "rn", "r"}
		field = func() string {
			return j.pick("0", "1", "7", "-7", "-12", "007", "-07", "255", "256", "+5", "x", "\xff", "18446744073709551616") +
				j.pick("", "", "", "0", "e3", "%", "ü")
		}
	default:
		flags = []string{"n", "nr"}
		ends = func(n int) string { return fmt.Sprint(",", n) }
		field = func() string {
			return j.pick("", "", "-") + j.pick("0", "1", "9", "10", "123456789012345678901") +
				j.pick("", "", ".", ".0", ".5", ".50", ".05", ".501", ".00000000000000000001")
		}
	}
	options := []string{j.pick("", "", "", "-r", "-rn")}
	for range 1 + j.IntN(3) {
		n := 1 + j.IntN(width)
		options = append(options, fmt.Sprint("-k", n, ends(n), j.pick(flags...)))
	}
	// Ending on the whole key leaves no ties, and exposes any that only one engine sees.
	j.set(jobconf.ComparatorOptions, strings.Join(options, " ")+" -k1r")
	j.set(jobconf.Comparator, j.pick(jobconf.KeyFieldComparator, jobconf.NewKeyFieldComparator))
	padding := ""
	if len(flags) == 2 && flags[0] == "" {
		padding = "padding" // so that no selector starts past the key's end
	}
	return func() string { return j.fields(width, separator, field) + padding }
}

// mapOnly covers how input is cut into records, and how they reach a mapper and leave it.
func (j *randomJob) mapOnly() {
	format := j.pick("", "", "KeyValueTextInputFormat", lib+"CombineTextInputFormat")
	j.add("-inputformat", format)
	j.add("-mapper", j.pick("cat", "cat", "cat", `"cat -"`, ""))
	j.add("-reducer", "NONE")
	j.set(jobconf.KeyValueSeparator, j.pick("", ",", "::"))
	j.set(jobconf.RecordDelimiter, j.pick("", "", "", ",", "::", "ab"))
	j.set(jobconf.MaxLineLength, j.pick("", "", "", "12"))
	j.set(jobconf.IgnoreKey, j.pick("", "", "true", "false"))
	j.set(jobconf.MapInput, j.pick("", "", "", "keyonlytext"))
	j.set(jobconf.MapOutput, j.pick("", "", "", "keyonlytext"))
	j.set(jobconf.MapInputSeparator, j.separator())
	j.set(jobconf.MapOutputSeparator, j.separator())
	j.set(jobconf.MapKeyFields, j.pick("", "", "0", "2", "3"))
	j.set(jobconf.OutputSeparator, j.separator())
	j.writeEach(j.line)
}

// framings mixes the framings and the types that they give. Keys are offsets, and so distinct.
func (j *randomJob) framings() {
	mapFraming, reduceFraming := j.pick("rawbytes", "typedbytes", "keyonlytext", ""), j.pick("rawbytes", "typedbytes", "keyonlytext", "text")
	if mapFraming != "" {
		j.add("-mapper", "cat")
	} else if !j.oneIn(4) {
		j.set(jobconf.MapKeyClass, "org.apache.hadoop.io.LongWritable")
	}
	j.set(jobconf.MapInput, mapFraming)
	j.set(jobconf.MapOutput, mapFraming)
	if !j.oneIn(3) {
		j.add("-reducer", "cat")
		j.set(jobconf.ReduceInput, reduceFraming)
		j.set(jobconf.ReduceOutput, reduceFraming)
	}
	j.reducers()
	j.partitioner()
	j.writeEach(j.line)
}

func (j *randomJob) aggregate() {
	j.add("-mapper", "cat")
	j.add("-reducer", "aggregate")
	j.reducers()
	j.writeEach(func() string {
		name := ":" + j.pick("a", "", "b:c", "北", "\xff") + "\t"
		switch j.IntN(4) {
		case 0:
			return j.pick("LongValueSum", "longvaluesum", "LongValueMax", "LongValueMin") + name + j.pick("1", "-3", "+007", "9223372036854775807")
		case 1: // these add up exactly in any order
			return "DoubleValueSum" + name + j.pick("1", "-0.5", " .25 ", "1e7", "2d", "0x1p-12", "-0")
		case 2:
			return "ValueHistogram" + name + j.word() + j.pick("", "", "\t3", "\tx\t-1")
		default:
			return j.pick("StringValueMax", "StringValueMin", "UniqValueCount") + name + j.word()
		}
	})
}

// selection runs the built-in cut as a mapper, or as a reducer whose keys are distinct.
func (j *randomJob) selection() {
	spec := j.pick("", "0:1", "2,0:1,3-", "1-2:0-", ":1-", "-1", "0-:0", "7,1:")
	j.set(jobconf.SelectionSeparator, j.pick("", ",", " ", "::", "é", "[, ]", " +"))
	if j.oneIn(2) {
		j.set(jobconf.MapSelection, spec)
		j.add("-inputformat", j.pick("", "KeyValueTextInputFormat"))
		j.add("-mapper", lib+"FieldSelectionMapReduce")
		j.add("-reducer", "NONE")
	} else {
		j.set(jobconf.ReduceSelection, spec)
		j.set(jobconf.IgnoreKey, "false")
		j.add("-mapper", "cat")
		j.add("-reducer", lib+"FieldSelectionMapReduce")
		j.reducers()
	}
	j.writeEach(j.line)
}
