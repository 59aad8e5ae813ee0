package storage

import (
	"os"

	"golang.org/x/sys/unix"
)

func renameExclusive(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }

// bypassCache does nothing, since macOS starts writing full clusters by itself.
func bypassCache(*os.File, bool) {}

// evict does nothing, since macOS has no such hint.
func evict(*os.File, int64, int64) {}
