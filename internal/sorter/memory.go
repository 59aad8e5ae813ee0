package sorter

import "github.com/KimMachineGun/automemlimit/memlimit"

// MachineShare returns a fitting [Options.Memory] for a sort that is the main
// work of this machine or container. The rest is for tasks and the page cache.
func MachineShare() int64 {
	limit, _ := memlimit.FromSystem()
	if allowed, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, allowed)
	}
	return int64(limit / 5 * 2)
}
