package hbase

import (
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/testenv"
)

func TestAWebServerIsNotZooKeeper(t *testing.T) {
	_, err := locateRole(t.Context(), Config{Quorum: []string{testenv.WrongPort(t)}, Znode: DefaultZnode}, master)
	if err == nil || !strings.Contains(err.Error(), `"HTTP", so another kind of server`) {
		t.Errorf("got %v", err)
	}
}
