// Package shell spells command lines for a POSIX shell.
package shell

import "strings"

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=@%:,./"

// Quote joins words so that a shell takes each back as it is.
func Quote(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		// In front, NAME=value would be an assignment.
		if word == "" || strings.Trim(word, plain) != "" || i == 0 && strings.Contains(word, "=") {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}
