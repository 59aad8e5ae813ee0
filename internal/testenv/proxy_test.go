package testenv

import (
	"io"
	"net"
	"testing"
)

func TestEachFaultStrikesOnce(t *testing.T) {
	echo, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer echo.Close()
	go func() {
		for conn, err := echo.Accept(); err == nil; conn, err = echo.Accept() {
			go func() { _, _ = io.Copy(conn, conn); _ = conn.Close() }()
		}
	}()
	proxy := NewProxy(t, echo.Addr().String())
	ask := func(want string) {
		t.Helper()
		conn, err := net.Dial("tcp", proxy.Addr)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		_, _ = io.WriteString(conn, "COMMIT")
		if got, _ := io.ReadAll(io.LimitReader(conn, 6)); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	proxy.DropReplyTo("MIT")
	ask("")
	ask("COMMIT")
	proxy.CutAfterReceiving(8)
	ask("COMMIT")
	ask("CO")
	ask("COMMIT")
	if proxy.Faults() != 2 {
		t.Errorf("%d faults struck, want 2", proxy.Faults())
	}
}
