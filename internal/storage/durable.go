package storage

import (
	"errors"
	"os"
	"syscall"
)

const (
	// cachedSize is how much of a file goes through the page cache.
	cachedSize = 8 << 20
	// directSize is the size of a direct write. Go aligns a buffer this large to a page.
	directSize = 2 << 20
	// directBuffers lets the disk work on while the writer has a slow moment.
	directBuffers = 4
)

// A durableFile is on disk when Close returns. Since it must get there anyway,
// the bulk of a large file goes directly and in the background: filling the
// page cache first costs more processor time than sorting the data.
type durableFile struct {
	file   *os.File
	cached int

	filling    []byte
	full, free chan []byte // nil until the file is large
	stopped    chan struct{}
	err        error // the background's, to be read once it has stopped
}

func (f *durableFile) Write(p []byte) (written int, err error) {
	if f.cached < cachedSize {
		written, err = f.file.Write(p[:min(len(p), cachedSize-f.cached)])
		if f.cached += written; f.cached == cachedSize {
			f.startDirect()
		}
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

func (f *durableFile) startDirect() {
	f.filling = make([]byte, 0, directSize)
	f.full, f.free, f.stopped = make(chan []byte, directBuffers), make(chan []byte, directBuffers), make(chan struct{})
	for range directBuffers - 1 {
		f.free <- make([]byte, 0, directSize)
	}
	bypassCache(f.file, true)
	go func(full <-chan []byte) {
		defer close(f.stopped)
		for buf := range full {
			n, err := f.file.Write(buf)
			if errors.Is(err, syscall.EINVAL) { // The last piece is not aligned.
				bypassCache(f.file, false)
				_, err = f.file.Write(buf[n:])
			}
			if f.err = err; err != nil {
				return
			}
			f.free <- buf[:0]
		}
	}(f.full)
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
		f.full = nil
	}
	if f.err == nil {
		f.err = f.file.Sync()
	}
	if err := f.file.Close(); f.err == nil {
		f.err = err
	}
	return f.err
}
