package pages

import "golang.org/x/sys/unix"

// preferHugePages saves a page fault for every 4 KiB written.
func preferHugePages(buf []byte) { _ = unix.Madvise(buf, unix.MADV_HUGEPAGE) }
