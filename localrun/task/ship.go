package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/storage"
)

// largestScript is the size up to which a shipped file may turn out to be a
// program, and is therefore copied if it lacks the permission to run.
const largestScript = 64 << 20

func (s *Site) ship(ctx context.Context) error {
	for _, file := range s.job.Files {
		if err := s.link(ctx, file, false); err != nil {
			return fmt.Errorf("-files %s: %w", file.Path, err)
		}
	}
	for _, archive := range s.job.Archives {
		if err := s.link(ctx, archive, true); err != nil {
			return fmt.Errorf("-archives %s: %w", archive.Path, err)
		}
	}
	return nil
}

func (s *Site) link(ctx context.Context, shipped jobconf.Shipped, archive bool) error {
	if !filepath.IsLocal(shipped.Name) {
		return fmt.Errorf("the name %q leads out of the working directory", shipped.Name)
	}
	if _, taken := s.links[shipped.Name]; taken {
		return nil // As on Hadoop, the first wins.
	}
	files, name, err := storage.Resolve(ctx, shipped.Path)
	if err != nil {
		return err
	}
	info, err := files.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return errors.New("no such file; name a file that exists, relative to the current directory")
	} else if err != nil {
		return err
	}
	cache := filepath.Join(s.dir.Path, "shipped", strconv.Itoa(len(s.links)))
	if err := os.MkdirAll(cache, 0o700); err != nil {
		return err
	}
	local := filepath.Join(cache, path.Base(name))
	switch unpack := unpackerFor(name); {
	case archive && unpack != nil:
		local, err = cache, unpackInto(cache, unpack, files, name, info.Size())
	case files == storage.Local && s.usableInPlace(shipped.Name, name, info):
		local, err = filepath.Abs(name)
	default:
		err = fetch(files, name, info, local)
	}
	s.links[shipped.Name] = local
	return err
}

// usableInPlace reports whether a link to the local file or directory at source
// will do. Hadoop makes a task's program executable, and the user's own files must not change.
func (s *Site) usableInPlace(name, source string, info fs.FileInfo) bool {
	if !info.IsDir() {
		return info.Mode()&0o100 != 0 || info.Size() > largestScript
	}
	for _, command := range []string{s.job.Mapper, s.job.Combiner, s.job.Reducer} {
		argv := append(jobconf.SplitCommand(command), "")
		if inside, ok := strings.CutPrefix(path.Clean(argv[0]), name+"/"); ok {
			if program, err := os.Stat(filepath.Join(source, inside)); err == nil && program.Mode()&0o100 == 0 {
				return false
			}
		}
	}
	return true
}

// fetch copies a file or a tree. Like YARN's copies, ours can be run but not changed.
func fetch(files storage.FS, name string, info fs.FileInfo, to string) error {
	if info.IsDir() {
		entries, err := files.ReadDir(name)
		err = errors.Join(err, os.Mkdir(to, 0o700))
		for i := 0; err == nil && i < len(entries); i++ {
			err = fetch(files, path.Join(name, entries[i].Name()), entries[i], filepath.Join(to, entries[i].Name()))
		}
		return err
	}
	source, err := files.Open(name)
	if err != nil {
		return err
	}
	defer source.Close()
	return writeCopy(os.OpenFile, to, source)
}

func writeCopy(open func(string, int, fs.FileMode) (*os.File, error), name string, content io.Reader) error {
	file, err := open(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o500)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
