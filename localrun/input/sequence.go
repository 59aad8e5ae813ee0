package input

import (
	"fmt"

	"github.com/riffle-mr/riffle/internal/record"
	"github.com/riffle-mr/riffle/internal/seqfile"
)

func sequenceTypes(file *File) (record.Types, error) {
	src, err := file.FS.Open(file.Path)
	if err != nil {
		return record.Types{}, file.explain(err)
	}
	defer src.Close()
	r, err := seqfile.NewReader(src)
	if err != nil {
		return record.Types{}, file.explain(err)
	}
	defer r.Release()
	return r.Types, nil
}

func (f *format) openSequence(src *stored, p part) (partRecords, error) {
	r, err := seqfile.NewSplitReader(src, p.start, p.end)
	switch {
	case err != nil:
		return nil, err
	case r.Types == f.want:
		return r, nil
	case f.class == sequenceAsTextFormat:
		return &asText{Reader: r}, nil
	}
	return nil, fmt.Errorf("it holds %s and %s, but the first input holds %s and %s; read mixed files with -inputformat SequenceFileAsTextInputFormat",
		r.Types.Key, r.Types.Value, f.want.Key, f.want.Value)
}

// asText is SequenceFileAsTextRecordReader.
type asText struct {
	*seqfile.Reader
	key, value []byte
}

func (r *asText) Next() bool {
	if !r.Reader.Next() {
		return false
	}
	r.key = r.Types.Key.AppendText(r.key[:0], r.Reader.Key())
	r.value = r.Types.Value.AppendText(r.value[:0], r.Reader.Value())
	return true
}

func (r *asText) Key() []byte   { return r.key }
func (r *asText) Value() []byte { return r.value }
