package cmdline

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/riffle-mr/riffle/internal/sqoop/delimited"
)

// Format returns the delimiters of the files. An export's --input-* flags fall
// back to their twins, which an import uses.
func (c *Command) Format() (delimited.Format, error) {
	f := delimited.Format{Field: ",", Line: "\n", NullString: "null", NullNonString: "null"}
	if c.Has("mysql-delimiters") {
		f.Escape, f.Enclose = `\`, "'"
	}
	err := c.readFormat(&f, "")
	if c.Tool == Export {
		err = cmp.Or(err, c.readFormat(&f, "input-"))
	}
	f.Strip, f.Replacement = c.Has("hive-drop-import-delims", "hive-delims-replacement"), javaString(c.Get("hive-delims-replacement"))
	return f, cmp.Or(err, f.Check())
}

func (c *Command) readFormat(f *delimited.Format, prefix string) error {
	for _, setting := range []struct {
		name      string
		character *string
	}{
		{"fields-terminated-by", &f.Field}, {"lines-terminated-by", &f.Line}, {"escaped-by", &f.Escape},
		{"optionally-enclosed-by", &f.Enclose}, {"enclosed-by", &f.Enclose},
	} {
		name := prefix + setting.name
		text, given := c.Lookup(name)
		if !given {
			continue
		}
		r, err := c.character(name, text)
		if err != nil {
			return err
		}
		if *setting.character = string(r); r == 0 && !strings.HasSuffix(name, "terminated-by") {
			*setting.character = ""
		}
	}
	f.EncloseAll = f.Enclose != "" && c.Has("enclosed-by")
	if text, given := c.Lookup(prefix + "null-string"); given {
		f.NullString = javaString(text)
	}
	if text, given := c.Lookup(prefix + "null-non-string"); given {
		f.NullNonString = javaString(text)
	}
	return nil
}

var characterEscapes = map[string]rune{
	`\t`: '\t', `\n`: '\n', `\r`: '\r', `\b`: '\b', `\\`: '\\', `\`: '\\', `\"`: '"', `\'`: '\'', `\0`: 0,
}

// character reads the value of a delimiter's flag, as SqoopOptions.toChar does.
func (c *Command) character(name, text string) (rune, error) {
	if r, known := characterEscapes[text]; known {
		return r, nil
	}
	if digits, numeric := strings.CutPrefix(text, `\0`); numeric {
		base := 8
		if hex, ok := strings.CutPrefix(strings.ToLower(digits), "x"); ok {
			digits, base = hex, 16
		}
		if n, err := strconv.ParseUint(digits, base, 16); err == nil && utf8.ValidRune(rune(n)) {
			return rune(n), nil
		}
	}
	r, width := utf8.DecodeRuneInString(text)
	if r == '\\' || r == utf8.RuneError {
		return 0, fmt.Errorf(`--%s '%s' is not one character: write it as it is, as \t, \n, \r, \b, \\, \" or \', in octal as \001, or in hexadecimal as \0x01`, name, text)
	}
	if width < len(text) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("--%s takes one character: as in Sqoop, only %q counts", name, r))
	}
	return r, nil
}

// javaString reads text that Sqoop pastes between quotes in Java. Text that
// would not compile there, such as \N, stands for itself.
func javaString(text string) string {
	if plain, err := strconv.Unquote(`"` + text + `"`); err == nil {
		return plain
	}
	return text
}
