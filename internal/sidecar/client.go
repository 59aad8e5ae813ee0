package sidecar

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/riffle-mr/riffle/internal/lines"
	"github.com/riffle-mr/riffle/internal/proc"
	"github.com/riffle-mr/riffle/internal/status"
)

// A Client calls side-cars, whatever they are written in.
type Client struct {
	Path []string // directories searched before PATH
	Env  []string // added to the side-car's environment
	Monitor
}

// Find returns the path of the side-car of a scheme.
func (c Client) Find(scheme string) (string, error) {
	// No working directory: a side-car is handed passwords, so it must be one that was installed.
	program, err := proc.Find(Executable(scheme), os.DevNull, c.Path...)
	if err != nil {
		return "", fmt.Errorf("%s:// needs the side-car %s, which is neither beside riffle nor on PATH", scheme, Executable(scheme))
	}
	return program, nil
}

// Describe checks a table and returns its description.
func (c Client) Describe(ctx context.Context, table *URL, access Access) (*Description, error) {
	var out bytes.Buffer
	if err := c.Call(ctx, "describe", table, []string{string(access)}, &out); err != nil {
		return nil, err
	}
	description := new(Description)
	if err := json.Unmarshal(out.Bytes(), description); err != nil {
		return nil, fmt.Errorf("%s describe did not print a description in JSON: %w", Executable(table.Scheme), err)
	}
	return description, nil
}

// Splits returns the splits of a table.
func (c Client) Splits(ctx context.Context, table *URL) ([]*URL, error) {
	var out bytes.Buffer
	if err := c.Call(ctx, "splits", table, nil, &out); err != nil {
		return nil, err
	}
	var splits []*URL
	for line := range strings.Lines(out.String()) {
		split, err := ParseURL(strings.TrimRight(line, "\r\n"))
		if err != nil {
			return nil, fmt.Errorf("line %d of %s splits: %w", len(splits)+1, Executable(table.Scheme), err)
		}
		splits = append(splits, split)
	}
	return splits, nil
}

// Call runs a verb, passing its progress and counters to the Monitor. A password
// must be in a file that the URL names. If the side-car fails, the error is a
// *CallError.
func (c Client) Call(ctx context.Context, verb string, table *URL, args []string, stdout io.Writer) error {
	program, err := c.Find(table.Scheme)
	if err != nil {
		return err
	}
	stderr, pipe := io.Pipe()
	said := make(chan string)
	go func() { said <- c.listen(stderr) }()
	var exit *proc.ExitError
	// A side-car that is told to stop may yet commit, so its own exit status has
	// the last word, and the context does not reach proc.Run.
	release := func() bool { return false }
	if err = context.Cause(ctx); err == nil {
		err = proc.Run(context.WithoutCancel(ctx), proc.Command{
			Argv:    append([]string{Executable(table.Scheme), verb, table.String()}, args...),
			Path:    program,
			Env:     slices.Concat(os.Environ(), c.Env, []string{ProgressVariable + "=1"}),
			Stdout:  stdout,
			Stderr:  pipe,
			Group:   true, // or Ctrl-C would reach it twice, and it would not wait for its commit
			Started: func(p *os.Process) { release = context.AfterFunc(ctx, func() { terminate(p) }) },
		})
	}
	release()
	_ = pipe.Close()
	message := <-said
	if errors.As(err, &exit) {
		return &CallError{Call: Executable(table.Scheme) + " " + verb, Exit: exit, Message: message}
	}
	if message != "" {
		c.Meter.Note(message)
	}
	return err
}

// terminate asks a side-car to stop, and kills it if it has not by the end of its grace period.
func terminate(p *os.Process) {
	_ = p.Signal(syscall.SIGTERM)
	time.AfterFunc(gracePeriod+time.Second, func() { _ = p.Kill() })
}

// A CallError is the failure of a side-car.
type CallError struct {
	Call    string // "mysql-io write"
	Exit    *proc.ExitError
	Message string // the end of its standard error
}

func (e *CallError) Error() string {
	switch {
	case e.Message == "":
		return fmt.Sprintf("%s: %v", e.Call, e.Exit)
	case e.Exit.Signal != 0:
		return fmt.Sprintf("%s\n%s: %v", e.Message, e.Call, e.Exit)
	}
	return e.Message
}

// Undecided reports whether the side-car ended without knowing, or without the
// chance to say, whether its write was committed.
func (e *CallError) Undecided() bool {
	return e.Exit.Code == ExitUnknownOutcome || e.Exit.Code > 128
}

// listen hands reporter lines to the Monitor, and returns the last other lines.
func (c Client) listen(stderr *io.PipeReader) string {
	var kept status.Tail
	var shown progress
	for in := lines.NewReader(stderr, lines.LF); in.Next(); {
		line := string(in.Line())
		if report, ok := strings.CutPrefix(line, reporterPrefix); ok {
			c.take(report, &shown)
		} else {
			kept.Add(line)
		}
	}
	_ = stderr.Close()
	return strings.TrimSpace(kept.String())
}

func (c Client) take(report string, shown *progress) {
	kind, text, _ := strings.Cut(report, ":")
	switch kind + ":" {
	case noteLine:
		c.Meter.Note(text)
	case progressLine:
		var now progress
		if json.Unmarshal([]byte(text), &now) != nil {
			return
		}
		if now.Phase != shown.Phase || now.Total != shown.Total {
			c.Meter.Begin(now.Phase, now.Unit, now.Total)
			shown.Done = 0
		}
		c.Meter.Add(now.Done - shown.Done)
		*shown = now
	case counterLine:
		if fields := strings.Split(text, ","); len(fields) == 3 && c.Counters != nil {
			if n, err := strconv.ParseInt(fields[2], 10, 64); err == nil {
				c.Counters.Add(fields[0], fields[1], n)
			}
		}
	}
}
