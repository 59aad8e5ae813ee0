package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/riffle-mr/riffle/internal/storage"
)

var errShrunk = errors.New("the file became shorter while the job was running")

// A stored file is read as it is on disk. It stops when its context ends,
// counts its bytes, and notices if some that were planned for are gone.
type stored struct {
	ctx    context.Context // Read has no other way to get it.
	file   storage.File
	size   int64 // when the job was planned
	offset int64
	sawCR  bool         // whether the line reader may have rewritten what was read
	count  atomic.Int64 // a decompressor reads on a goroutine of its own
}

func openStored(ctx context.Context, file *File) (*stored, error) {
	f, err := file.FS.Open(file.Path)
	if err != nil {
		return nil, err
	}
	return &stored{ctx: ctx, file: f, size: file.Size}, nil
}

func (s *stored) Read(p []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	n, err := s.file.Read(p)
	s.offset += int64(n)
	s.count.Add(int64(n))
	s.sawCR = s.sawCR || bytes.IndexByte(p[:n], '\r') >= 0
	if errors.Is(err, io.EOF) && s.offset < s.size {
		err = errShrunk
	}
	return n, err
}

func (s *stored) Seek(offset int64, whence int) (_ int64, err error) {
	if whence != io.SeekStart || offset != s.offset {
		s.offset, err = s.file.Seek(offset, whence)
	}
	return s.offset, err
}

func (s *stored) seek(offset int64) error {
	_, err := s.Seek(offset, io.SeekStart)
	return err
}

// close reports nothing, since no data can be lost by it.
func (s *stored) close() { _ = s.file.Close() }
