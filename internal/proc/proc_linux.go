package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// pipeSize keeps two pipes for each core well within the 64 MiB that Linux
// allows a user, beyond which every new pipe gets a mere two pages.
var pipeSize = min(max(8<<20/Cores, 128<<10), 1<<20)

// attributes ties the child's life to ours, so that kill -9 leaves no orphan.
func attributes(group bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: group, Pdeathsig: syscall.SIGKILL}
}

// GrowPipe enlarges the buffer of f if it is a pipe and the system allows it,
// so that its two ends wake each other less often.
func GrowPipe(f *os.File) {
	if raw, err := f.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, pipeSize) })
	}
}
