package sidecar

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func mustParse(t *testing.T, raw string) *URL {
	t.Helper()
	u, err := ParseURL(raw)
	if err != nil {
		t.Fatalf("%s: %v", raw, err)
	}
	return u
}

func TestCanonicalForm(t *testing.T) {
	for raw, want := range map[string]string{
		"mysql://root:secret@db:3306/shop/user?columns=id,name": "mysql://root@db:3306/shop/user?columns=id,name",
		"MySQL://root:p@ss@[::1]:3306/d/t?password=again":       "mysql://root@[::1]:3306/d/t",
		"hbase://zk1:2181,zk2:2181/ns:t?columns=a:b":            "hbase://zk1:2181,zk2:2181/ns:t?columns=a:b",
		"mysql://db:1/d/t?where=mail='a@b.c'&password=p@ss":     "mysql://db:1/d/t?where=mail=%27a%40b.c%27",
		"hbase://zk/t?prefix=a@b.c":                             "hbase://zk/t?prefix=a%40b.c",
		"hbase:///t?":                                           "hbase:///t",
		`mysql://db/d/表?where=a+1='x y'#${z}%26"`:               "mysql://db/d/%E8%A1%A8?where=a+1=%27x%20y%27%23%24%7Bz%7D%26%22",
	} {
		if got := mustParse(t, raw).String(); got != want {
			t.Errorf("%s:\n got %s\nwant %s", raw, got, want)
		}
	}
}

func TestBadURLsAreExplainedWithoutThePassword(t *testing.T) {
	for raw, want := range map[string]string{
		"root:secret@db/d/t":                     "starts with its scheme",
		"mysql://root:secret/x@db/d/t":           "write / as %2F",
		"mysql://root:12/secret@db/d/t":          "write / as %2F",
		"mysql://root:secret?x@db/d/t":           "? as %3F",
		"mysql://root:12?secret@db/d/t":          "? as %3F",
		"mysql://root:secret%@db/d/t":            "password of the table URL has a bare %",
		"mysql://db/d/t?password=a&secret":       "write & as %26",
		"mysql://r:secret@db/d/t?where=a like %": "option where of the table URL has a bare %",
		"mysql://r:secret@db/d/t?a=1&a=2":        "option a twice",
	} {
		_, err := ParseURL(raw)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", raw, err, want)
		}
	}
}

// Whatever a password holds, it is read whole or the URL is refused in fixed words.
func TestNoPartOfAPasswordIsShown(t *testing.T) {
	pieces := []string{"77", "zz", "?", "/", "@", "#", "=", "&", ":", "%", "'", "?zz="}
	passwords := []string{""}
	for i := 0; len(passwords) < 25_000; i++ {
		for _, piece := range pieces {
			passwords = append(passwords, passwords[i]+piece)
		}
	}
	for _, form := range []string{"x://u:%s@db/d/t", "x://u:%s@db:1/d/t?a=b", "x://u:%s@db", "x://u:%s@/t", "x://u@db:1/t?a=b&password=%s"} {
		for _, password := range passwords {
			u, err := ParseURL(fmt.Sprintf(form, password))
			if shown := fmt.Sprint(u, err); strings.Contains(shown, "77") || strings.Contains(shown, "zz") {
				t.Fatalf("%s shows %s", fmt.Sprintf(form, password), shown)
			}
		}
	}
}

func TestNoFormatVerbShowsThePassword(t *testing.T) {
	u := mustParse(t, "mysql://root:secret@db/d/t")
	if text := fmt.Sprintf("%v %+v %#v", u, *u, *u); strings.Contains(text, "secret") {
		t.Error(text)
	}
}

func TestOptions(t *testing.T) {
	u := mustParse(t, "x://h/t?mode=odd&n=7&password-file=f")
	if err := u.Allow("mode", "n"); err != nil {
		t.Error(err)
	}
	if err := u.Allow("mode"); err == nil || !strings.Contains(err.Error(), "unknown option n") {
		t.Errorf("got %v", err)
	}
	if _, err := u.Choice("mode", "insert", "upsert"); err == nil {
		t.Error("mode=odd was accepted")
	}
	if _, err := u.Int("n", 1, 1, 6); err == nil {
		t.Error("n=7 was accepted")
	}
	if changed := u.With("n", "8"); u.Get("n") != "7" || changed.Get("n") != "8" {
		t.Errorf("With gave %s and left %s", changed, u)
	}
}

func TestPasswordSources(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	if err := os.WriteFile(file, []byte("\ufeff file \r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("X_PWD", "env")
	for raw, want := range map[string]string{
		"x://u@h/t":                             "env",
		"x://u:@h/t":                            "",
		"x://u@h/t?password-file=" + file:       " file ",
		"x://u:a%2Fb@h/t?password-file=" + file: "a/b",
	} {
		if got, err := mustParse(t, raw).Password(); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", raw, got, err, want)
		}
	}
}

func TestPasswordSpan(t *testing.T) {
	for arg, want := range map[string]string{
		"mysql://root:p@ss@db:1/d/t": "p@ss",
		"mysql://root@db:1/d/t?a=@":  "",
		"mysql://db/d/t?password=pw": "pw",
		"--password=pw":              "pw",
		"a:b@c":                      "",
	} {
		if from, to := passwordSpan(arg, false); arg[from:to] != want {
			t.Errorf("%s: got %q, want %q", arg, arg[from:to], want)
		}
	}
}

func TestPasswordFlag(t *testing.T) {
	for arg, want := range map[string]bool{"--password": true, "–password": true, "\u00a0-password": true, "--password-file": false} {
		if isPasswordFlag(arg) != want {
			t.Errorf("%q: want %v", arg, want)
		}
	}
}

func FuzzURL(f *testing.F) {
	f.Add("mysql://root:pw@db:3306/d/t?columns=a,b", "a'\x00\xff&=%")
	f.Add("hbase://zk1:1,zk2:2/ns:t", "")
	f.Fuzz(func(t *testing.T, raw, value string) {
		passwordSpan(raw, false)
		u, err := ParseURL(raw)
		if err != nil {
			return
		}
		u = u.With("start", value)
		u.password = nil
		if again := mustParse(t, u.String()); !reflect.DeepEqual(again, u) {
			t.Fatalf("%#v came back as %#v", u, again)
		}
	})
}

func TestAPatternIsNotTakenForAnEscape(t *testing.T) {
	for _, where := range []string{"day LIKE '%2024'", `host LIKE "%25.%de"`} {
		if u, err := ParseURL("x://h/t?where=" + where); err == nil || !strings.Contains(err.Error(), "%25") {
			t.Errorf("%s gave %v, %v", where, u, err)
		}
	}
	for _, where := range []string{"day LIKE '%252024%26'", "day%20LIKE%20'%252024%26'"} {
		if got := mustParse(t, "x://h/t?where="+where).Get("where"); got != "day LIKE '%2024&'" {
			t.Errorf("%s gave %s", where, got)
		}
	}
}
