package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/riffle-mr/riffle/internal/jobconf"
	"github.com/riffle-mr/riffle/internal/shell"
	"github.com/riffle-mr/riffle/internal/sidecar"
)

// fileSystems are the schemes that name files, to Riffle or at least to Hadoop.
var fileSystems = []string{
	"file", "hdfs", "viewfs", "webhdfs", "swebhdfs", "har", "ftp", "sftp",
	"s3", "s3a", "s3n", "gs", "abfs", "abfss", "wasb", "wasbs", "adl", "oss", "cosn", "ofs", "o3fs",
}

// IsTable reports whether an input or an output names a table rather than files.
func IsTable(name string) bool {
	scheme := sidecar.Scheme(name)
	return scheme != "" && !slices.Contains(fileSystems, scheme)
}

// refuseHiddenTable stops a table URL that an engine would take for a path, and
// quote, password and all.
func refuseHiddenTable(name string) error {
	if IsTable(name) {
		return nil
	}
	if strings.HasPrefix(name, "jdbc:") {
		return errors.New("a JDBC URL names no table: write it as mysql://user@host:port/database/table")
	}
	if slices.ContainsFunc(strings.Split(name, ","), IsTable) {
		return errors.New("a table URL cannot be part of a list: give it an -input of its own")
	}
	if head, rest, ok := strings.Cut(name, ":/"); ok && !slices.Contains(fileSystems, strings.ToLower(head[strings.LastIndexAny(head, ",{")+1:])) {
		account, _, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
		if strings.Contains(account, ":") && strings.Contains(rest, "@") {
			return errors.New("a name with user:password@ must be a table URL, which starts exactly as in mysql://user@host/database/table")
		}
	}
	return nil
}

// A table is a table URL whose password, if any, has been put in a private file.
type table struct {
	typed  *sidecar.URL
	secret *jobconf.Shipped
}

// here returns a URL of the table as a side-car on this machine must have it.
func (t table) here(u *sidecar.URL) *sidecar.URL {
	if t.secret == nil {
		return u
	}
	return u.Without(sidecar.AskPasswordOption).With(sidecar.PasswordFileOption, t.secret.Path)
}

// inTasks returns a URL of the table as the tasks of a job must have it.
func (t table) inTasks(job *jobconf.Job, u *sidecar.URL) *sidecar.URL {
	if t.secret == nil {
		return u
	}
	if !job.Ships(t.secret.Name) {
		job.Files = append(job.Files, *t.secret)
	}
	return t.here(u).With(sidecar.PasswordFileOption, t.secret.Name)
}

// A secret identifies a password file: tables with one password share one.
type secret struct{ scheme, password string }

func (b *builder) openTable(name string) (table, error) {
	u, err := sidecar.ParseURL(name)
	if err != nil {
		return table{}, err
	}
	if _, err := b.client.Find(u.Scheme); err != nil || !u.HasPassword() {
		return table{typed: u}, err
	}
	if password, asked := b.asked[account(u)]; asked && u.Get(sidecar.AskPasswordOption) == "true" {
		u.SetPassword(password)
	}
	password, err := u.Password()
	if err != nil {
		return table{}, err
	}
	b.asked[account(u)] = password
	key := secret{u.Scheme, password}
	if b.secrets[key] == nil {
		name := fmt.Sprintf("riffle-password-%d", len(b.secrets)+1)
		path, err := b.space.write(name, []byte(password+"\n"), b.passwordRecipe(u))
		if err != nil {
			return table{}, err
		}
		b.secrets[key] = &jobconf.Shipped{Path: path, Name: name}
	}
	return table{u, b.secrets[key]}, nil
}

func (b *builder) describe(ctx context.Context, t table, access sidecar.Access) (*sidecar.Description, error) {
	if description := b.options.Described[t.typed.Table()]; description != nil {
		return description, nil
	}
	return b.client.Describe(ctx, t.here(t.typed), access)
}

func account(u *sidecar.URL) string { return u.Scheme + "://" + u.User + "@" + u.Host }

// passwordRecipe returns the shell command by which a script gets a password
// that it must not hold. The shell's own printf keeps it out of ps.
func (b *builder) passwordRecipe(u *sidecar.URL) string {
	if file := u.Get(sidecar.PasswordFileOption); file != "" {
		return "cat < " + shell.Quote(file)
	}
	variable := u.PasswordVariable()
	if b.variables[variable]++; b.variables[variable] > 1 {
		variable += "_" + strconv.Itoa(b.variables[variable])
	}
	return fmt.Sprintf(`printf '%%s\n' "${%s?}"`, variable)
}

// public returns an input or an output with no password.
func public(name string) string {
	if u, err := sidecar.ParseURL(name); err == nil && IsTable(name) {
		return u.String()
	}
	return name
}
