package streaming

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain lets the test executable stand in for a job.
func TestMain(m *testing.M) {
	if os.Getenv("STREAMING_TEST_JOB") != "" {
		Main(Job{Map: echo.Map, Reduce: Sum, Help: "Adds up.", Version: "1.2"})
	}
	m.Run()
}

func TestCommandLine(t *testing.T) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	const mark = BrokenMark + "\n"
	for _, c := range []struct {
		command, attempt, input string
		status                  int
		stdout, stderr          string
	}{
		{command: "./add-mapper", input: "a\t1\na\t2\n", stdout: "a\t1\na\t2\n"},
		{command: "./add-reducer", input: "a\t1\na\t2\n", stdout: "a\t3\n"},
		{command: "add-mapper reduce", input: "a\t1\na\t2\n", stdout: "a\t3\n"},
		{command: "add --version", stdout: "add 1.2\n"},
		{command: "add-reducer --help", stdout: "Adds up.\n\nUsage:\n  add map < INPUT"},
		{command: "add", status: 2, stdout: mark, stderr: "map or reduce"},
		{command: "add map file.txt", status: 2, stdout: mark, stderr: "standard input"},
		{command: "add map --bad", status: 2, stdout: mark, stderr: "-bad"},
		{command: "add reduce", input: "a\tx\n", status: 1, stdout: mark, stderr: `add: input record 1, "a"`},
		{command: "add map", input: "a\n" + mark, status: 1, stdout: mark, stderr: "earlier program"},
		{command: "add reduce", attempt: "1", input: "a\t1\nb\tx\n", status: 1, stderr: "reporter:status:failed on input record 2\nadd: "},
		{command: "add reduce", attempt: "1", input: "b\t1\na\t1\nb\t1\n", stdout: "b\t1\na\t1\nb\t1\n"},
	} {
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), executable)
		cmd.Args, cmd.Env = strings.Fields(c.command), append(os.Environ(), "STREAMING_TEST_JOB=1", attemptVariable+"="+c.attempt)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.input), &stdout, &stderr
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != c.status || !strings.HasPrefix(stdout.String(), c.stdout) ||
			c.stdout == "" && stdout.Len() > 0 || !strings.Contains(stderr.String(), c.stderr) {
			t.Errorf("%s: %v\nstdout: %.200q\nstderr: %q", c.command, err, &stdout, &stderr)
		}
	}
}
