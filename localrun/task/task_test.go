package task

import (
	"archive/tar"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestArchiveCannotWriteOutsideItsDirectory(t *testing.T) {
	for name, members := range map[string][]tar.Header{
		"dots":      {{Name: "../escaped"}},
		"link":      {{Name: "up", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "up/escaped"}},
		"hard link": {{Name: "escaped", Typeflag: tar.TypeLink, Linkname: "../inside"}},
	} {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		for _, member := range members {
			if err := w.WriteHeader(&member); err != nil {
				t.Fatal(err)
			}
		}
		outer := t.TempDir()
		if err := os.Mkdir(filepath.Join(outer, "inside"), 0o700); err != nil {
			t.Fatal(err)
		}
		root, err := os.OpenRoot(filepath.Join(outer, "inside"))
		if err != nil {
			t.Fatal(err)
		}
		err = untar(root, &archive)
		if entries, _ := os.ReadDir(outer); err == nil || len(entries) != 1 {
			t.Errorf("%s: error %v, outside: %v", name, err, entries)
		}
		root.Close()
	}
}

func FuzzParseCounter(f *testing.F) {
	for _, seed := range []string{"g,c,1", " g, c ,-5 ", "g,c, 1", "g,c,1,2", "g,1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		group, name, n, ok := parseCounter(text)
		fields := strings.Split(strings.TrimRight(strings.TrimSpace(text), ","), ",")
		if !ok {
			return
		}
		if len(fields) != 3 || fields[0] != group || fields[1] != name || !strings.HasSuffix(fields[2], strings.TrimPrefix(fmt.Sprint(n), "-")) {
			t.Fatalf("%q gave %q, %q, %d", text, group, name, n)
		}
	})
}
