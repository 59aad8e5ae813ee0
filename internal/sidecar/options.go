package sidecar

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Allow refuses any option but the named ones and those that locate a password.
func (u *URL) Allow(names ...string) error {
	for _, o := range u.options {
		if !slices.Contains(names, o.name) && o.name != PasswordFileOption && o.name != AskPasswordOption {
			return fmt.Errorf("unknown option %s in %s: the options here are %s", o.name, u.Table(), strings.Join(names, ", "))
		}
	}
	return nil
}

// Choice returns an option that must be one of the choices. The first is the default.
func (u *URL) Choice(name string, choices ...string) (string, error) {
	value, ok := u.Lookup(name)
	if !ok {
		return choices[0], nil
	}
	if !slices.Contains(choices, value) {
		return "", fmt.Errorf("option %s is %q: it must be one of %s", name, value, strings.Join(choices, ", "))
	}
	return value, nil
}

// Bool returns an option that is true or false, and false by default.
func (u *URL) Bool(name string) (bool, error) {
	value, err := u.Choice(name, "false", "true")
	return value == "true", err
}

// Int returns an option that is a whole number from low to high, or else fallback.
func (u *URL) Int(name string, fallback, low, high int64) (int64, error) {
	value, ok := u.Lookup(name)
	if !ok {
		return fallback, nil
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || n < low || n > high {
		return 0, fmt.Errorf("option %s is %q: it must be a whole number from %d to %d", name, value, low, high)
	}
	return n, nil
}
