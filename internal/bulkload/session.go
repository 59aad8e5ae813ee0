package bulkload

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
)

const (
	// replyTimeout is for a call that copies nothing. A load may have to wait
	// for the region's lock and for a flush.
	replyTimeout = 3 * time.Minute
	// slowestCopy, in bytes a second, extends it for a file that a server copies.
	slowestCopy = 1 << 20
	// cleanupTimeout fits within the time that an interrupted side-car is given.
	cleanupTimeout = 3 * time.Second
)

// A session is one bulk token: a directory in HBase's staging area, through
// which the servers pass each file. A server moves or deletes what is in there,
// so it only ever gets copies. Each pass has a session of its own, lest a
// request that was given up for lost should meet its own repetition.
type session struct {
	table *hbase.Table
	host  hbase.Region // any region serves to prepare and clean up
	token string

	// uploads makes the directory for our own copies when it is first needed.
	uploads func() (uploadDir, error)
	made    *uploadDir
}

type uploadDir struct {
	fs   storage.FS
	path string
}

func openSession(ctx context.Context, table *hbase.Table, regions []hbase.Region, staging string) (_ *session, err error) {
	// A random host gets past a region that is stuck on the next pass.
	s := &session{table: table, host: regions[mathrand.IntN(len(regions))]}
	s.uploads = sync.OnceValues(func() (uploadDir, error) { return s.makeUploadDir(ctx, cmp.Or(staging, s.token)) })
	limited, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	if s.token, err = table.PrepareBulkLoad(limited, s.host); err != nil {
		return nil, err
	}
	return s, nil
}

// prepare uploads or verifies every file, so that damage or a full file system
// shows before the first is loaded.
func (s *session) prepare(ctx context.Context, files []*file, meter *status.Meter) error {
	meter.Begin("upload", status.Bytes, totalSize(files))
	return forEachFile(ctx, files, func(ctx context.Context, f *file) error {
		if f.upload = ""; s.needsUpload(f) {
			return s.upload(ctx, f, meter)
		}
		defer meter.Add(f.size)
		return f.verify()
	})
}

// load offers files of different families to a region, and reports whether it adopted them.
func (s *session) load(ctx context.Context, region hbase.Region, files []*file) (loaded bool, err error) {
	// A request has the server copy all its files, or move them all.
	inPlace := !slices.ContainsFunc(files, func(f *file) bool { return f.upload != "" })
	uris := make(map[string]string)
	for _, f := range files {
		if !inPlace && f.upload == "" {
			if err := s.upload(ctx, f, nil); err != nil {
				return false, err
			}
		}
		uris[f.family] = cmp.Or(f.upload, f.uri())
	}
	ctx, cancel := context.WithTimeout(ctx, replyTimeout+time.Duration(totalSize(files)/slowestCopy)*time.Second)
	defer cancel()
	return s.table.BulkLoad(ctx, region, s.token, uris, inPlace)
}

// needsUpload tells whether the servers cannot copy a file from where it is:
// they do not see this machine's disk, or lack the right to read and write it.
func (s *session) needsUpload(f *file) bool {
	return f.fs == storage.Local && !strings.HasPrefix(s.token, "file:") || f.refusals >= refusalsOfOriginal
}

func (s *session) makeUploadDir(ctx context.Context, parent string) (uploadDir, error) {
	fs, parentPath, err := storage.Resolve(ctx, parent)
	// No family's name starts with a dot, so this is free in the token too.
	dir := uploadDir{fs, path.Join(parentPath, ".riffle-"+rand.Text())}
	if err == nil {
		err = fs.MkdirAll(dir.path)
	}
	if err != nil {
		return uploadDir{}, cannotUpload(err)
	}
	s.made = &dir
	return dir, nil
}

func cannotUpload(cause error) error {
	return fmt.Errorf("cannot put HFiles where the region servers read them: %w; name another place with staging=hdfs://NAMENODE/DIR", cause)
}

// upload makes a copy that the server may move.
func (s *session) upload(ctx context.Context, f *file, meter *status.Meter) error {
	dir, err := s.uploads()
	if err != nil {
		return err
	}
	f.passing = true
	target := path.Join(dir.path, rand.Text())
	dst, err := dir.fs.Create(target)
	if err != nil {
		return cannotUpload(err)
	}
	err = f.copyTo(meteredWriter{ctx, dst, meter})
	if closeErr := dst.Close(); closeErr != nil { // It repeats a failed write.
		return cannotUpload(closeErr)
	} else if err != nil {
		return err
	}
	f.upload = dir.fs.URI(target)
	return nil
}

// A meteredWriter reports its progress, and stops when ctx ends.
type meteredWriter struct {
	ctx   context.Context
	dst   io.Writer
	meter *status.Meter
}

func (w meteredWriter) Write(p []byte) (int, error) {
	if err := context.Cause(w.ctx); err != nil {
		return 0, err
	}
	w.meter.Add(int64(len(p)))
	return w.dst.Write(p)
}

// close removes the copies that are left. A failure costs disk space only.
func (s *session) close(ctx context.Context) {
	if s.made != nil {
		_ = s.made.fs.RemoveAll(s.made.path)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	_ = s.table.CleanupBulkLoad(ctx, s.host, s.token)
}
