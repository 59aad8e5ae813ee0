package input

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// splice lends pages of a file to a pipe without copying them, and returns how
// many bytes it passed before any failure.
func splice(pipe, file *os.File, offset int64, length int) (done int) {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return 0
	}
	_ = conn.Write(func(fd uintptr) bool {
		for done < length {
			n, err := unix.Splice(int(file.Fd()), &offset, int(fd), nil, length-done, 0)
			if n > 0 {
				done += int(n)
			} else if !errors.Is(err, unix.EINTR) {
				return !errors.Is(err, unix.EAGAIN)
			}
		}
		return true
	})
	return done
}
