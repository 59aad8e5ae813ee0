package sidecar

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A URL names a table, or a split of one:
//
//	scheme://user:password@host/path?name=value&name=value
//
// Unlike a web address it may list several hosts, a plus is a plus and # starts
// no fragment. The password never comes out of String, so a URL is safe to print.
type URL struct {
	Scheme string
	User   string
	Host   string // as written, such as "zk1:2181,zk2:2181"; may be empty
	Path   string // decoded, without the leading slash

	options  []option
	password *string // a pointer, so that no format verb prints it
}

type option struct{ name, value string }

var (
	schemePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9]*)://`)
	})
	hostPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\[[^\]]+\]|[^:\[\]]*)(:[0-9]+)?$`)
	})

	// addressPattern finds an @ that is followed by what could be a host and a path.
	addressPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`@[^\s'"()=&/?@]*(/[^'"?]*)?(\?|$)`)
	})

	errStrayPassword = errors.New("the table URL has a bad port or a stray @: in a password, a name or a value, write / as %2F, ? as %3F and @ as %40")
)

// Scheme returns the scheme of a name that starts like a URL, or "".
func Scheme(name string) string {
	if !strings.Contains(name, "://") {
		return ""
	}
	if match := schemePattern().FindStringSubmatch(name); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// ParseURL parses a table URL. Its errors never quote what might be a password.
func ParseURL(raw string) (*URL, error) {
	u := &URL{Scheme: Scheme(raw)}
	if u.Scheme == "" {
		return nil, errors.New("a table URL starts with its scheme, as in mysql://user@host/db/table or hbase://zookeeper/table")
	}
	rest, query, _ := strings.Cut(raw[len(u.Scheme)+len("://"):], "?")
	authority, path, _ := strings.Cut(rest, "/")
	if strings.Contains(path, "@") || MayEndPassword(authority, query) {
		return nil, errStrayPassword
	}
	if err := u.parseAuthority(authority); err != nil {
		return nil, err
	}
	var err error
	if u.Path, err = unescape(path, "path"); err != nil {
		return nil, err
	}
	if err := u.parseOptions(query); err != nil {
		return nil, err
	}
	return u, nil
}

// MayEndPassword reports whether a URL's query may be the rest of a password. In
// root:12?a=b@db/t, "root:12" would pass for a host and be shown in messages.
func MayEndPassword(authority, query string) bool {
	query, _, _ = strings.Cut("&"+query, "&"+passwordOption+"=")
	return strings.Contains(authority, ":") && strings.Contains(query, "@") && addressPattern().MatchString(query)
}

func (u *URL) parseAuthority(authority string) (err error) {
	at := strings.LastIndexByte(authority, '@')
	u.Host = authority[at+1:]
	for host := range strings.SplitSeq(u.Host, ",") {
		if !hostPattern().MatchString(host) {
			return errStrayPassword
		}
	}
	user, password, hasPassword := strings.Cut(authority[:max(at, 0)], ":")
	if hasPassword {
		if password, err = unescape(password, "password"); err != nil {
			return err
		}
		u.SetPassword(password)
	}
	u.User, err = unescape(user, "user")
	return err
}

var optionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\w.-]+$`)
})

func (u *URL) parseOptions(query string) error {
	query, password, hasPassword := strings.Cut("&"+query, "&"+passwordOption+"=")
	if strings.Contains(password, "&") {
		// What follows may be more of the password, so it must not be taken for options.
		return errors.New("the option password must come last in a table URL: inside it, write & as %26")
	}
	if hasPassword {
		password, err := unescape(password, "password")
		if err != nil {
			return err
		}
		u.SetPassword(password)
	}
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		name, value, ok := strings.Cut(pair, "=")
		if strings.Contains(name, "@") {
			return errStrayPassword
		}
		if !ok || !optionPattern().MatchString(name) {
			return errors.New("each option of a table URL is name=value: inside a value, write & as %26")
		}
		if escape := accidentalEscape(value); escape != "" {
			return fmt.Errorf("the option %s of the table URL has %s, which would be decoded as one byte: write a %% as %%25", name, escape)
		}
		value, err := unescape(value, "option "+name)
		if err != nil {
			return err
		}
		if _, repeated := u.Lookup(name); repeated {
			return fmt.Errorf("the table URL gives the option %s twice", name)
		}
		u.options = append(u.options, option{name, value})
	}
	return nil
}

// accidentalEscape finds what only looks like an escape, as in LIKE '%2024'. A
// value with a space and a quote as they are was not encoded by a program, and a
// person has need of no escapes but those of % and &.
func accidentalEscape(value string) string {
	if !strings.Contains(value, " ") || !strings.ContainsAny(value, `'"`) {
		return ""
	}
	for _, rest := range strings.Split(value, "%")[1:] {
		escape := "%" + rest[:min(2, len(rest))]
		if _, err := url.PathUnescape(escape); err == nil && escape != "%25" && escape != "%26" {
			return escape
		}
	}
	return ""
}

func unescape(text, part string) (string, error) {
	plain, err := url.PathUnescape(text)
	if err != nil {
		return "", fmt.Errorf("the %s of the table URL has a bare %%: write it as %%25", part)
	}
	return plain, nil
}

// String returns the URL without its password. It holds no space, quote,
// dollar sign or non-ASCII byte, which Hadoop would split at or garble.
func (u *URL) String() string {
	var b strings.Builder
	b.WriteString(u.Table())
	separator := "?"
	for _, o := range u.options {
		b.WriteString(separator + o.name + "=" + escape(o.value, "/:,=()*+"))
		separator = "&"
	}
	return b.String()
}

// Table returns the URL without password and options, to name it in messages.
func (u *URL) Table() string {
	user := ""
	if u.User != "" {
		user = escape(u.User, "") + "@"
	}
	return u.Scheme + "://" + user + u.Host + "/" + escape(u.Path, "/:,")
}

// escape percent-encodes every byte but letters, digits, "-._" and those in keep.
func escape(text, keep string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._"+keep, c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

// Lookup returns an option's value, and whether the URL has it.
func (u *URL) Lookup(name string) (string, bool) {
	for _, o := range u.options {
		if o.name == name {
			return o.value, true
		}
	}
	return "", false
}

// Get returns an option's value, or "" if the URL lacks it.
func (u *URL) Get(name string) string {
	value, _ := u.Lookup(name)
	return value
}

// With returns a copy of the URL with an option set. The value may hold any bytes.
func (u *URL) With(name, value string) *URL {
	c := u.Without(name)
	c.options = append(c.options, option{name, value})
	return c
}

// Without returns a copy of the URL that lacks the named options.
func (u *URL) Without(names ...string) *URL {
	c := *u
	c.options = slices.DeleteFunc(slices.Clone(u.options), func(o option) bool {
		return slices.Contains(names, o.name)
	})
	return &c
}
