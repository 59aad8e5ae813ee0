package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

func renameExclusive(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}

// bypassCache switches direct I/O on or off. It is only a hint.
func bypassCache(f *os.File, on bool) {
	flags := 0
	if on {
		flags = unix.O_DIRECT
	}
	_, _ = unix.FcntlInt(f.Fd(), unix.F_SETFL, flags)
}

// evict waits until the disk has a range, and drops it from the page cache. It is only a hint.
func evict(f *os.File, offset, length int64) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if unix.SyncFileRange(int(fd), offset, length, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT) == nil {
				_ = unix.Fadvise(int(fd), offset, length, unix.FADV_DONTNEED)
			}
		})
	}
}
