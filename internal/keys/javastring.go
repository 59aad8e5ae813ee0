package keys

import "unicode/utf8"

// AppendJavaString appends text as it is after a trip through a Java String:
// each malformed sequence becomes U+FFFD. How many bytes one replacement
// stands for decides a key's reducer, and Java counts them unlike Go.
func AppendJavaString(dst, text []byte) []byte {
	if utf8.Valid(text) {
		return append(dst, text...)
	}
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			size = malformedLength(text)
		}
		dst, text = utf8.AppendRune(dst, r), text[size:]
	}
	return dst
}

// malformedLength measures the longest start of text that could have begun a
// character, or an encoded surrogate, which Java replaces as one.
func malformedLength(text []byte) int {
	const surrogateLead = 0xed
	length := 1
	for length < len(text) && length < 3 && !utf8.RuneStart(text[length]) &&
		(text[0] == surrogateLead || !utf8.FullRune(text[:length+1])) {
		length++
	}
	return length
}
