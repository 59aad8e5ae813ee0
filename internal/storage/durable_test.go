package storage

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestLargeFilesArriveWhole(t *testing.T) {
	data := make([]byte, cachedSize+(directBuffers+1)*directSize+123)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for _, size := range []int{cachedSize, cachedSize + directSize, len(data)} {
		name := filepath.Join(t.TempDir(), "file")
		file, err := Local.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		for piece := range slices.Chunk(data[:size], 700_001) {
			if _, err := file.Write(piece); err != nil {
				t.Fatal(err)
			}
		}
		if err := file.Close(); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, data[:size]) {
			t.Errorf("%d bytes written, %d read: %v", size, len(got), err)
		}
	}
}
