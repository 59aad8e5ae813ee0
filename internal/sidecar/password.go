package sidecar

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"
	"unsafe"

	"golang.org/x/term"
)

// The options of every scheme that say where the password comes from.
const (
	PasswordFileOption = "password-file"
	AskPasswordOption  = "ask-password"
	passwordOption     = "password"
)

// SetPassword gives the URL a password, which String will not show.
func (u *URL) SetPassword(password string) { u.password = &password }

// PasswordVariable names the environment variable that may hold the password,
// such as MYSQL_PWD.
func (u *URL) PasswordVariable() string { return strings.ToUpper(u.Scheme) + "_PWD" }

// HasPassword reports whether Password has a source to take one from.
func (u *URL) HasPassword() bool {
	return u.password != nil || u.Get(PasswordFileOption) != "" ||
		u.Get(AskPasswordOption) == "true" || os.Getenv(u.PasswordVariable()) != ""
}

// Password returns the password from the URL, its password file, a prompt or
// the environment, in that order of choice, or "" if there is none. It prompts
// at most once.
func (u *URL) Password() (string, error) {
	ask, err := u.Bool(AskPasswordOption)
	switch file := u.Get(PasswordFileOption); {
	case err != nil:
		return "", err
	case u.password != nil:
		return *u.password, nil
	case file != "":
		content, err := os.ReadFile(file)
		if err != nil {
			return "", fmt.Errorf("cannot read the password file: %w", err)
		}
		text := strings.TrimPrefix(string(content), "\ufeff")
		u.SetPassword(strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r"))
	case ask:
		password, err := AskPassword("Password for " + u.Table() + ": ")
		if err != nil {
			return "", err
		}
		u.SetPassword(password)
	default:
		return os.Getenv(u.PasswordVariable()), nil
	}
	return *u.password, nil
}

// AskPassword prompts on the terminal, leaving standard input to the rows.
func AskPassword(prompt string) (string, error) {
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return "", fmt.Errorf("there is no terminal to ask for a password on, so use a password file: %w", err)
	}
	defer tty.Close()
	fmt.Fprint(tty, prompt)
	defer fmt.Fprintln(tty)
	fd := int(tty.Fd())
	echoing, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	// Under Interruptible, Ctrl-C ends neither the process nor the read.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var password []byte
	typed := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(fd)
		typed <- err
	}()
	select {
	case err := <-typed:
		return string(password), err
	case <-ctx.Done():
		return "", errors.Join(Interruption{syscall.SIGINT}, term.Restore(fd, echoing))
	}
}

// ProcessArgs returns the process's arguments after its name, and blanks the
// passwords in the originals, which are what ps shows. Only a main function
// may call it, and only while os.Args is as the system set it.
func ProcessArgs() []string {
	args := make([]string, len(os.Args)-1)
	for i, original := range os.Args[1:] {
		args[i] = strings.Clone(original)
		from, to := passwordSpan(original, i > 0 && isPasswordFlag(args[i-1]))
		// The runtime does not copy os.Args: these bytes are the kernel's own.
		memory := unsafe.Slice(unsafe.StringData(original), len(original))
		copy(memory[from:to], strings.Repeat("x", to-from))
	}
	return args
}

// isPasswordFlag allows for the dashes and spaces that come with text from a web page.
func isPasswordFlag(arg string) bool {
	return strings.TrimFunc(arg, func(r rune) bool { return !unicode.IsLetter(r) }) == "password"
}

// passwordSpan returns a part of an argument that covers any password in it.
func passwordSpan(arg string, afterFlag bool) (from, to int) {
	if afterFlag {
		return 0, len(arg)
	}
	from, to = len(arg), len(arg)
	if i := strings.Index(arg, "password="); i >= 0 {
		from = i + len("password=")
	}
	_, rest, _ := strings.Cut(arg, "://")
	authority, _, _ := strings.Cut(rest, "/")
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if start := len(arg) - len(rest); 0 <= colon && colon < at {
		if from == len(arg) {
			to = start + at
		}
		from = min(from, start+colon+1)
	}
	return from, to
}
