package streaming

import (
	"os"
	"syscall"
)

// growPipe enlarges a pipe that is too small for one block, so that its two
// ends work at the same time. Any other file, or a refusal, is left at that.
func growPipe(f *os.File) {
	size, _, errno := syscall.Syscall(syscall.SYS_FCNTL, f.Fd(), syscall.F_GETPIPE_SZ, 0)
	if errno == 0 && size < blockSize {
		_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, f.Fd(), syscall.F_SETPIPE_SZ, 1<<20)
	}
}
