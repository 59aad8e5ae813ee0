package docs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/testenv"
)

// A page is a file of the manual, cut down to what a test does with it.
type page struct {
	name   string
	blocks []block
}

// A block is fenced text, with the marker before it.
type block struct {
	line             int // of its opening fence; 0 for the page's fixture
	language, text   string
	marker, argument string
	output           *string
}

const (
	notRun      = "not run"
	fails       = "fails"
	file        = "file"
	notCompared = "not compared"
)

var (
	markerLine = regexp.MustCompile(`^<!-- (not run|fails|file|not compared): (\S.*) -->$`)
	server     = regexp.MustCompile(`(mysql|mariadb|hbase|hdfs)://|\briffle submit\b|\b(hadoop|hbase|hdfs) `)
)

func (b block) isShell() bool { return slices.Contains([]string{"sh", "bash", "shell"}, b.language) }

func (b block) runs() bool {
	return b.marker == file || b.marker != notRun && (b.isShell() || b.language == "sql")
}

func (p page) needsServices() bool {
	return slices.ContainsFunc(p.blocks, func(b block) bool {
		return b.runs() && (b.language == "sql" || server.MatchString(b.text))
	})
}

func pagePaths(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join(testenv.Root(), "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return append(paths, filepath.Join(testenv.Root(), "README.md"))
}

func readPage(t *testing.T, path string) page {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	p := page{name: filepath.Base(path), blocks: parseBlocks(string(text))}
	switch fixture, err := os.ReadFile(filepath.Join("testdata", strings.TrimSuffix(p.name, ".md")+".sh")); {
	case err == nil:
		p.blocks = slices.Insert(p.blocks, 0, block{language: "sh", text: string(fixture)})
	case !errors.Is(err, fs.ErrNotExist):
		t.Fatal(err)
	}
	return p
}

func parseBlocks(text string) []block {
	var blocks []block
	var next block
	afterShell := false
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		language, isFence := strings.CutPrefix(line, "```")
		if marker := markerLine.FindStringSubmatch(line); marker != nil {
			next = block{marker: marker[1], argument: marker[2]}
			continue
		}
		if !isFence {
			next, afterShell = block{}, afterShell && line == ""
			continue
		}
		b, indent := next, lines[i][:strings.Index(lines[i], "`")]
		b.line, b.language = i+1, language
		for i++; i < len(lines) && strings.TrimSpace(lines[i]) != "```"; i++ {
			b.text += strings.TrimPrefix(lines[i], indent) + "\n"
		}
		if afterShell && b.language == "" && b.marker == "" {
			blocks[len(blocks)-1].output = &b.text
		}
		blocks, next, afterShell = append(blocks, b), block{}, b.isShell()
	}
	return blocks
}

func TestParseBlocks(t *testing.T) {
	const text = "'''sh\necho a\n'''\n\n'''\na\n'''\n" +
		"<!-- not run: slow -->\n'''sh\nhadoop fs -ls\n'''\nProse.\n'''\nno output\n'''\n" +
		"<!-- not run: -->\n  '''sh\n  true\n  '''\n"
	blocks := parseBlocks(strings.ReplaceAll(text, "'''", "```"))
	if len(blocks) != 5 {
		t.Fatalf("got %d blocks", len(blocks))
	}
	if b := blocks[0]; !b.runs() || b.output == nil || *b.output != "a\n" {
		t.Errorf("a block with its output: %+v", b)
	}
	if b := blocks[2]; b.runs() || b.output != nil || b.line != 9 {
		t.Errorf("a marked block: %+v", b)
	}
	if b := blocks[4]; !b.runs() || b.text != "true\n" {
		t.Errorf("an indented block whose marker gives no reason: %+v", b)
	}
	if (page{blocks: blocks}).needsServices() {
		t.Error("a block that is not run needs no server")
	}
}
