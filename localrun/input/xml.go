package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/lines"
)

// readerPrefix starts the properties that -inputreader CLASS,NAME=VALUE,... stands for.
const readerPrefix = "stream.recordreader."

func (f *format) setXMLMarks(job *jobconf.Job) error {
	conf := job.Clone().Conf
	if job.InputReader != "" {
		for setting := range strings.SplitSeq("class="+job.InputReader, ",") {
			name, value, _ := strings.Cut(setting, "=")
			conf.Set(readerPrefix+name, value)
		}
	}
	if class := conf.Get(readerPrefix+"class", ""); class != xmlReader && streamingPackage+class != xmlReader {
		return jobconf.UnknownClass("-inputreader", class, xmlReader)
	}
	if conf.Bool(readerPrefix+"slowmatch", false) {
		return jobconf.NeedsHadoop("-inputreader with slowmatch=true", "its marks are Java regular expressions")
	}
	f.begin, f.end = []byte(conf.Get(readerPrefix+"begin", "")), []byte(conf.Get(readerPrefix+"end", ""))
	if len(f.begin) == 0 || len(f.end) == 0 {
		return errors.New("-inputreader needs both marks, as in 'StreamXmlRecordReader,begin=<page>,end=</page>'")
	}
	return nil
}

// xmlRecords is StreamXmlRecordReader. A key runs from a begin mark through the
// next end mark, and belongs to the split in which it starts.
type xmlRecords struct {
	scanner      *bufio.Scanner
	decompressor io.Closer
	begin, end   []byte
	offset       int64 // of the data that the scanner has not passed
	limit        int64
	searched     int // how much of the current record is known to hold no end mark
}

func (f *format) openXML(src *stored, p part) (partRecords, error) {
	if err := src.seek(p.start); err != nil {
		return nil, err
	}
	r := &xmlRecords{begin: f.begin, end: f.end, offset: p.start, limit: p.end}
	var content io.Reader = src
	if c := f.codec(p.File); c != nil {
		decompressor := c.NewReader(src)
		content, r.decompressor, r.limit = decompressor, decompressor, math.MaxInt64
	}
	r.scanner = bufio.NewScanner(content)
	r.scanner.Buffer(make([]byte, min(p.Size+1, 256<<10)), lines.MaxLength)
	r.scanner.Split(r.split)
	return r, nil
}

func (r *xmlRecords) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	start := bytes.Index(data, r.begin)
	found := start >= 0
	if !found {
		start = max(len(data)-len(r.begin)+1, 0)
	}
	if r.offset += int64(start); r.offset >= r.limit {
		return 0, nil, bufio.ErrFinalToken
	}
	if !found {
		return start, nil, nil
	}
	data = data[start:]
	if at := bytes.Index(data[r.searched:], r.end); at >= 0 {
		token = data[:r.searched+at+len(r.end)]
		r.offset, r.searched = r.offset+int64(len(token)), 0
		return start + len(token), token, nil
	}
	if atEOF {
		return 0, nil, fmt.Errorf("the record at byte %d has no %s; is the file cut short?", r.offset, r.end)
	}
	r.searched = max(len(data)-len(r.end)+1, 0)
	return start, nil, nil
}

func (r *xmlRecords) Next() bool    { return r.scanner.Scan() }
func (r *xmlRecords) Key() []byte   { return r.scanner.Bytes() }
func (r *xmlRecords) Value() []byte { return nil }

func (r *xmlRecords) Err() error {
	if errors.Is(r.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the record at byte %d has no %s within the limit of %d MiB; check the end mark", r.offset, r.end, lines.MaxLength>>20)
	}
	return r.scanner.Err()
}

func (r *xmlRecords) Release() {
	if r.decompressor != nil {
		_ = r.decompressor.Close() // Its errors have come through Read.
	}
}
