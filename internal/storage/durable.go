package storage

import (
	"errors"
	"os"
	"slices"
	"syscall"

	"github.com/riffle-mr/riffle/internal/pages"
)

const (
	// cachedSize is how much of a file goes through the page cache.
	cachedSize = 8 << 20
	// directSize is the size of a direct write: one huge page, which the device takes in one piece.
	directSize = 2 << 20
	// directBuffers lets the disk work on while the writer has a slow moment.
	directBuffers = 8
	// flushStep is how much is written before an idle device is told to empty its cache.
	flushStep = directBuffers * directSize / 2
)

// A durableFile is on disk when Close returns. Since it must get there anyway,
// the bulk of a large file goes directly and in the background: filling the
// page cache first costs more processor time than sorting the data.
type durableFile struct {
	file   *os.File
	cached int

	buffers    []byte
	filling    []byte
	full, free chan []byte // nil until the file is large
	stopped    chan struct{}
	err        error // the background's, to be read once it has stopped
}

func (f *durableFile) Write(p []byte) (written int, err error) {
	if f.cached < cachedSize {
		written, err = f.file.Write(p[:min(len(p), cachedSize-f.cached)])
		if f.cached += written; err != nil {
			return written, err
		}
	}
	if written < len(p) && f.full == nil {
		err = f.startDirect()
	}
	for err == nil && written < len(p) {
		n := copy(f.filling[len(f.filling):directSize], p[written:])
		written += n
		if f.filling = f.filling[:len(f.filling)+n]; len(f.filling) == directSize {
			err = f.handOver()
		}
	}
	return written, err
}

func (f *durableFile) startDirect() (err error) {
	if f.buffers, err = pages.Map(directBuffers * directSize); err != nil {
		return err
	}
	f.full, f.free, f.stopped = make(chan []byte, directBuffers), make(chan []byte, directBuffers), make(chan struct{})
	for buf := range slices.Chunk(f.buffers, directSize) {
		f.free <- buf[:0]
	}
	f.filling = <-f.free
	bypassCache(f.file, true)
	go func() {
		defer close(f.stopped)
		f.err = f.writeDirect()
	}()
	return nil
}

func (f *durableFile) writeDirect() error {
	unflushed := cachedSize
	for buf := range f.full {
		n, err := f.file.Write(buf)
		if errors.Is(err, syscall.EINVAL) { // The last piece is not aligned.
			bypassCache(f.file, false)
			_, err = f.file.Write(buf[n:])
		}
		f.free <- buf[:0]
		// Flushing while there is nothing else to do leaves little for Close to wait for.
		if unflushed += len(buf); err == nil && unflushed >= flushStep && len(f.full) == 0 {
			unflushed, err = 0, f.file.Sync()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *durableFile) handOver() error {
	select {
	case next := <-f.free:
		f.full <- f.filling
		f.filling = next
		return nil
	case <-f.stopped:
		return f.err
	}
}

func (f *durableFile) Close() error {
	if f.full != nil {
		f.full <- f.filling
		close(f.full)
		<-f.stopped
		pages.Unmap(f.buffers)
		f.full, f.filling = nil, nil
	}
	if f.err == nil {
		f.err = f.file.Sync()
	}
	if err := f.file.Close(); f.err == nil {
		f.err = err
	}
	return f.err
}
