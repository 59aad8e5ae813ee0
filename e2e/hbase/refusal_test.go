//go:build services

package hbase

import (
	"context"
	"errors"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	hbasepeer "github.com/riffle-mr/riffle/hack/peers/hbase"
	"github.com/riffle-mr/riffle/internal/hbase"
	"github.com/riffle-mr/riffle/internal/testenv"
)

// failureLimit is the promise to users, so it is the one clock in these tests.
const failureLimit = 15 * time.Second

// listen returns a port of the test's own that accepts connections and says nothing.
func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestFailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	table, disabled := newTable(t, "f g"), newTable(t, "f")
	disabled.Disable()
	silent, closed := listen(t), listen(t)
	closed.Close()

	var waiting sync.WaitGroup
	defer waiting.Wait()
	for url, cause := range map[string]string{
		"hbase://" + silent.Addr().String() + "/t?columns=f:a": "cannot reach ZooKeeper at " + silent.Addr().String(),
		"hbase://" + closed.Addr().String() + "/t?columns=f:a": "cannot reach ZooKeeper at " + closed.Addr().String(),
		table.URL("columns=f:a&znode=/elsewhere"):              "has no HBase under /elsewhere",
		testenv.HBase(t) + "/absent?columns=f:a":               "table absent does not exist",
		testenv.HBase(t) + "/absent:t?columns=f:a":             "table absent:t does not exist",
		disabled.URL("columns=f:a"):                            "is disabled",
		table.URL("columns=f:a,h:a"):                           `no column family "h"; it has f, g`,
	} {
		for _, command := range []*shell{script(t, `hbase-io read "$1"`, url), write(t, url, "")} {
			waiting.Go(func() {
				start := time.Now()
				if err := command.Run(); err == nil || time.Since(start) > failureLimit {
					t.Errorf("%s: got %v after %v", url, err, time.Since(start))
				}
				if command.said(cause); strings.Count(command.stderr.String(), "\n") != 1 {
					t.Errorf("%s: the message is not one line:\n%s", url, &command.stderr)
				}
			})
		}
	}

	quorum := strings.Replace(table.URL("columns=f:a"), "//", "//"+closed.Addr().String()+","+silent.Addr().String()+",", 1)
	expectText(t, read(t, quorum), "")
}

func TestKerberosIsNamed(t *testing.T) {
	t.Parallel()
	secured, err := hbasepeer.Do(testenv.HBase(t), "secured", "unused")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), failureLimit)
	defer cancel()
	client := connect(t, testenv.HBase(t), func(string) string { return secured[0][0] })
	if _, err := client.Open(ctx, hbase.TableName{Namespace: "default", Name: "t"}); !errors.Is(err, hbase.ErrKerberos) {
		t.Errorf("got %v, want %v", err, hbase.ErrKerberos)
	}

	script(t, `echo '<configuration><property><name>hbase.security.authentication</name><value>kerberos</value></property></configuration>' >hbase-site.xml
		HBASE_CONF_DIR=. hbase-io read 'hbase:///t?format=cells'`).fails("Kerberos", "does not support")
}
