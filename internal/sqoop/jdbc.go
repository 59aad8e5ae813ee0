package sqoop

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/riffle-mr/riffle/internal/sidecar"
)

// A jdbcURL is what --connect says.
type jdbcURL struct {
	server       *sidecar.URL      // with no password; its path is the database
	writeOptions map[string]string // for mysql-io, in an export
	password     string

	tinyIntIsNumber, zeroDateIsNull bool
	unknown                         []string // the names of parameters that were ignored
}

var (
	jdbcPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^jdbc:([a-zA-Z0-9]+):(.*)$`)
	})

	// Riffle's connections are always UTF-8, stream their rows and batch their writes.
	idleParameters = strings.Fields(`useunicode characterencoding charactersetresults connectioncollation
		autoreconnect failoverreadonly maxreconnects connecttimeout sockettimeout tcpkeepalive interactiveclient
		usecursorfetch defaultfetchsize donttrackopenresources nettimeoutforstreamingresults usecompression
		rewritebatchedstatements useserverprepstmts cacheprepstmts prepstmtcachesize prepstmtcachesqllimit
		allowmultiqueries allowpublickeyretrieval allowloadlocalinfile enabledtlsprotocols yearisdatetype
		servertimezone connectiontimezone usetimezone uselegacydatetimecode usejdbccomplianttimezoneshift`)

	sslModes = map[string]string{
		"disabled": "false", "preferred": "preferred", "required": "skip-verify", "verify_ca": "true", "verify_identity": "true",
	}
)

// parseJDBC reads jdbc:mysql://host:port/database?name=value. Its errors quote no value.
func parseJDBC(text string) (*jdbcURL, error) {
	match := jdbcPattern().FindStringSubmatch(strings.TrimSpace(text))
	switch {
	case match != nil && match[1] != "mysql" && match[1] != "mariadb":
		return nil, fmt.Errorf("jdbc:%s is not supported: Riffle reaches only MySQL and MariaDB", match[1])
	case match == nil || !strings.HasPrefix(match[2], "//"):
		return nil, errors.New("it must look like jdbc:mysql://HOST:3306/DATABASE")
	}
	address, query, _ := strings.Cut(match[2], "?")
	if strings.ContainsAny(address, ";&=") {
		return nil, errors.New("parameters follow a question mark: jdbc:mysql://HOST/DATABASE?name=value&name=value")
	}
	// A user may well be called admin@server.
	others := slices.DeleteFunc(strings.Split(query, "&"), func(p string) bool { return strings.HasPrefix(p, "user=") })
	if sidecar.MayEndPassword(address, strings.Join(others, "&")) {
		return nil, errors.New("a password in the URL seems to have a question mark: write it as %3F, or use --password-file or -P")
	}
	server, err := sidecar.ParseURL("mysql:" + strings.TrimSuffix(address, "/"))
	if err != nil {
		return nil, err
	}
	j := &jdbcURL{server: &sidecar.URL{Scheme: "mysql", User: server.User, Host: server.Host, Path: server.Path}, writeOptions: map[string]string{}}
	if j.password, err = server.Password(); err != nil {
		return nil, err
	}
	security := map[string]string{}
	for parameter := range strings.SplitSeq(strings.ReplaceAll(query, "&amp;", "&"), "&") {
		name, value, named := strings.Cut(parameter, "=")
		if decoded, err := url.PathUnescape(value); err == nil {
			value = decoded
		}
		if !named && parameter != "" {
			return nil, errors.New("each parameter is name=value: inside a value, write & as %26")
		}
		if err := j.set(name, value, security); err != nil {
			return nil, err
		}
	}
	return j, j.chooseTLS(security)
}

func (j *jdbcURL) set(name, value string, security map[string]string) error {
	switch key, word := strings.ToLower(name), strings.ToLower(value); key {
	case "":
	case "user":
		j.server.User = value
	case "password":
		j.password = value
	case "tinyint1isbit":
		j.tinyIntIsNumber = word == "false" || word == "no"
	case "zerodatetimebehavior":
		j.zeroDateIsNull = strings.ReplaceAll(word, "_", "") == "converttonull"
	case "usessl", "requiressl", "verifyservercertificate", "sslmode":
		security[key] = word
	case "tls", "tls-ca", "tls-cert", "tls-key", "socket", "time-zone":
		j.server = j.server.With(key, value)
	case "allow-partial", "load-data":
		j.writeOptions[key] = value
	case "sessionvariables":
		return errors.New("sessionVariables is not supported: Riffle sets up its own sessions; for a zone, give time-zone=+08:00")
	default:
		if strings.Contains(key, "keystore") {
			return fmt.Errorf("%s is not supported: give PEM files as tls-ca=FILE, tls-cert=FILE and tls-key=FILE", name)
		}
		if !slices.Contains(idleParameters, key) {
			j.unknown = append(j.unknown, name)
		}
	}
	return nil
}

func (j *jdbcURL) chooseTLS(security map[string]string) error {
	mode := sslModes[security["sslmode"]]
	switch {
	case mode != "":
	case security["sslmode"] != "":
		return errors.New("sslMode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY")
	case security["usessl"] == "false":
		mode = "false"
	case security["verifyservercertificate"] == "true":
		mode = "true"
	case security["requiressl"] == "true" || security["usessl"] == "true":
		mode = "skip-verify"
	}
	if mode != "" && j.server.Get("tls") == "" && j.server.Get("tls-ca") == "" {
		j.server = j.server.With("tls", mode)
	}
	return nil
}
