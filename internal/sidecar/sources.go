package sidecar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/storage"
)

// A source is one stream of rows. Closing it tells whether its producer succeeded.
type source struct {
	name string
	open func(context.Context) (io.ReadCloser, error)
}

// addStdin reads standard input, which is as good as a named file if it is one.
func (r *Rows) addStdin(stdin *os.File) error {
	const name = "stdin"
	if info, err := stdin.Stat(); err == nil && info.Mode().IsRegular() {
		r.size = info.Size()
		if err := refuseByteOrderMark(name, stdin); err != nil {
			return err
		}
	} else {
		r.bare = true
	}
	r.sources = append(r.sources, NewRows(name, stdin).sources...)
	return nil
}

// addPath reads a file, or the files of a directory as a job's input would.
func (r *Rows) addPath(ctx context.Context, name string) error {
	fs, at, err := storage.Resolve(ctx, name)
	if err != nil {
		return err
	}
	info, err := fs.Stat(at)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		// A named pipe or <(command) hides its producer's fate as standard input does.
		r.bare = r.bare || info.Mode()&os.ModeNamedPipe != 0
		r.addFile(fs, at, name, info)
		return nil
	}
	entries, err := fs.ReadDir(at)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		switch base := entry.Name(); {
		case base == "_temporary":
			return fmt.Errorf("%s holds _temporary, so the job that writes it is still running or has failed", name)
		case base[0] == '_' || base[0] == '.':
		case entry.IsDir():
			return fmt.Errorf("%s holds the directory %s: name the files to write", name, base)
		default:
			r.addFile(fs, path.Join(at, base), strings.TrimSuffix(name, "/")+"/"+base, entry)
		}
	}
	return nil
}

func (r *Rows) addFile(fs storage.FS, at, name string, info os.FileInfo) {
	r.size += info.Size()
	r.sources = append(r.sources, source{name, func(context.Context) (io.ReadCloser, error) {
		if codec.ByExtension(at) != nil {
			return nil, fmt.Errorf("%s is compressed: load it with riffle run -input FILE -output URL", name)
		}
		file, err := fs.Open(at)
		if err != nil {
			return nil, err
		}
		// A job's own output holds exactly the bytes of its rows.
		if info.Mode().IsRegular() && !strings.HasPrefix(info.Name(), "part-") {
			if err := refuseByteOrderMark(name, file); err != nil {
				return nil, errors.Join(err, file.Close())
			}
		}
		return file, nil
	}})
}

// refuseByteOrderMark stops a file whose first bytes may be an editor's or may
// be the first field's: either guess could store a wrong key.
func refuseByteOrderMark(name string, file io.ReaderAt) error {
	var head [3]byte
	// Reading the rows will meet any error again.
	n, _ := file.ReadAt(head[:], 0)
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(head[:n], []byte(mark)) {
			return fmt.Errorf("%s starts with a byte order mark: load it with riffle run -input FILE -output URL, "+
				"which removes the mark and converts UTF-16; if the bytes are data, use write URL -- cat FILE", name)
		}
	}
	return nil
}
