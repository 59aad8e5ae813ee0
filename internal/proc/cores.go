package proc

import "runtime"

// Cores is how many processors the machine or its cgroup gives this process.
var Cores = runtime.GOMAXPROCS(0)

// AllowForBlocking lets Go run more threads than there are cores. A goroutine
// that waits on a full pipe or a disk keeps its share of GOMAXPROCS for a
// while, which would leave a core idle.
func AllowForBlocking() { runtime.GOMAXPROCS(3*Cores + 2) }
