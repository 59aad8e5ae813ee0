//go:build !linux

package proc

import (
	"os"
	"syscall"
)

func attributes(group bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: group}
}

// GrowPipe does nothing: only Linux can resize a pipe.
func GrowPipe(*os.File) {}
