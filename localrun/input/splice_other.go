//go:build !linux

package input

import "os"

// splice passes nothing, since only Linux has the call.
func splice(_, _ *os.File, _ int64, _ int) int { return 0 }
