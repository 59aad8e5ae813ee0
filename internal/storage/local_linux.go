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
