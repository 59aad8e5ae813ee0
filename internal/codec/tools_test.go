//go:build services

package codec

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func filter(t *testing.T, command string, input []byte) []byte {
	t.Helper()
	argv := strings.Fields(command)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		t.Fatalf("%s: %v: %s", command, err, &stderr)
	}
	return out
}

// The codecs that Hadoop has in pure Java meet it in localrun/input's tests.
func TestToolsAgree(t *testing.T) {
	far := noise(3, 40_000)
	mixed := slices.Concat(sample(10, 5*zstdWindow), noise(4, 300_000), make([]byte, 100_000), far, far)
	for c, commands := range map[*Codec][]string{
		Gzip: {"gzip"},
		Zstd: {"zstd", "zstd --long"},
		Lzop: {"lzop", "lzop -1 --crc32", "lzop -7 --no-checksum"},
	} {
		for _, plain := range [][]byte{nil, []byte("aaaaaaaaaaaaaaaab"), mixed} {
			if got := filter(t, commands[0]+" -dc", compress(t, c, plain)); !bytes.Equal(got, plain) {
				t.Errorf("%s read our %d bytes as %d", commands[0], len(plain), len(got))
			}
			for _, command := range commands {
				if got, err := decompress(c, filter(t, command+" -c", plain)); err != nil || !bytes.Equal(got, plain) {
					t.Errorf("we read the %d bytes of %s as %d: %v", len(plain), command, len(got), err)
				}
			}
		}
	}
}
