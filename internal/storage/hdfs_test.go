//go:build services

package storage

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/colinmarc/hdfs/v2"

	"github.com/riffle-mr/riffle/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// hdfsDir makes a directory for one test under uri.
func hdfsDir(t *testing.T, uri string) (FS, string) {
	t.Helper()
	fsys, dir, err := Resolve(t.Context(), uri+"/tmp/"+testenv.Unique("storage"))
	must(t, err)
	must(t, fsys.MkdirAll(dir))
	t.Cleanup(func() { must(t, fsys.RemoveAll(dir)) })
	return fsys, dir
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func put(fsys FS, name string, data []byte) error {
	w, err := fsys.Create(name)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return cmp.Or(err, w.Close())
}

func wantContent(t *testing.T, fsys FS, name string, want []byte) {
	t.Helper()
	file, err := fsys.Open(name)
	must(t, err)
	defer file.Close()
	if got, err := io.ReadAll(file); err != nil || !bytes.Equal(got, want) {
		t.Fatalf("%s: read %d bytes (%v), which are not the %d written", name, len(got), err, len(want))
	}
}

func command(t *testing.T, stdin []byte, name string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(os.Environ(), testenv.QuickJVM()...), bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return out
}

func TestHDFSAgreesWithHadoop(t *testing.T) {
	fsys, dir := hdfsDir(t, testenv.HDFS(t))
	data := noise(300_001)
	command(t, data, "hadoop", "fs", "-D", "dfs.blocksize=32k", "-put", "-", dir+"/theirs")
	wantContent(t, fsys, dir+"/theirs", data)

	small := fsys.(hdfsFS)
	small.namenode = &namenode{client: small.client, fileSettings: fileSettings{1, 64 << 10, 0o027}}
	must(t, put(small, dir+"/ours é", data))
	if !bytes.Equal(command(t, nil, "hadoop", "fs", "-cat", dir+"/ours*"), data) {
		t.Error("Hadoop reads other bytes than were written")
	}
	info, err := fsys.Stat(dir + "/ours é")
	must(t, err)
	if size := info.(*hdfs.FileInfo).BlockSize(); info.Mode() != 0o640 || size != 64<<10 {
		t.Errorf("mode %v and block size %d are not the client's settings", info.Mode(), size)
	}

	file, err := fsys.Open(dir + "/theirs")
	must(t, err)
	defer file.Close()
	var readers sync.WaitGroup
	for seed := range uint64(4) {
		readers.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 15 {
				at, p := random.IntN(len(data)+100), make([]byte, 1+random.IntN(1<<random.IntN(17)))
				n, err := file.ReadAt(p, int64(at))
				want := data[min(at, len(data)):min(at+len(p), len(data))]
				if !bytes.Equal(p[:n], want) || (n < len(p)) != errors.Is(err, io.EOF) {
					t.Errorf("ReadAt(%d bytes, %d) = %d, %v, or the wrong bytes", len(p), at, n, err)
				}
			}
		})
	}
	readers.Wait()
}

func TestHDFSNames(t *testing.T) {
	fsys, dir := hdfsDir(t, testenv.HDFS(t))
	must(t, put(fsys, dir+"/b", []byte("b")))
	must(t, put(fsys, dir+"/a", nil))
	_, missing := fsys.Open(dir + "/none")
	_, unlisted := fsys.ReadDir(dir + "/none")
	for i, c := range []struct{ got, want error }{
		{put(fsys, dir+"/b", nil), fs.ErrExist},
		{fsys.Rename(dir+"/a", dir+"/b"), fs.ErrExist},
		{fsys.Rename(dir+"/none", dir+"/c"), fs.ErrNotExist},
		{missing, fs.ErrNotExist},
		{unlisted, fs.ErrNotExist},
		{fsys.RemoveAll(dir + "/none"), nil},
		{fsys.MkdirAll("/hbase/" + testenv.Unique("forbidden")), fs.ErrPermission},
	} {
		if !errors.Is(c.got, c.want) {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
	wantMessage(t, missing, testenv.HDFS(t)+dir+"/none")
	wantContent(t, fsys, dir+"/a", nil)
	wantContent(t, fsys, dir+"/b", []byte("b"))
	if entries, err := fsys.ReadDir(dir); err != nil || len(entries) != 2 || entries[0].Name() != "a" {
		t.Errorf("ReadDir = %v, %v", entries, err)
	}

	home, name, err := ResolveIn(t.Context(), "hdfs:///", "x")
	must(t, err)
	if got, want := home.URI(name), testenv.HDFS(t)+"/user/"+home.(hdfsFS).client.User()+"/x"; got != want {
		t.Errorf("a relative name is %s, want %s", got, want)
	}
}

func TestHDFSRefusesErasureCoding(t *testing.T) {
	fsys, dir := hdfsDir(t, testenv.HDFS(t))
	command(t, nil, "hdfs", "ec", "-setPolicy", "-path", dir)
	wantMessage(t, put(fsys, dir+"/new", []byte("x")), "erasure coding")
	if _, err := fsys.Stat(dir + "/new"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the refused file is left: %v", err)
	}
	must(t, fsys.(hdfsFS).client.CreateEmptyFile(dir+"/old"))
	_, err := fsys.Open(dir + "/old")
	wantMessage(t, err, "erasure coding")
}

func TestHDFSRenameSurvivesALostReply(t *testing.T) {
	t.Parallel()
	proxy := testenv.NewProxy(t, strings.TrimPrefix(testenv.HDFS(t), "hdfs://"))
	direct, dir := hdfsDir(t, testenv.HDFS(t))
	must(t, put(direct, dir+"/a", []byte("a")))
	fsys, _, err := Resolve(t.Context(), "hdfs://"+proxy.Addr)
	must(t, err)
	proxy.DropReplyTo("rename2")
	must(t, fsys.Rename(dir+"/a", dir+"/b"))
	if wantContent(t, direct, dir+"/b", []byte("a")); proxy.Faults() != 1 {
		t.Error("no reply was lost")
	}
}

func TestHDFSBrokenDatanodeConnection(t *testing.T) {
	t.Parallel()
	direct, dir := hdfsDir(t, testenv.HDFS(t))
	data := noise(4 << 20)
	must(t, put(direct, dir+"/whole", data))

	var proxy atomic.Pointer[testenv.Proxy]
	node := *direct.(hdfsFS).namenode
	var err error
	node.client, err = hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{node.authority},
		User:      node.client.User(),
		DatanodeDialFunc: func(ctx context.Context, network, address string) (net.Conn, error) {
			if proxy.Load() == nil {
				proxy.Store(testenv.NewProxy(t, address))
				proxy.Load().CutAfterReceiving(1 << 20)
			}
			return dialWithin(hdfsPatience)(ctx, network, proxy.Load().Addr)
		},
	})
	must(t, err)
	defer node.client.Close()
	fsys := hdfsFS{&node, t.Context()}

	wantContent(t, fsys, dir+"/whole", data)
	proxy.Load().CutAfterSending(1 << 20)
	wantMessage(t, put(fsys, dir+"/cut", data), dir+"/cut")
	if _, err := fsys.Stat(dir + "/cut"); !errors.Is(err, fs.ErrNotExist) || proxy.Load().Faults() != 2 {
		t.Errorf("after %d faults, Stat of the short file gives %v", proxy.Load().Faults(), err)
	}
}

func TestHDFSWithKerberosAndFailover(t *testing.T) {
	conf := testenv.SecureHDFS(t)
	secure, err := os.ReadFile(conf + "/hdfs-site.xml")
	must(t, err)
	_, address, _ := strings.Cut(string(secure), "rpc-address.secure.nn1</name><value>")
	address, _, _ = strings.Cut(address, "<")
	_, _, err = Resolve(t.Context(), "hdfs://"+address)
	wantMessage(t, err, "needs Kerberos")

	t.Setenv("HADOOP_CONF_DIR", conf)
	t.Setenv("KRB5_CONFIG", conf+"/krb5.conf")
	t.Setenv("KRB5CCNAME", "FILE:"+filepath.Join(t.TempDir(), "tickets"))
	forgetNamenodes()
	t.Cleanup(forgetNamenodes)
	command(t, nil, "kinit", "-k", "-t", conf+"/tester.keytab", "tester")

	fsys, dir := hdfsDir(t, "hdfs://secure")
	data := noise(200_000)
	must(t, put(fsys, dir+"/before", data))

	from, to := "nn2", "nn1"
	if _, _, err := Resolve(t.Context(), "hdfs://"+address); err == nil { // Only the active one answers.
		from, to = to, from
	}
	command(t, nil, "secure-hdfs", "haadmin", "-transitionToStandby", from)
	written := make(chan error, 1)
	go func() { written <- put(fsys, dir+"/during", data) }()
	command(t, nil, "secure-hdfs", "haadmin", "-transitionToActive", to)
	must(t, <-written)

	wantContent(t, fsys, dir+"/before", data)
	if !bytes.Equal(command(t, nil, "secure-hdfs", "dfs", "-cat", dir+"/during"), data) {
		t.Error("Hadoop reads other bytes than were written")
	}
}
