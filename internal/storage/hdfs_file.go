package storage

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"sync"

	"github.com/colinmarc/hdfs/v2"
)

// maxSkip is the longest gap that is read through rather than sought over.
const maxSkip = 256 << 10

// An hdfsFile is the bytes that a file had when it was opened.
type hdfsFile struct {
	*io.SectionReader
	io.Closer
}

// An hdfsReader keeps one stream open, so that reads in order cost no round
// trips. It replaces the library's ReadAt, which reports a lost connection as
// the end of the file, and its Seek within a stream, which can land wrongly.
type hdfsReader struct {
	fs   hdfsFS
	name string
	info fs.FileInfo

	mu     sync.Mutex
	stream *hdfs.FileReader // nil after a failure
	offset int64            // of the stream
	fresh  bool             // nothing has been read from the stream
}

func (h hdfsFS) Open(name string) (File, error) {
	r := &hdfsReader{fs: h, name: path.Clean(name)}
	if err := h.do("open", name, func(string) error { return r.open() }); err != nil {
		return nil, err
	}
	return hdfsFile{io.NewSectionReader(r, 0, r.info.Size()), r}, nil
}

func (r *hdfsReader) open() error {
	stream, err := r.fs.client.Open(r.name)
	if err != nil {
		return err
	}
	switch info := stream.Stat(); {
	case info.IsDir():
		return refusal("is a directory")
	case r.info == nil:
		r.info = info
	case inode(info) != inode(r.info) || info.Size() < r.info.Size():
		return refusal("the file was replaced while it was being read")
	}
	r.stream, r.offset, r.fresh = stream, 0, true
	return checkReplicated(r.info)
}

func (r *hdfsReader) ReadAt(p []byte, offset int64) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// After a failure all of p is read again, since the library hands over the
	// bytes before a break without checking them.
	err := r.fs.do("read", r.name, func(string) error {
		err := r.read(p, offset)
		if err != nil {
			r.drop()
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	return len(p), nil
}

// read fills p, which the section reader has cut to the file's size.
func (r *hdfsReader) read(p []byte, offset int64) error {
	err := r.seek(offset)
	if err == nil {
		_, err = io.ReadFull(r.stream, p)
		r.offset, r.fresh = offset+int64(len(p)), false
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the data ended before the file's length")
	}
	return err
}

func (r *hdfsReader) seek(offset int64) error {
	if gap := offset - r.offset; r.stream != nil && !r.fresh && gap >= 0 && gap <= maxSkip {
		_, err := io.CopyN(io.Discard, r.stream, gap)
		return err
	}
	if r.stream == nil || !r.fresh {
		r.drop()
		if err := r.open(); err != nil {
			return err
		}
	}
	_, err := r.stream.Seek(offset, io.SeekStart)
	return err
}

func (r *hdfsReader) drop() {
	if r.stream != nil {
		_ = r.stream.Close()
		r.stream = nil
	}
}

func (r *hdfsReader) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.drop()
	return nil
}

// An hdfsWriter keeps its first error, because after one the library's Close
// may succeed and leave a short file.
type hdfsWriter struct {
	fs      hdfsFS
	name    string
	file    *hdfs.FileWriter
	err     error
	written int64
	closed  bool
}

// ballastSize is small, since the process may grow by twice as much.
const ballastSize = 4 << 20

// ballast makes Go's heap look larger, and is never touched. The library allocates
// twice what it sends, which on a small heap starts a collection every few packets.
var ballast = sync.OnceValue(func() []byte { return make([]byte, ballastSize) })

func (h hdfsFS) Create(name string) (io.WriteCloser, error) {
	w := &hdfsWriter{fs: h, name: path.Clean(name)}
	err := h.do("create", name, func(name string) (err error) {
		w.file, err = h.client.CreateFile(name, h.replication, h.blockSize, 0o666&^h.umask)
		return err
	})
	if err != nil {
		return nil, err
	}
	// The file has inherited its directory's erasure coding, if any.
	info, err := h.Stat(name)
	if err == nil {
		err = h.explain("create", name, checkReplicated(info))
	}
	if w.err = err; err != nil {
		return nil, w.Close()
	}
	return w, nil
}

func (w *hdfsWriter) Write(p []byte) (n int, err error) {
	if w.closed {
		return 0, w.fs.explain("write", w.name, fs.ErrClosed)
	}
	// An empty write would leave an empty block.
	if w.err == nil && len(p) > 0 {
		if w.written += int64(len(p)); w.written > ballastSize {
			ballast()
		}
		n, err = w.file.Write(p)
		w.err = w.fs.explain("write", w.name, err)
	}
	return n, w.err
}

// Close waits until the last block is replicated. A file that could not be
// written whole is removed.
func (w *hdfsWriter) Close() error {
	if w.closed {
		return w.err
	}
	w.closed = true
	if w.err == nil {
		w.err = w.fs.do("close", w.name, func(string) error {
			err := w.file.Close()
			if err != nil && !hdfs.IsErrReplicating(err) {
				return refusal(withoutStackTrace(err).Error())
			}
			return err
		})
	}
	if w.err != nil {
		_ = w.file.Abandon()
		_ = w.fs.client.Remove(w.name)
	}
	return w.err
}
