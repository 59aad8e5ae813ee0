package sorter

import "golang.org/x/sys/unix"

// preferHugePages saves a page fault for every 4 KiB written.
func preferHugePages(chunk []byte) { _ = unix.Madvise(chunk, unix.MADV_HUGEPAGE) }
