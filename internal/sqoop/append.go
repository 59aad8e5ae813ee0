package sqoop

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/sqoop/task"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/localrun/commit"
)

// No rename adds several files to a directory at once, so an append keeps the
// means to undo itself in a directory inside the target, which readers skip:
//
//	_riffle-ID        the job's output
//	_riffle-ID-at-7   the same, while its part n becomes the target's part 7+n
//
// Parts leave in order, and the last one to leave commits the append. Until
// then, the first that remains tells which of the target's parts to take back.
const (
	stagingPrefix = "_riffle-"
	baseMark      = "-at-"
)

func (r *run) appendTo(ctx context.Context, spec *task.Spec, target commit.Target, rows string) error {
	a := appender{target.FS, target.Path, r.Warn}
	staging := a.newName()
	defer func() { _ = target.FS.RemoveAll(staging) }() // A leftover must not make the import look like one to repeat.
	r.options.Finish = func(result *status.Result) error {
		result.Output = target.FS.URI(target.Path)
		if err := a.add(staging); err != nil {
			return fmt.Errorf("cannot append to %s: %w", result.Output, err)
		}
		return nil
	}
	return r.writeFiles(ctx, spec, target.FS.URI(staging), rows)
}

// An appender adds part files to a directory.
type appender struct {
	files storage.FS
	dir   string
	warn  func(text string)
}

func (a appender) newName() string { return path.Join(a.dir, stagingPrefix+rand.Text()) }

// add moves the parts in staging behind those that are present.
func (a appender) add(staging string) error {
	if err := a.settleOthers(); err != nil {
		return err
	}
	present, err := a.parts(a.dir)
	if err != nil {
		return err
	}
	base := 0
	if len(present) > 0 {
		base = present[len(present)-1].number + 1
	}
	moving := staging + baseMark + strconv.Itoa(base)
	if err := a.files.Rename(staging, moving); err != nil {
		return err
	}
	err = a.moveIn(moving, base)
	_ = a.settle(moving, base) // The next append tries again.
	return err
}

func (a appender) moveIn(moving string, base int) error {
	fresh, err := a.parts(moving)
	if err := cmp.Or(err, a.files.SyncDir(a.dir)); err != nil {
		return err
	}
	for _, p := range fresh {
		if err := a.move(p, a.dir, base+p.number); err != nil {
			return err
		}
	}
	if err := a.files.SyncDir(a.dir); err != nil {
		return fmt.Errorf("the files are all there, so do not repeat the import, but they may not have reached the disk: %w", err)
	}
	return nil
}

func (a appender) settleOthers() error {
	entries, err := a.files.ReadDir(a.dir)
	for _, entry := range entries {
		id, number, _ := strings.Cut(entry.Name(), baseMark)
		if base, notNumber := strconv.Atoi(number); notNumber == nil && strings.HasPrefix(id, stagingPrefix) {
			err = errors.Join(err, a.settle(path.Join(a.dir, entry.Name()), base))
		}
	}
	return err
}

// settle undoes an append unless it is complete, and removes its directory.
func (a appender) settle(moving string, base int) error {
	// Under a new name, the directory is out of reach of an import that still runs.
	spent := a.newName()
	claimed := spent + baseMark + strconv.Itoa(base)
	if err := a.files.Rename(moving, claimed); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := a.takeBack(claimed, base); err != nil {
		return err
	}
	// Half removed, it would tell of parts that never left.
	if err := a.files.Rename(claimed, spent); err != nil {
		return err
	}
	return a.files.RemoveAll(spent)
}

func (a appender) takeBack(claimed string, base int) error {
	remaining, err := a.parts(claimed)
	if len(remaining) == 0 {
		return err
	}
	present, err := a.parts(a.dir)
	for _, p := range slices.Backward(present) {
		if n := p.number - base; 0 <= n && n < remaining[0].number {
			if err := a.move(p, claimed, n); err != nil {
				return err
			}
			a.warn("removed " + a.files.URI(p.path) + ", which is from an append that did not finish")
		}
	}
	return err
}

// A part is a part file.
type part struct {
	path, extension string
	number          int
}

var partPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^part-(?:[mr]-)?(\d{5,9})(.*)$`)
})

// parts lists a directory's parts by number.
func (a appender) parts(dir string) (parts []part, err error) {
	entries, err := a.files.ReadDir(dir)
	for _, entry := range entries {
		if match := partPattern().FindStringSubmatch(entry.Name()); match != nil {
			number, _ := strconv.Atoi(match[1])
			parts = append(parts, part{path.Join(dir, entry.Name()), match[2], number})
		}
	}
	slices.SortFunc(parts, func(p, q part) int { return p.number - q.number })
	return parts, err
}

func (a appender) move(p part, dir string, number int) error {
	return a.files.Rename(p.path, path.Join(dir, fmt.Sprintf("part-m-%05d%s", number, p.extension)))
}
