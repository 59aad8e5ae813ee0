//go:build !linux

package streaming

import "os"

// growPipe does nothing: only Linux lets a pipe be resized.
func growPipe(*os.File) {}
