package redact

import "strings"

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpper(c byte) bool        { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool        { return 'a' <= c && c <= 'z' }
func isLetter(c byte) bool       { return isLower(c) || isUpper(c) }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool          { return isDigit(c) || 'a' <= c && c <= 'f' }
func isBase64(c byte) bool       { return isAlphanumeric(c) || c == '+' || c == '/' || c == '=' }
func isBase64URL(c byte) bool    { return isAlphanumeric(c) || c == '-' || c == '_' }
func isDotted(c byte) bool       { return isBase64URL(c) || c == '.' }
func isASCII(c byte) bool        { return c < 0x80 }
func isBlank(c byte) bool        { return c == ' ' || c == '\t' }
func isQuote(c byte) bool        { return c == '"' || c == '\'' || c == '`' }

// skip returns the end of the run that starts at s[from].
func skip(s string, from int, in func(byte) bool) int {
	for from < len(s) && in(s[from]) {
		from++
	}
	return from
}

// skipBack returns the start of the run that ends before s[to].
func skipBack(s string, to int, in func(byte) bool) int {
	for to > 0 && in(s[to-1]) {
		to--
	}
	return to
}

func all(s string, in func(byte) bool) bool { return skip(s, 0, in) == len(s) }

func has(s string, in func(byte) bool) bool { return longestRun(s, in) > 0 }

func longestRun(s string, in func(byte) bool) (longest int) {
	for at := 0; at < len(s); {
		end := skip(s, at, in)
		longest, at = max(longest, end-at), end+1
	}
	return longest
}

// startsWord reports whether s[at] begins a word. An escape (\n, %3D, a colour) is no part of one.
func startsWord(s string, at int) bool {
	before := s[max(at-8, 0):at]
	n := len(before)
	return n == 0 || !isAlphanumeric(before[n-1]) || n >= 2 && before[n-2] == '\\' || n >= 3 && before[n-3] == '%' ||
		before[n-1] == 'm' && strings.Contains(before, "\x1b[")
}
