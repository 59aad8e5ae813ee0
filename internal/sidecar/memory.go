package sidecar

import (
	"os"
	"strconv"
)

// MemoryVariable holds a side-car's share of riffle's -memory, in bytes.
const MemoryVariable = "RIFFLE_MEMORY"

// Memory returns how many bytes of rows a store may hold: its share of -memory,
// or usual if that was not given.
func Memory(usual int64) int64 {
	if share, err := strconv.ParseInt(os.Getenv(MemoryVariable), 10, 64); err == nil && share > 0 {
		return share
	}
	return usual
}
