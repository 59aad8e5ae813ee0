//go:build services

package sidecar_test

import (
	"os"
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestHadoop(t *testing.T) {
	testenv.YARN(t)
	variables := testenv.QuickJVM()
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "HADOOP_") || strings.HasPrefix(variable, "JAVA_HOME=") || strings.HasPrefix(variable, "HOME=") {
			variables = append([]string{variable}, variables...)
		}
	}
	runScripts(t, "testdata/cluster", variables...)
}
