package storage

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAPassingFileKeepsWhatItEvicts(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "passing"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	// A hole stands for the part that is never evicted.
	if _, err := file.Seek(keptSize, io.SeekStart); err != nil {
		t.Fatal(err)
	}
	piece := bytes.Repeat([]byte("12345678"), evictionStep/8)
	writer, reader := &PassingFile{File: file, position: keptSize}, &PassingFile{File: file, position: keptSize}
	for range 2 {
		if _, err := writer.Write(piece); err != nil {
			t.Fatal(err)
		}
	}
	got := make([]byte, len(piece))
	for i := range int64(2) {
		if _, err := reader.ReadAt(got, keptSize+i*evictionStep); err != nil || !bytes.Equal(got, piece) {
			t.Errorf("piece %d differs: %v", i, err)
		}
	}
	if want := int64(keptSize + evictionStep); writer.evicted != want || reader.evicted != want {
		t.Errorf("evicted up to %d and %d, want %d", writer.evicted, reader.evicted, want)
	}
}
