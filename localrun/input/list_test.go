package input

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/internal/storage"
)

func tree(t *testing.T) {
	inDir(t)
	for _, name := range strings.Fields("d1/a.log d1/b.txt d1/_SUCCESS d1/.crc d2/c.log d3/d.log x1 x10 y[1] top/a top/sub/b top/_logs/c _hid/seen") {
		write(t, name, "x\n")
	}
}

func TestListing(t *testing.T) {
	tree(t)
	if err := os.Symlink("d2", "link"); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"-input d1/":                  "d1/a.log d1/b.txt",
		"-input d1/*":                 "d1/a.log d1/b.txt",
		"-input x1,x10 -input x1":     "x1 x10 x1",
		"-input d[12]/*.log":          "d1/a.log d2/c.log",
		"-input d[^12] d[!13]":        "d3/d.log d2/c.log",
		"-input {x?,d{2,3}/*,x1},x10": "d2/c.log d3/d.log x1 x10",
		"-input x1{,0}":               "x1 x10",
		"-input */c.log":              "d2/c.log link/c.log",
		`-input y[1] y\[1]`:           "y[1] y[1]",
		"-input _hid/seen /dev/null":  "_hid/seen /dev/null",

		"-D " + jobconf.InputRecursive + "=true -input top": "top/a top/sub/b",
		"-D " + jobconf.IgnoreSubdirs + "=true -input top":  "top/a",
	} {
		var names []string
		for _, file := range plan(t, args).Files {
			names = append(names, file.Name())
			if file.URI != storage.Local.URI(file.Path) {
				t.Errorf("%s has the URI %s", file.Path, file.URI)
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

func TestUnusableInput(t *testing.T) {
	tree(t)
	if err := errors.Join(os.Symlink("gone", "d3/link"), syscall.Mkfifo("pipe", 0o600)); err != nil {
		t.Fatal(err)
	}
	for input, want := range map[string]string{
		"x1,gone": "gone does not exist", "x1/below": "does not exist", "z*": "matches no file",
		"d1/_SUCCESS": "starts with _", "top": "top/sub is a subdirectory", "d3": "d3/link is a link",
		"pipe": "is a pipe", "x{1": "not closed", "x[": "syntax error", "x1,": "empty path",
	} {
		_, err := tryPlan(t, 2, "-input "+input)
		if wantError(t, err, want); !errors.Is(err, status.ErrPaths) {
			t.Errorf("%s: %v is not an ErrPaths", input, err)
		}
	}
}

func FuzzEscape(f *testing.F) {
	for _, name := range []string{"a,b", "{a,b}", `a\`, "[!a]*?", "a}{", "a b#c%20"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		name = t.TempDir() + "/x" + strings.ReplaceAll(strings.ToValidUTF8(name, ""), "/", "")
		if os.WriteFile(name, nil, 0o600) != nil {
			return // Not every string is a file name.
		}
		files, err := List(t.Context(), &jobconf.Job{Inputs: []string{Escape(name)}})
		if err != nil || len(files) != 1 || files[0].Path != name {
			t.Errorf("%q: got %v, %v", name, files, err)
		}
	})
}

func BenchmarkPlanManyFiles(b *testing.B) {
	inDir(b)
	for i := range 10_000 {
		write(b, fmt.Sprint("in/", i), "x\n")
	}
	for b.Loop() {
		plan(b, "-input in")
	}
}

func FuzzGlob(f *testing.F) {
	for _, pattern := range []string{"{a,{b,c}*}", `[!a]\*`, "d/[a-c]?", "{a,b", "*/*", "[^]"} {
		f.Add(pattern)
	}
	dir := f.TempDir()
	for _, name := range []string{"/a", "/b*", "/d/c1"} {
		write(f, dir+name, "x\n")
	}
	f.Fuzz(func(t *testing.T, pattern string) {
		if strings.Contains(pattern, ".") || strings.Count(pattern, "{") > 4 {
			return // It might leave the directory, or stand for a great many paths.
		}
		matches, _ := glob(storage.Local, dir+"/"+pattern)
		for _, m := range matches {
			if _, err := os.Stat(m.path); err != nil || !strings.HasPrefix(m.path, dir) {
				t.Errorf("%q matches %q (%v)", pattern, m.path, err)
			}
		}
	})
}
