package hbase

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// Printable spells bytes as HBase's shell and logs do: ASCII as it is, and the
// backslash and everything else as \xNN.
func Printable(key []byte) string {
	var text strings.Builder
	for _, b := range key {
		if b < ' ' || b > '~' || b == '\\' {
			fmt.Fprintf(&text, `\x%02X`, b)
		} else {
			text.WriteByte(b)
		}
	}
	return text.String()
}

// ParsePrintable reverses Printable. Whatever is not \xNN stands for itself.
func ParsePrintable(text string) []byte {
	key := make([]byte, 0, len(text))
	for len(text) > 0 {
		if len(text) >= 4 && strings.HasPrefix(text, `\x`) {
			if decoded, err := hex.AppendDecode(key, []byte(text[2:4])); err == nil {
				key, text = decoded, text[4:]
				continue
			}
		}
		key, text = append(key, text[0]), text[1:]
	}
	return key
}
