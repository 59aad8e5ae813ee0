package plan

import (
	"fmt"

	"github.com/riffle-mr/riffle/internal/sidecar"
)

// sidecarEnv gives each of so many side-cars its share of -memory. Together they
// get a quarter: the rest is for their buffers, and for the engine beside them.
func (o Options) sidecarEnv(sidecars int) []string {
	if o.Memory == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s=%d", sidecar.MemoryVariable, max(1, o.Memory/4/int64(sidecars)))}
}
