package sidecar_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/riffle-mr/riffle/internal/sidecar"
)

// fileStore keeps a table in a file, and fails as the option fault tells it to.
type fileStore struct{ sidecar.Monitor }

func (fileStore) Describe(_ context.Context, table *sidecar.URL, access sidecar.Access) (*sidecar.Description, error) {
	return &sidecar.Description{Key: []string{string(access)}}, table.Allow("fault")
}

func (fileStore) Splits(_ context.Context, table *sidecar.URL) ([]*sidecar.URL, error) {
	return []*sidecar.URL{table.With("stop", "a b"), table.With("start", "a b")}, nil
}

func (fileStore) Read(_ context.Context, table *sidecar.URL, w io.Writer) error {
	content, err := os.ReadFile(table.Path)
	if err != nil {
		return err
	}
	if table.Get("fault") == "slow" {
		time.Sleep(300 * time.Millisecond)
	}
	if _, err = w.Write(content); err == nil && table.Get("fault") == "cut" {
		return errors.New("the connection broke")
	}
	return err
}

func (s fileStore) Write(_ context.Context, table *sidecar.URL, rows *sidecar.Rows) error {
	var content []byte
	for rows.Next() {
		if string(rows.Line()) == "bad" {
			return rows.Errorf("a bad row")
		}
		content = append(append(content, rows.Line()...), '\n')
	}
	switch fault := table.Get("fault"); {
	case rows.Err() != nil:
		return rows.Err()
	case fault == "unknown":
		return fmt.Errorf("no reply: %w", sidecar.ErrUnknownOutcome)
	case fault == "bare" && rows.Bare():
		return errors.New("bare input")
	}
	s.Counters.Add("File", "Rows, written", rows.Count())
	return os.WriteFile(table.Path, content, 0o600)
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"x-io": func() {
		sidecar.Main(sidecar.Program{Scheme: "x", New: func(m sidecar.Monitor) sidecar.Store { return fileStore{m} }})
	}})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script"})
}
