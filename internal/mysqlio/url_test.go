package mysqlio

import (
	"strings"
	"testing"

	"github.com/riffle-mr/riffle/internal/sidecar"
)

func parse(t *testing.T, raw string) *sidecar.URL {
	t.Helper()
	u, err := sidecar.ParseURL(raw)
	if err != nil {
		t.Fatal(err)
	}
	return u
}

func TestAddresses(t *testing.T) {
	for raw, want := range map[string]string{
		"mysql://u@db/d/t":               "db:3306",
		"mysql://u@db:33/d/t":            "db:33",
		"mysql://u@/d/t":                 "localhost:3306",
		"mysql://u@[::1]/d/t":            "[::1]:3306",
		"mysql://u@[::1]:33/d/t":         "[::1]:33",
		"mysql://u@/d/t?socket=/run/sql": "/run/sql",
	} {
		src, err := parseSource(parse(t, raw))
		if err != nil || src.Server.Address != want || src.Server.Database != "d" || src.Table != "t" {
			t.Errorf("%s: got %s, database %s, table %s, %v", raw, src.Server.Address, src.Server.Database, src.Table, err)
		}
	}
}

func TestBadURLs(t *testing.T) {
	reading := func(u *sidecar.URL) error { _, err := parseSource(u); return err }
	writing := func(u *sidecar.URL) error { _, err := parseTarget(u); return err }
	for _, c := range []struct {
		use           func(*sidecar.URL) error
		rest, message string
	}{
		{reading, "db/d", "names no table"},
		{writing, "db/d", "names no table"},
		{reading, "a,b/d/t", "several hosts"},
		{reading, "db/d/t?query=SELECT 1", "both a table and a query"},
		{reading, "db/d?query=SELECT 1&splits=2", "split-by"},
		{reading, "db/d/t?splits=0", "whole number"},
		{reading, "db/d/t?tls=false&tls-ca=ca.pem", "would ignore"},
		{reading, "db/d/t?tls-ca=url.go", "no PEM certificate"},
		{writing, "db/d/t?where=1", "unknown option where"},
		{writing, "db/d/t?mode=merge", "insert, upsert, update, replace"},
		{writing, "db/d/t?key=id", "needs mode=update"},
		{writing, "db/d/t?unmatched=skip", "needs mode=update"},
	} {
		if err := c.use(parse(t, "mysql://u@"+c.rest)); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got %v, want %q", c.rest, err, c.message)
		}
	}
}
