//go:build services

package cluster

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/storage"
	"github.com/riffle-mr/riffle/internal/testenv"
)

// A user has a shell, a local directory and a home on HDFS.
type user struct {
	*testing.T
	name, dir, home string
	env             []string
}

func newUser(t *testing.T) *user {
	t.Parallel()
	u := &user{T: t, name: testenv.Unique("user"), dir: t.TempDir()}
	u.home = testenv.HDFS(t) + "/user/" + u.name
	bin := testenv.Bin(t)
	u.env = slices.Concat(os.Environ(), testenv.QuickJVM(), []string{
		"HADOOP_USER_NAME=" + u.name, "BIN=" + bin, "PATH=" + bin + ":" + os.Getenv("PATH"), "LC_ALL=C.UTF-8",
	})
	t.Cleanup(func() { u.webHDFS("DELETE", "?op=DELETE&recursive=true") })
	u.webHDFS("PUT", "?op=MKDIRS")
	return u
}

// webHDFS acts on the user's home as that user, which this process is not.
func (u *user) webHDFS(method, rest string, more ...string) {
	u.Helper()
	url := os.Getenv("RIFFLE_TEST_WEBHDFS") + "/user/" + u.name + rest + "&user.name=" + u.name
	args := append([]string{"--silent", "--show-error", "--fail", "--location", "--noproxy", "*", "-X", method, url}, more...)
	if out, err := exec.Command("curl", args...).CombinedOutput(); err != nil {
		u.Fatalf("%s %s: %v\n%s", method, url, err, out)
	}
}

func (u *user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) write(name, content string) {
	u.Helper()
	name = filepath.Join(u.dir, name)
	u.must(os.MkdirAll(filepath.Dir(name), 0o755))
	u.must(os.WriteFile(name, []byte(content), 0o755))
}

// writeBoth makes a file here and in the home on HDFS.
func (u *user) writeBoth(name, content string) {
	u.Helper()
	u.write(name, content)
	u.webHDFS("PUT", "/"+name+"?op=CREATE", "--upload-file", filepath.Join(u.dir, name))
}

func (u *user) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

// sh runs a script that must end with status, and returns all that it printed.
func (u *user) sh(status int, script string) string {
	u.Helper()
	cmd := u.command(script)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		u.Fatalf("%s\n%v, want status %d:\n%s", script, cmd.ProcessState, status, out)
	}
	return string(out)
}

func (u *user) wantText(text string, parts ...string) {
	u.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// list returns the names in a directory, local or on HDFS, other than Hadoop's own staging area.
func (u *user) list(uri string) (names []string) {
	u.Helper()
	fsys, dir, err := storage.Resolve(u.Context(), uri)
	u.must(err)
	entries, err := fsys.ReadDir(dir)
	u.must(err)
	for _, entry := range entries {
		if entry.Name() != ".staging" {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (u *user) wantNames(uri string, want ...string) {
	u.Helper()
	if got := u.list(uri); !slices.Equal(got, want) {
		u.Errorf("%s holds %q, want %q", uri, got, want)
	}
}

// rows returns the sorted lines of a directory's part files.
func (u *user) rows(uri string) []string {
	u.Helper()
	fsys, dir, err := storage.Resolve(u.Context(), uri)
	u.must(err)
	var text strings.Builder
	for _, name := range u.list(uri) {
		if strings.HasPrefix(name, "part-") {
			file, err := fsys.Open(dir + "/" + name)
			u.must(err)
			_, err = io.Copy(&text, file)
			u.must(err)
			u.must(file.Close())
		}
	}
	return sortedLines(text.String())
}

func sortedLines(text string) []string { return slices.Sorted(strings.Lines(text)) }

func (u *user) wantRows(uri string, want []string) {
	u.Helper()
	if got := u.rows(uri); len(want) == 0 || !slices.Equal(got, want) {
		u.Errorf("%s has the rows\n%q, want\n%q", uri, got, want)
	}
}

func example(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(testenv.Root(), "examples", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
