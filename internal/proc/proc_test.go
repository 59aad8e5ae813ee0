package proc

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

func feed(n int) func(*os.File) error {
	return func(w *os.File) error {
		_, err := w.Write(make([]byte, n))
		return err
	}
}

func discard(r *os.File) error {
	_, err := io.Copy(io.Discard, r)
	return err
}

func TestOutcomes(t *testing.T) {
	errOurs := errors.New("ours")
	for name, test := range map[string]struct {
		script string
		c      Command
		want   error
	}{
		"success":          {"cat", Command{Feed: feed(5 << 20), Drain: discard}, nil},
		"unread":           {"true", Command{Feed: feed(10)}, ErrUnreadInput},
		"unread, large":    {"true", Command{Feed: feed(5 << 20), Slack: 100}, ErrUnreadInput},
		"unread, in slack": {"true", Command{Feed: feed(10), Slack: 10}, nil},
		"ignored status":   {"exit 3", Command{IgnoreStatus: true}, nil},
		"drain fails":      {"sleep 60; true", Command{Group: true, Drain: func(*os.File) error { return errOurs }}, errOurs},
	} {
		test.c.Argv = []string{"sh", "-c", test.script}
		if err := Run(t.Context(), test.c); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", name, err, test.want)
		}
	}
}

func TestExitError(t *testing.T) {
	for script, want := range map[string]ExitError{"exit 3": {Code: 3}, "kill -9 $$": {137, syscall.SIGKILL}} {
		err := Run(t.Context(), Command{Argv: []string{"sh", "-c", script}, Feed: feed(5 << 20), Drain: discard})
		if got, ok := errors.AsType[*ExitError](err); !ok || *got != want {
			t.Errorf("%s: got %v, want %v", script, err, &want)
		}
	}
}

func TestChildNeverSeesTheEndOfAFailedFeed(t *testing.T) {
	var out bytes.Buffer
	err := Run(t.Context(), Command{
		Argv: []string{"sh", "-c", "read -r line; echo committed"}, Stdout: &out,
		Feed: func(*os.File) error { return io.ErrUnexpectedEOF },
	})
	if !errors.Is(err, io.ErrUnexpectedEOF) || out.Len() > 0 {
		t.Fatalf("error %v, output %q", err, &out)
	}
}

func TestFindPrefersTheWorkingDirectory(t *testing.T) {
	dir := t.TempDir()
	want := filepath.Join(dir, "cat")
	if err := os.WriteFile(want, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := Find("cat", dir); got != want {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Find("no-such-program", dir); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}
