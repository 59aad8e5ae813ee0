package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/sidecar"
	"github.com/riffle-mr/riffle/internal/status"
	"github.com/riffle-mr/riffle/localrun/input"
)

// call returns the verb and the arguments that publish the output in dir. Local
// part files are the last arguments: if parts is not empty, the caller adds
// those of that directory.
func (p *Publish) call(dir string) (verb string, args []string, parts string) {
	path, local := localPath(dir)
	cut := fmt.Sprintf("-b%d-", p.Trim+1)
	switch {
	case p.Description.Staged && local:
		return "commit", []string{path}, ""
	case p.Description.Staged:
		return "commit", []string{dir}, ""
	case local && p.Trim == 0:
		return "write", nil, path
	case local:
		return "write", []string{"--", "cut", cut}, path
	case p.Trim == 0 && p.Description.HDFS && sidecar.Scheme(dir) == "hdfs":
		return "write", []string{dir}, ""
	}
	// The empty _SUCCESS keeps the pattern from matching nothing. Hadoop itself needs bash.
	rows := hadoopFS + " -cat " + shell.Quote(input.Escape(dir)+"/{part-*,_SUCCESS}")
	if p.Trim > 0 {
		rows += " | cut " + cut
	}
	return "write", []string{"--", "bash", "-o", "pipefail", "-c", rows}, ""
}

// commandLine returns the shell's spelling of the call, by program, for a URL of the table.
func (p *Publish) commandLine(program string, table *sidecar.URL, dir string) string {
	verb, args, parts := p.call(dir)
	line := shell.Quote(append([]string{program, verb, table.String()}, args...)...)
	if parts != "" {
		line += " " + shell.Quote(parts) + "/part-*"
	}
	return line
}

// publish runs a step's publishing, on this machine or as a job.
func (p *Plan) publish(ctx context.Context, publish *Publish) (*status.Result, error) {
	if publish.Job != nil {
		result, err := p.engine.run(ctx, publish.Job, true)
		if err == nil {
			result.Name, result.Output = "publish", publish.Table.Table()
		}
		return result, err
	}
	verb, args, parts := publish.call(publish.Dir)
	if parts != "" {
		files, err := partFiles(parts)
		if err != nil {
			return nil, err
		}
		args = append(args, files...)
	}
	result := &status.Result{Name: "publish", Output: publish.Table.Table(), Start: time.Now()}
	client := sidecar.Client{Path: p.options.Path, Env: p.options.sidecarEnv(1), Monitor: sidecar.Monitor{Meter: p.options.Meter, Counters: new(status.Counters)}}
	if err := client.Call(ctx, verb, publish.Table, args, nil); err != nil {
		return nil, err
	}
	result.End, result.Counters = time.Now(), client.Counters.List()
	return result, nil
}

// partFiles lists a job's output. If it has no part, it is given an empty one:
// with no files a side-car would read standard input, and part-* would match nothing.
func partFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "part-") {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	if len(files) > 0 {
		return files, nil
	}
	empty := filepath.Join(dir, firstPart)
	return []string{empty}, os.WriteFile(empty, nil, 0o600)
}

const firstPart = "part-00000"
