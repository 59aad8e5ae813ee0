package task

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/riffle-mr/riffle/internal/codec"
	"github.com/riffle-mr/riffle/internal/storage"
)

// An unpacker extracts an archive. The root keeps it inside one directory,
// whatever names and links the archive holds.
type unpacker func(root *os.Root, archive *io.SectionReader) error

// unpackerFor returns nil for a name that YARN would ship as a plain file.
func unpackerFor(name string) unpacker {
	switch name = strings.ToLower(name); {
	case strings.HasSuffix(name, ".zip"), strings.HasSuffix(name, ".jar"):
		return unzip
	case strings.HasSuffix(name, ".tar"):
		return func(root *os.Root, archive *io.SectionReader) error { return untar(root, archive) }
	case strings.HasSuffix(name, ".tgz"), strings.HasSuffix(name, ".tar.gz"):
		return func(root *os.Root, archive *io.SectionReader) error {
			plain := codec.ByExtension(".gz").NewReader(archive)
			defer plain.Close()
			return untar(root, plain)
		}
	}
	return nil
}

func unpackInto(dir string, unpack unpacker, files storage.FS, name string, size int64) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	archive, err := files.Open(name)
	if err != nil {
		return err
	}
	defer archive.Close()
	return unpack(root, io.NewSectionReader(archive, 0, size))
}

func unzip(root *os.Root, archive *io.SectionReader) error {
	reader, err := zip.NewReader(archive, archive.Size())
	if err != nil {
		return err
	}
	for _, member := range reader.File {
		err := extract(root, member.Name, func(name string) error {
			if member.FileInfo().IsDir() {
				return root.MkdirAll(name, 0o700)
			}
			content, err := member.Open()
			if err != nil {
				return err
			}
			defer content.Close()
			return writeCopy(root.OpenFile, name, content)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func untar(root *os.Root, archive io.Reader) error {
	reader := tar.NewReader(archive)
	for {
		member, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err = extract(root, member.Name, func(name string) error {
			switch member.Typeflag {
			case tar.TypeDir:
				return root.MkdirAll(name, 0o700)
			case tar.TypeSymlink:
				return root.Symlink(member.Linkname, name)
			case tar.TypeLink:
				return root.Link(member.Linkname, name)
			case tar.TypeReg, tar.TypeGNUSparse:
				return writeCopy(root.OpenFile, name, reader)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
}

// extract makes way for one member and has create write it. A later member
// replaces an earlier one of the same name.
func extract(root *os.Root, member string, create func(name string) error) error {
	name := path.Clean(strings.TrimLeft(member, "/"))
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the member %q leads out of the archive's directory", member)
	}
	err := root.MkdirAll(path.Dir(name), 0o700)
	if err == nil {
		if err = create(name); errors.Is(err, fs.ErrExist) && root.Remove(name) == nil {
			err = create(name)
		}
	}
	if err != nil {
		return fmt.Errorf("member %q: %w", member, err)
	}
	return nil
}
