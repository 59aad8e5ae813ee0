package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestPagesWithoutServers(t *testing.T) {
	eachPage(t, false, func(t *testing.T, p page) { p.run(t, func(text string) string { return text }) })
}

func TestSyntaxOfBlocksNotRun(t *testing.T) {
	for _, path := range pagePaths(t) {
		p := readPage(t, path)
		for _, b := range p.blocks {
			if b.isShell() && !b.runs() {
				if out, err := exec.Command("bash", "-n", "-c", b.text).CombinedOutput(); err != nil {
					t.Errorf("%s:%d: %s", p.name, b.line, out)
				}
			}
		}
	}
}

// eachPage tests the pages that need servers, or those that do not.
func eachPage(t *testing.T, services bool, test func(*testing.T, page)) {
	for _, path := range pagePaths(t) {
		if p := readPage(t, path); p.needsServices() == services && slices.ContainsFunc(p.blocks, block.runs) {
			t.Run(p.name, func(t *testing.T) {
				t.Parallel()
				test(t, p)
			})
		}
	}
}

var host = regexp.MustCompile(`\w+://(?:[^/@\s]*@)?([^/:\s'"]+)`)

// run runs the page's blocks, each as localize has rewritten it.
func (p page) run(t *testing.T, localize func(string) string) {
	bin, dir, logs := testenv.Bin(t), t.TempDir(), t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(testenv.Root(), "examples"))); err != nil {
		t.Fatal(err)
	}
	log := func(b block, stream string) string { return filepath.Join(logs, fmt.Sprint(b.line, stream)) }
	blocks := slices.DeleteFunc(p.blocks, func(b block) bool { return !b.runs() })

	script := "set -e -o pipefail\n" + shell.Quote("ln", "-s", bin, "bin") + "\n"
	for _, b := range blocks {
		text := strings.ReplaceAll(localize(b.commands()), "/path/to/riffle", testenv.Root())
		for _, url := range host.FindAllStringSubmatch(text, -1) {
			if b.marker != file && url[1] != "127.0.0.1" {
				t.Fatalf("%s:%d would reach %s", p.name, b.line, url[0])
			}
		}
		script += fmt.Sprintf("{\n%s} >%s 2>%s\n", text, shell.Quote(log(b, ".out")), shell.Quote(log(b, ".err")))
		script += ": >" + shell.Quote(log(b, ".done")) + "\n"
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-c", script)
	cmd.Dir = dir
	// With no modules to be had, a job on the SDK proves that it needs none.
	cmd.Env = append(cmd.Environ(), "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+t.TempDir(), "GOPROXY=off", "GOMODCACHE="+t.TempDir())
	cmd.Env = append(cmd.Env, testenv.QuickJVM()...)
	complaint, _ := cmd.CombinedOutput()

	for _, b := range blocks {
		stdout, _ := os.ReadFile(log(b, ".out"))
		stderr, _ := os.ReadFile(log(b, ".err"))
		if _, err := os.Stat(log(b, ".done")); err != nil {
			t.Fatalf("%s:%d:\n%s\n%s%s%s", p.name, b.line, b.text, stdout, stderr, complaint)
		}
		if b.marker == fails && !strings.Contains(string(stdout)+string(stderr), b.argument) {
			t.Errorf("%s:%d did not print %q:\n%s%s", p.name, b.line, b.argument, stdout, stderr)
		}
		if b.output != nil && string(stdout) != *b.output {
			t.Errorf("%s:%d printed\n%s\nand the page shows\n%s", p.name, b.line, stdout, *b.output)
		}
	}
}

// commands returns the block as lines of a script.
func (b block) commands() string {
	switch {
	case b.marker == file:
		return shell.Quote("printf", "%s", b.text) + " >" + shell.Quote(b.argument) + "\n"
	case b.marker == fails:
		// Inside a condition, set -e would have no effect.
		return "set +e\n(\nset -e\n" + b.text + ")\nstatus=$?\nset -e\n[ $status != 0 ] || { echo 'It should have failed.'; exit 1; }\n"
	case b.language == "sql":
		var commands string
		for statement := range strings.SplitSeq(strings.TrimSuffix(b.text, ";\n"), ";\n") {
			commands += shell.Quote("mysql-io", "exec", "mysql://root@db/testdb", statement) + "\n"
		}
		return commands
	}
	return b.text
}
