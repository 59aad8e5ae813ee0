// Package storage puts local files and HDFS behind one interface.
package storage

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

// An FS is a file system. It is safe for concurrent use. Paths are separated by
// slashes, and errors match [fs.ErrNotExist] and [fs.ErrExist] where they apply.
type FS interface {
	// Open opens a file for reading. A local file is an *os.File.
	Open(path string) (File, error)
	// Create makes a new file, and fails if the name is taken. Close makes its
	// content durable.
	Create(path string) (io.WriteCloser, error)
	// Stat describes a file, following links.
	Stat(path string) (fs.FileInfo, error)
	// ReadDir describes a directory's entries in name order. It follows links,
	// and describes a dangling one as a link.
	ReadDir(path string) ([]fs.FileInfo, error)
	// MkdirAll makes a directory and any missing parents.
	MkdirAll(path string) error
	// Rename moves a file or a directory, and fails if the new name is taken.
	Rename(from, to string) error
	// RemoveAll removes a path with all that it holds. A missing path is no error.
	RemoveAll(path string) error
	// SyncDir makes the names in a directory durable.
	SyncDir(path string) error
	// URI returns the absolute name that Hadoop gives the path, without
	// percent-encoding: file:/a/b or hdfs://host/a/b. [Resolve] accepts it.
	URI(path string) string
	// BlockSize returns the size of the largest split that is cut by default.
	BlockSize() int64
}

// A File is open for reading.
type File interface {
	io.ReaderAt
	io.ReadSeekCloser
}

// IsHidden reports whether Hadoop's tools pass over a file of this name, such as _SUCCESS.
func IsHidden(name string) bool {
	return name != "." && name != ".." && (strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_"))
}

// A mount reaches the file system at an authority, which is empty for the
// configured default. It returns path in the form that the FS takes; a relative
// path is in the user's home directory.
type mount func(ctx context.Context, authority, path string) (FS, string, error)

// mounts holds the remote file systems by scheme. Each adds itself from its own file.
var mounts = map[string]mount{}

// uriForm is not net/url because Hadoop's paths are not percent-encoded, and
// may hold '?' and '#'.
var uriForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*)(.*)|(/.*))$`)
})

// Resolve returns the file system that a local name or a URI is on, and its path there.
func Resolve(ctx context.Context, name string) (FS, string, error) {
	return ResolveIn(ctx, "", name)
}

// ResolveIn is like Resolve, but takes a name without a scheme to be on
// defaultFS, the value of fs.defaultFS. An empty one means local files.
func ResolveIn(ctx context.Context, defaultFS, name string) (FS, string, error) {
	scheme, authority, path := splitURI(name)
	defaultScheme, defaultAuthority, _ := splitURI(defaultFS)
	if defaultScheme == "" && defaultFS != "" && defaultFS != "local" {
		defaultScheme, defaultAuthority = "hdfs", defaultFS // Hadoop's old form, host:port.
	}
	if scheme == "" || scheme == defaultScheme && authority == "" {
		scheme, authority = defaultScheme, defaultAuthority
	}
	if scheme == "" || scheme == "file" {
		if authority != "" && authority != "localhost" {
			return nil, "", fmt.Errorf("%s: a file URI takes no host; write file:///%s%s, or a plain path", name, authority, path)
		}
		return Local, path, nil
	}
	mount, ok := mounts[scheme]
	if !ok {
		// The authority is left out because it may hold a password.
		return nil, "", fmt.Errorf("%s:// is not a file system that riffle can reach; use a local path or hdfs://, or run the job on Hadoop with `riffle submit`", scheme)
	}
	return mount(ctx, authority, path)
}

func splitURI(name string) (scheme, authority, path string) {
	if !strings.Contains(name, ":/") {
		return "", "", name
	}
	m := uriForm().FindStringSubmatch(name)
	if m == nil {
		return "", "", name
	}
	if path = m[3] + m[4]; path == "" {
		path = "/"
	}
	return strings.ToLower(m[1]), m[2], path
}
