package submit

import (
	"context"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/storage"
)

// Home returns the URI of the directory that Hadoop takes relative paths from:
// the user's home on the default file system, or the current directory if
// that is the local one.
func Home(ctx context.Context, job *jobconf.Job) (string, error) { return Qualify(ctx, job, ".") }

// Qualify returns the URI that Hadoop understands by an input's or output's name.
func Qualify(ctx context.Context, job *jobconf.Job, name string) (string, error) {
	site, err := findSite(job)
	if err != nil {
		return "", err
	}
	return site.qualify(ctx, name)
}

func (s *site) qualify(ctx context.Context, name string) (string, error) {
	if local, ok := localPath(name); ok {
		return storage.Local.URI(local), nil
	}
	fsys, path, err := storage.ResolveIn(ctx, s.get(jobconf.DefaultFS), name)
	if err != nil {
		return "", err
	}
	return fsys.URI(path), nil
}

// sharesDisk reports whether tasks see this machine's files.
func (s *site) sharesDisk() bool {
	defaultFS := s.get(jobconf.DefaultFS)
	return defaultFS == "" || strings.HasPrefix(defaultFS, "file:") || s.runsHere()
}

// reaches reports whether a name is on a file system that we can use without Hadoop.
func (s *site) reaches(name string) bool {
	if !hasScheme().MatchString(name) {
		name = s.get(jobconf.DefaultFS)
	}
	return name == "" || strings.HasPrefix(name, "file:") || strings.HasPrefix(name, "hdfs:")
}

var hasScheme = lazyRegexp(`^(file:|[A-Za-z][A-Za-z0-9+.-]*:/)`)

// localPath returns the absolute path in a file: URI. As on Hadoop, that is not
// percent-encoded; unlike there, it may be relative.
func localPath(name string) (string, bool) {
	name, ok := strings.CutPrefix(name, "file:")
	if !ok {
		return "", false
	}
	name, err := filepath.Abs(strings.TrimPrefix(name, "//localhost"))
	return name, err == nil
}

// shippedPath returns the place of a shipped file that is on this machine.
// These, and only these, Hadoop reads as true URIs.
func shippedPath(shipped jobconf.Shipped) (string, bool) {
	if !hasScheme().MatchString(shipped.Path) {
		return localPath("file:" + shipped.Path)
	}
	if decoded, err := url.PathUnescape(shipped.Path); err == nil {
		return localPath(decoded)
	}
	return localPath(shipped.Path)
}

// sibling returns a name beside uri that Hadoop's input formats skip.
func sibling(uri, suffix string) string {
	dir, base := path.Split(strings.TrimRight(uri, "/"))
	return dir + "." + base + "." + suffix
}
