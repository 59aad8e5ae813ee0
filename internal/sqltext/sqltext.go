// Package sqltext spells names and values for MySQL, so that they stay text.
package sqltext

import "strings"

var literalEscapes = strings.NewReplacer(`\`, `\\`, `'`, `''`, "\x00", `\0`)

// Literal quotes text. It relies on the sql_mode and character set that mysql-io's sessions have.
func Literal(text string) string { return "'" + literalEscapes.Replace(text) + "'" }

// Name quotes the name of a table or a column.
func Name(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// BareName undoes [Name], and leaves a name without backticks as it is.
func BareName(name string) string {
	if len(name) >= 2 && name[0] == '`' && name[len(name)-1] == '`' {
		return strings.ReplaceAll(name[1:len(name)-1], "``", "`")
	}
	return name
}

// SplitNames cuts a list at its commas. A name may be in backticks, and then hold commas.
func SplitNames(list string) []string {
	if list == "" {
		return nil
	}
	var names []string
	name := ""
	for part := range strings.SplitSeq(list, ",") {
		name += part
		trimmed := strings.TrimSpace(name)
		if strings.HasPrefix(trimmed, "`") && strings.Count(trimmed, "`")%2 == 1 {
			name += ","
			continue
		}
		names, name = append(names, BareName(trimmed)), ""
	}
	if name != "" { // an unclosed backtick, which no column will match
		names = append(names, strings.TrimSuffix(name, ","))
	}
	return names
}
