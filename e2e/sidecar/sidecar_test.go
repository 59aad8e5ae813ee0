// Package sidecar_test runs jobs through tsv-io, a side-car written in shell.
package sidecar_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/riffle-mr/riffle/internal/testenv"
)

// runScripts runs the scripts in dir, passing on the named variables.
func runScripts(t *testing.T, dir string, variables ...string) {
	t.Helper()
	testdata, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	bin := testenv.Bin(t, "riffle", "salary-mapper", "selfjoin")
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, variables...)
			env.Setenv("PATH", strings.Join([]string{bin, testdata, os.Getenv("PATH")}, string(os.PathListSeparator)))
			return nil
		},
	})
}

func TestLocalEngine(t *testing.T) { runScripts(t, "testdata/script") }
