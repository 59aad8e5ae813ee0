package seqfile

import (
	"bytes"
	"io"

	"github.com/riffle-mr/riffle/internal/record"
)

// WriteCuts writes the partition file that TotalOrderPartitioner reads: the
// keys at which each partition but the first begins.
func WriteCuts(dst io.Writer, keyType record.Type, cuts [][]byte) error {
	w := NewWriter(dst, Header{Types: record.Types{Key: keyType, Value: record.Null}})
	for _, cut := range cuts {
		if err := w.Write(cut, nil); err != nil {
			return err
		}
	}
	return w.Close()
}

// ReadCuts is the reverse of WriteCuts. It does not check the keys' order.
func ReadCuts(src io.Reader) (keyType record.Type, cuts [][]byte, err error) {
	r, err := NewReader(src)
	if err != nil {
		return 0, nil, err
	}
	defer r.Release()
	for r.Next() {
		cuts = append(cuts, bytes.Clone(r.Key()))
	}
	return r.Types.Key, cuts, r.Err()
}
