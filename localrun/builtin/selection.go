package builtin

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/keys"
	"github.com/riffle-mr/riffle/internal/record"
)

// maxField bounds a spec's field numbers, since a missing field still costs a separator.
const maxField = 1 << 16

// A selection is FieldSelectionMapReduce, Hadoop's cut, for one stage.
type selection struct {
	separator  []byte
	pattern    *regexp.Regexp // nil if the separator is plain text
	key, value fieldList
}

// A fieldList picks fields, which count from 0.
type fieldList struct {
	ranges []fieldRange
	rest   int // every field from here on comes last; -1 for none
}

type fieldRange struct{ first, last int }

func (l fieldList) empty() bool { return len(l.ranges) == 0 && l.rest < 0 }

func selectingMapper(job *jobconf.Job, in record.Types) (*Stage, error) {
	s, err := newSelection(job.Conf, jobconf.MapSelection)
	if err != nil {
		return nil, err
	}
	if s.key.empty() {
		s.key, s.value = s.value, s.key
	}
	format := strings.TrimPrefix(job.InputFormat, "org.apache.hadoop.mapred.")
	ignoreKey := format == "TextInputFormat" || format == "" && job.InputReader == ""
	return &Stage{Run: s.run(func(dst, key, value []byte) []byte {
		if !ignoreKey {
			dst = in.Key.AppendText(dst, key) // Hadoop puts no separator after it
		}
		return in.Value.AppendText(dst, value)
	})}, nil
}

func selectingReducer(conf jobconf.Conf) (*Stage, error) {
	s, err := newSelection(conf, jobconf.ReduceSelection)
	if err != nil {
		return nil, err
	}
	stage := &Stage{Run: s.run(func(dst, key, value []byte) []byte {
		return append(append(append(dst, key...), s.separator...), value...)
	})}
	if s.key.empty() {
		stage.Out.Key = record.Null
	}
	if s.value.empty() {
		stage.Out.Value = record.Null
	}
	return stage, nil
}

func newSelection(conf jobconf.Conf, property string) (s *selection, err error) {
	separator := conf.Get(jobconf.SelectionSeparator, "\t")
	s = &selection{separator: []byte(separator)}
	if regexp.QuoteMeta(separator) != separator {
		if s.pattern, err = regexp.Compile(separator); err != nil {
			return nil, fmt.Errorf("%s is a regular expression: %w", jobconf.SelectionSeparator, err)
		}
	}
	spec := conf.Get(property, "0-:")
	keySpec, valueSpec, _ := strings.Cut(spec, ":")
	valueSpec, _, _ = strings.Cut(valueSpec, ":")
	var keyOK, valueOK bool
	s.key, keyOK = parseFieldList(keySpec)
	s.value, valueOK = parseFieldList(valueSpec)
	if !keyOK || !valueOK {
		return nil, fmt.Errorf("%s is %q: give KEY:VALUE lists of fields from 0 to %d, such as 2,0:1,3-", property, spec, maxField-1)
	}
	s.key.rest = -1 // FieldSelectionHelper honours an open range only in the value
	return s, nil
}

func parseFieldList(spec string) (list fieldList, ok bool) {
	list.rest, ok = -1, true
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		ok = ok && err == nil && 0 <= n && n < maxField
		return n
	}
	for item := range strings.SplitSeq(spec, ",") {
		first, last, isRange := strings.Cut(item, "-")
		if first == "" {
			first = "0"
		}
		switch {
		case item == "":
		case !isRange:
			list.ranges = append(list.ranges, fieldRange{number(first), number(first)})
		case last == "":
			list.rest = number(first)
		case number(first) <= number(last):
			list.ranges = append(list.ranges, fieldRange{number(first), number(last)})
		}
	}
	return list, ok
}

// run selects from the text that join makes of each record.
func (s *selection) run(join func(dst, key, value []byte) []byte) func(record.Reader, record.Writer) error {
	return func(r record.Reader, w record.Writer) error {
		var joined, text, key, value []byte
		var fields [][]byte
		for r.Next() {
			joined = join(joined[:0], r.Key(), r.Value())
			text = keys.AppendJavaString(text[:0], joined)
			fields = s.split(fields[:0], text)
			key, value = s.pick(key[:0], s.key, fields), s.pick(value[:0], s.value, fields)
			if err := w.Write(key, value); err != nil {
				return err
			}
		}
		return r.Err()
	}
}

// split is Java's String.split, which drops empty fields at the end.
func (s *selection) split(fields [][]byte, text []byte) [][]byte {
	if s.pattern == nil {
		for field := range bytes.SplitSeq(text, s.separator) {
			fields = append(fields, field)
		}
	} else {
		from := 0
		for _, match := range s.pattern.FindAllIndex(text, -1) {
			if match[1] > 0 {
				fields, from = append(fields, text[from:match[0]]), match[1]
			}
		}
		fields = append(fields, text[from:])
	}
	for len(text) > 0 && len(fields) > 0 && len(fields[len(fields)-1]) == 0 {
		fields = fields[:len(fields)-1]
	}
	return fields
}

func (s *selection) pick(dst []byte, list fieldList, fields [][]byte) []byte {
	for _, r := range list.ranges {
		for i := r.first; i <= r.last; i++ {
			if i < len(fields) {
				dst = append(dst, fields[i]...)
			}
			dst = append(dst, s.separator...)
		}
	}
	for i := list.rest; 0 <= i && i < len(fields); i++ {
		dst = append(append(dst, fields[i]...), s.separator...)
	}
	// FieldSelectionHelper takes back one character, however long the separator is.
	_, size := utf8.DecodeLastRune(dst)
	return dst[:len(dst)-size]
}
