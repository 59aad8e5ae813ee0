package commit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
)

// jobFile matches what Hadoop, Sqoop and Riffle leave in an output directory.
var jobFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(part-([mr]-)?\d{5,}(\.\w+)?|_SUCCESS|_temporary|\..+\.crc)$`)
})

// Check reports whether the target exists, and fails with a [status.ErrPaths]
// if it does and may not be replaced.
func (t Target) Check() (exists bool, err error) {
	info, err := t.FS.Stat(t.Path)
	if errors.Is(err, fs.ErrNotExist) {
		if t.FS == storage.Local {
			if to, err := os.Readlink(t.Path); err == nil {
				return true, status.PathsError(fmt.Errorf("the output %s is a link to %s, which does not exist; remove the link, or choose another -output", t.Path, to))
			}
		}
		return false, nil
	}
	if err != nil {
		return false, status.PathsError(fmt.Errorf("cannot use the output %s: %w", t.Path, err))
	}
	if reason := t.refusal(info); reason != "" {
		return true, status.PathsError(fmt.Errorf("the output %s %s", t.Path, reason))
	}
	return true, nil
}

func (t Target) refusal(info fs.FileInfo) string {
	const fix = ", so -overwrite leaves it alone; choose another -output"
	if !t.Overwrite {
		return "already exists; remove it, choose another -output, or add -overwrite"
	}
	if !info.IsDir() {
		return "is a file, not the directory of a job" + fix
	}
	inside := canonical(t.FS.URI(t.Path)) + "/"
	for _, uri := range t.Reads {
		if strings.HasPrefix(canonical(uri)+"/", inside) || strings.HasPrefix(uri, inside) {
			return fmt.Sprintf("holds %s, which the job reads%s", uri, fix)
		}
	}
	entries, err := t.FS.ReadDir(t.Path)
	if err != nil {
		return fmt.Sprintf("cannot be listed (%v)%s", err, fix)
	}
	// The marker vouches for side files of any name, but not for those put there after it.
	marker := slices.IndexFunc(entries, func(e fs.FileInfo) bool { return e.Name() == successMarker })
	for _, entry := range entries {
		if !jobFile().MatchString(entry.Name()) && (marker < 0 || t.arrival(entry).After(entries[marker].ModTime())) {
			return fmt.Sprintf("holds %s, which is not a job's output%s", entry.Name(), fix)
		}
	}
	return ""
}

// arrival returns the last time at which an entry may have come into the target.
// Its modification time would not do, since mv and cp -p keep that.
func (t Target) arrival(entry fs.FileInfo) time.Time {
	var stat unix.Stat_t
	if t.FS == storage.Local && unix.Lstat(filepath.Join(t.Path, entry.Name()), &stat) == nil {
		return time.Unix(stat.Ctim.Unix())
	}
	return entry.ModTime()
}

// canonical follows the links in a file: URI.
func canonical(uri string) string {
	if name, ok := strings.CutPrefix(uri, "file:"); ok {
		return storage.Local.URI(realPath(name))
	}
	return uri
}

// realPath returns the absolute name of a local file, without links if it exists.
func realPath(name string) string {
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}
