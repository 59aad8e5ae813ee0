package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheShellGetsTheWordsBack(t *testing.T) {
	words := []string{"plain", "", "a b", "it's", `"$HOME" \n`, "~", "*", "#x", "a\nb", "`id`;&|", "{a,b}", "表\xff"}
	out, err := exec.Command("sh", "-c", `printf '%s\0' `+Quote(words...)).Output()
	if want := strings.Join(words, "\x00") + "\x00"; err != nil || string(out) != want {
		t.Errorf("got %q, %v; want %q", out, err, want)
	}
}
