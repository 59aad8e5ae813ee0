package conformance

import (
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// An outcome is the content of an output directory, by file name. An empty
// directory in it is listed with a slash.
type outcome map[string][]byte

// failedMark is in the outcome of a job that failed.
const failedMark = "FAILED"

func (o outcome) failed() bool {
	_, failed := o[failedMark]
	return failed
}

func readOutcome(t *testing.T, dir string) outcome {
	t.Helper()
	files, root := outcome{}, os.DirFS(dir)
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "." || filepath.Ext(name) == ".crc":
		case entry.IsDir():
			files[name+"/"] = nil
		default:
			delete(files, filepath.Dir(name)+"/")
			files[name], err = fs.ReadFile(root, name)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return files
}

func writeFiles(t *testing.T, dir string, files map[string][]byte) {
	t.Helper()
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

// execute runs a job whose output is out, and returns its outcome and its log.
func execute(t *testing.T, job *exec.Cmd, out string) (outcome, string) {
	t.Helper()
	before := readOutcome(t, out)
	log, err := job.CombinedOutput()
	got := readOutcome(t, out)
	if err == nil {
		return got, string(log)
	}
	// Statuses 1 and 5 are Hadoop's. Any other is a crash, which no case expects.
	if status := job.ProcessState.ExitCode(); status != 1 && status != 5 {
		t.Fatalf("%v\n%s", err, log)
	}
	// Hadoop does not promise which parts survive a failure.
	maps.DeleteFunc(got, func(name string, _ []byte) bool {
		_, old := before[name]
		return !old && name != "_SUCCESS"
	})
	got[failedMark] = nil
	return got, string(log)
}

// content strips from a file what may differ between two correct runs.
func content(name string, data []byte) []byte {
	var plain io.Reader
	var err error
	switch filepath.Ext(name) {
	case ".gz":
		plain, err = gzip.NewReader(bytes.NewReader(data))
	case ".deflate":
		plain, err = zlib.NewReader(bytes.NewReader(data))
	case ".bz2":
		plain = bzip2.NewReader(bytes.NewReader(data))
	default:
		// An uncompressed SequenceFile's header ends in six zeros and a random sync marker.
		head, rest, _ := bytes.Cut(data, make([]byte, 6))
		if bytes.HasPrefix(head, []byte("SEQ\x06")) && len(rest) >= 16 {
			return slices.Concat(head, rest[16:])
		}
		return data
	}
	if err == nil {
		data, err = io.ReadAll(plain)
	}
	if err != nil {
		return []byte("cannot decompress: " + err.Error())
	}
	return data
}

// difference describes how got departs from want, and is empty if it does not.
func difference(want, got outcome) string {
	if want.failed() != got.failed() {
		return fmt.Sprintf("failed: %v, but on Hadoop: %v", got.failed(), want.failed())
	}
	names := slices.Sorted(maps.Keys(want))
	if gotNames := slices.Sorted(maps.Keys(got)); !slices.Equal(names, gotNames) {
		return fmt.Sprintf("the files are %q, want %q", gotNames, names)
	}
	for _, name := range names {
		wantLines := slices.Collect(strings.Lines(string(content(name, want[name]))))
		gotLines := slices.Collect(strings.Lines(string(content(name, got[name]))))
		same := 0
		for same < min(len(wantLines), len(gotLines)) && wantLines[same] == gotLines[same] {
			same++
		}
		if same < max(len(wantLines), len(gotLines)) {
			return fmt.Sprintf("%s differs from line %d\nwant %.200q (%d lines)\ngot  %.200q (%d lines)", name, same+1,
				wantLines[same:min(same+3, len(wantLines))], len(wantLines), gotLines[same:min(same+3, len(gotLines))], len(gotLines))
		}
	}
	return ""
}
