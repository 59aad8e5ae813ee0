package session

import "strings"

var literalEscapes = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\x00", `\0`)

// Name quotes the name of a table or a column.
func Name(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Literal quotes text. It relies on the sql_mode and character set that [Open] sets.
func Literal(text string) string { return "'" + literalEscapes.Replace(text) + "'" }
