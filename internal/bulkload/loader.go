package bulkload

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/riffle-mr/riffle/hfile"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/retry"
	"github.com/riffle-mr/riffle/internal/scratch"
	"github.com/riffle-mr/riffle/internal/status"
)

const (
	// patience is how long a load may go without progress. It covers HBase's
	// recovery from a crashed region server.
	patience = 5 * time.Minute

	// A server says only that it refused a file, and may say so because the
	// region is closing. After refusalsOfOriginal it is offered a copy of our
	// own, which cures most other causes. After maxRefusals the load fails.
	refusalsOfOriginal = 2
	maxRefusals        = 6
)

var errRefused = errors.New("a region server refused a file")

// A loader has the region servers adopt files. It works in passes: each reads
// the regions afresh, fits the pending files to them, and offers them. Offering
// a file twice only adds cells identical to those there, which HBase shows once.
type loader struct {
	table   *hbase.Table
	staging string
	meter   *status.Meter

	// pending is in the order of loading: of cells with one key, the later wins.
	pending           []*file
	loaded, rewritten int64
	// doubtful is set once a server may have adopted a file without saying so.
	doubtful atomic.Bool
	scratch  *scratch.Dir // for rewritten files
	sets     int          // of files written there
}

func (l *loader) run(ctx context.Context) error {
	// The patience starts after the first pass, whose uploads may take any time.
	if len(l.pending) > 0 {
		if err := l.pass(ctx); !curable(err) {
			return err
		}
	}
	for len(l.pending) > 0 {
		err := retry.Do(ctx, patience, func() error {
			before := l.loaded
			err := l.pass(ctx)
			switch {
			case !curable(err):
				return retry.Permanent(err)
			case l.loaded > before:
				return nil // Progress renews the patience.
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func curable(err error) bool { return errors.Is(err, errRefused) || hbase.Transient(err) }

func (l *loader) pass(ctx context.Context) error {
	regions, err := l.table.Regions(ctx)
	if err != nil {
		return err
	}
	batches, err := l.fit(ctx, layout{table: l.table, regions: regions})
	if err != nil {
		return err
	}
	session, err := openSession(ctx, l.table, regions, l.staging)
	if err != nil {
		return err
	}
	defer session.close(ctx)
	if err := session.prepare(ctx, l.pending, l.meter); err != nil {
		return err
	}
	l.meter.Begin("load", status.Bytes, totalSize(l.pending))

	// One region's trouble does not stop the others, unless it is for good.
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelFiles)
	setbacks := make([]error, len(regions))
	for i, batch := range batches {
		group.Go(func() error {
			if setbacks[i] = l.loadRegion(groupCtx, session, regions[i], batch); curable(setbacks[i]) {
				return nil
			}
			return setbacks[i]
		})
	}
	err = group.Wait()
	before := len(l.pending)
	l.pending = slices.DeleteFunc(l.pending, func(f *file) bool { return f.loaded })
	l.loaded += int64(before - len(l.pending))
	return cmp.Or(err, cmp.Or(setbacks...))
}

// loadRegion offers one file of each family at a time. The families of a row
// then appear together, and a later file wins over an earlier one, which
// HBase leaves undefined within one request.
func (l *loader) loadRegion(ctx context.Context, session *session, region hbase.Region, files []*file) error {
	for len(files) > 0 {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		var offer, later []*file
		for _, f := range files {
			if slices.ContainsFunc(offer, func(other *file) bool { return other.family == f.family }) {
				later = append(later, f)
			} else {
				offer = append(offer, f)
			}
		}
		loaded, err := session.load(ctx, region, offer)
		if err != nil {
			if errors.Is(err, hbase.ErrReplyLost) || ctx.Err() != nil {
				l.doubtful.Store(true)
			}
			return err
		}
		if !loaded {
			return l.refused(region, offer)
		}
		for _, f := range offer {
			f.loaded = true
		}
		l.meter.Add(totalSize(offer))
		files = later
	}
	return nil
}

func (l *loader) refused(region hbase.Region, offer []*file) error {
	if len(offer) > 1 {
		l.doubtful.Store(true) // A server may fail between two families.
	}
	refuser := region.Server + "/" + string(region.Name)
	for _, f := range offer {
		if f.refuser != refuser {
			f.refuser, f.refusals = refuser, 0
		}
		if f.refusals++; f.refusals >= maxRefusals {
			return fmt.Errorf("HBase server %s refuses %s for region %s: %w", region.Server, f.uri(), region, l.diagnose(offer))
		}
	}
	return fmt.Errorf("%w: %s, for region %s on %s", errRefused, offer[0].uri(), region, region.Server)
}

// diagnose looks for the cause of a refusal, which the server only logs.
func (l *loader) diagnose(offer []*file) error {
	for _, f := range offer {
		err := f.read(func(r *hfile.Reader) error {
			_, err := r.Verify()
			return f.explain(err)
		})
		if err != nil {
			return err
		}
	}
	user := l.table.User()
	guess := fmt.Sprintf("the user %s may lack the right to write the uploaded copy, which HADOOP_USER_NAME owns", user)
	if l.staging != "" {
		guess = fmt.Sprintf("the region servers, as the user %s, may be unable to read and write in %s; without the option staging, HBase's own file system is used", user, l.staging)
	}
	for _, f := range offer {
		if f.compression != hfile.None && f.compression != hfile.GZ {
			guess += fmt.Sprintf("; or the server may lack the codec %s", f.compression)
			break
		}
	}
	return fmt.Errorf(`the file is sound and fits the region; %s. The server's log has the cause, after "Failed to complete bulk load"`, guess)
}

// outcome says what a failed load has left in the table.
func (l *loader) outcome() string {
	if l.loaded == 0 && !l.doubtful.Load() {
		return "nothing was loaded"
	}
	return fmt.Sprintf("table %s may hold some of the rows (%d of %d files are known to be loaded), and loading them all again is harmless",
		l.table.Name, l.loaded, l.loaded+int64(len(l.pending)))
}

func (l *loader) release() {
	if l.scratch != nil {
		_ = l.scratch.Remove() // The next run sweeps what is left.
	}
}
