// Package hbasepeer is the Java side of the HBase tests and benchmarks: HBase's
// own client behind a few Go methods, and the city-count job as a TableMapper
// and a TableReducer. It needs javac, and the hbase command of hack/services.
package hbasepeer

import (
	"bufio"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/hbase"
)

//go:embed *.java
var sources embed.FS

// Jar returns the path of the compiled classes, for HBASE_CLASSPATH. It is
// built once for each version of the sources.
var Jar = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	names, _ := fs.Glob(sources, "*.java")
	hash := sha256.New()
	for _, name := range names {
		text, _ := sources.ReadFile(name)
		hash.Write(text)
	}
	jar := filepath.Join(cache, "riffle", fmt.Sprintf("hbase-peer-%x.jar", hash.Sum(nil)[:8]))
	if _, err := os.Stat(jar); err == nil {
		return jar, nil
	}
	return jar, compile(jar)
})

func compile(jar string) error {
	if err := os.MkdirAll(filepath.Dir(jar), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(jar), "hbase-peer-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	build := exec.CommandContext(context.Background(), "sh", "-ec", `javac -proc:none -cp "$(hbase classpath)" -d classes *.java; jar cf peer.jar -C classes .`)
	build.Dir = dir
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("compiling the HBase peer: %w\n%s", err, output)
	}
	return os.Rename(filepath.Join(dir, "peer.jar"), jar)
}

// A remote is the JVM that runs Remote.java. It ends when its input does, and
// so with this process.
type remote struct {
	mu       sync.Mutex
	commands io.Writer
	answers  *bufio.Reader
}

var sharedRemote = sync.OnceValues(func() (*remote, error) {
	jar, err := Jar()
	if err != nil {
		return nil, err
	}
	java := exec.CommandContext(context.Background(), "hbase", "Remote")
	java.Env = append(os.Environ(), "HBASE_CLASSPATH="+jar, "HBASE_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g")
	commands, inErr := java.StdinPipe()
	answers, outErr := java.StdoutPipe()
	if err := errors.Join(inErr, outErr, java.Start()); err != nil {
		return nil, fmt.Errorf("starting the HBase peer: %w", err)
	}
	return &remote{commands: commands, answers: bufio.NewReader(answers)}, nil
})

// Do runs a verb of Remote.java on a table of the cluster at a URL such as
// hbase://127.0.0.1:2181, and returns the fields of the lines of its answer.
func Do(cluster, verb, table string, args ...string) ([][]string, error) {
	r, err := sharedRemote()
	if err != nil {
		return nil, err
	}
	command := []string{strings.TrimPrefix(cluster, "hbase://"), verb, table}
	for _, arg := range args {
		command = append(command, hbase.Printable([]byte(arg)))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, err := fmt.Fprintln(r.commands, strings.Join(command, "\t")); err != nil {
		return nil, fmt.Errorf("the HBase peer has ended: %w", err)
	}
	var answer [][]string
	for {
		line, err := r.answers.ReadString('\n')
		if err != nil {
			return nil, fmt.Errorf("the HBase peer has ended: %w", err)
		}
		switch line = strings.TrimSuffix(line, "\n"); {
		case line == "ok":
			return answer, nil
		case !strings.HasPrefix(line, "="):
			return nil, fmt.Errorf("HBase's client, %s %s: %s", verb, table, line)
		}
		fields := strings.Split(line[1:], "\t")
		for i, field := range fields {
			fields[i] = string(hbase.ParsePrintable(field))
		}
		answer = append(answer, fields)
	}
}
