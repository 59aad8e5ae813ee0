package sqoop

import (
	"strings"
	"testing"
)

func TestJDBC(t *testing.T) {
	j, err := parseJDBC("jdbc:mysql://h:1/db?useUnicode=true&amp;user=u&password=a%26b&useSSL=false&tinyInt1isBit=false" +
		"&zeroDateTimeBehavior=CONVERT_TO_NULL&serverTimezone=GMT%2B8&odd=1")
	if err != nil {
		t.Fatal(err)
	}
	if j.server.String() != "mysql://u@h:1/db?tls=false" || j.password != "a&b" || !j.tinyIntIsNumber || !j.zeroDateIsNull || len(j.unknown) != 1 {
		t.Errorf("got %v, %+v", j.server, j)
	}
	if j, err := parseJDBC("jdbc:mysql://h:1/db?user=admin@server&password=a@b"); err != nil || j.server.User != "admin@server" {
		t.Errorf("a user with an @ gave %+v, %v", j, err)
	}
	for text, want := range map[string]string{
		"jdbc:oracle:thin:scott/secret@h":                    "jdbc:oracle is not supported",
		"mysql://u:secret@h/db":                              "must look like",
		"jdbc:mysql://h/db;password=secret":                  "question mark",
		"jdbc:mysql://u:12?secret=y@h/db":                    "%3F",
		"jdbc:mysql://h/db?password=a&secret":                "%26",
		"jdbc:mysql://h/db?trustCertificateKeyStoreUrl=file": "tls-ca",
	} {
		if _, err := parseJDBC(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzJDBC(f *testing.F) {
	f.Add("//u:p@h:1/db?password=x&sslMode=REQUIRED")
	f.Fuzz(func(t *testing.T, text string) {
		if j, err := parseJDBC("jdbc:mysql:" + text); err == nil && j.server.Get("password") != "" {
			t.Fatalf("%v shows the password", j.server)
		}
	})
}
