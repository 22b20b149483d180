package excerpt

import "strings"

// isCode reports whether token, which has a digit, says which error this is.
func (m *masker) isCode(token, rest string) bool {
	at := strings.IndexAny(token, "0123456789")
	family := strings.TrimRight(token[:at], "-_/")
	announced := m.announcesCode(rest)
	switch {
	case family == "" && len(token) <= len("0x80070005"):
		return announced && !strings.ContainsAny(token, ":/.") && !strings.Contains(token[1:], "-") || isStatus(m.previous, token, rest)
	case family != strings.ToUpper(family) || len(token) > len("CVE-2019-204440"):
		return false
	}
	labels := strings.HasPrefix(rest, ":") && (m.previous == "" || !isLower(m.previous[0]))
	return announced || labels && family != "" || strings.Contains(family, "ERR") || isAny(family, codeFamilies) && strings.Trim(token[at:], "0123456789-.NW") == ""
}

// announcesCode reports whether the word before says that a code follows.
func (m *masker) announcesCode(rest string) bool {
	if m.previous == "ERROR" { // as a log's level it is often followed by a process id
		return strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, " (")
	}
	if isAny(m.previous, "error err") {
		return !isCounted(rest)
	}
	before := string(m.out[max(len(m.out)-len("状态码： "), 0):])
	lower := strings.ToLower(m.previous)
	return isAny(lower, "http status errno exit signal sqlstate hresult rc winerror httperror") || strings.HasPrefix(lower, "http/") ||
		strings.HasSuffix(lower, "code") || strings.HasSuffix(lower, "_status") || strings.HasSuffix(strings.TrimRight(before, " :："), "码")
}

// isStatus knows "503 Service Unavailable" and "upstream returned 503".
func isStatus(previous, token, rest string) bool {
	if len(token) != 3 || token[0] != '4' && token[0] != '5' {
		return false
	}
	start, end := nextWord(rest, 0)
	return start == 1 && isAny(rest[start:end], "Bad Unauthorized Forbidden Not Method Conflict Gone Payload Unprocessable Too Internal Service Gateway Client Server error") ||
		isAny(previous, "returned responded response with") && !isCounted(rest)
}

// isCounted reports whether rest starts with a plural, as after the number in "412 rows".
func isCounted(rest string) bool {
	start, end := nextWord(rest, 0)
	return start == 1 && end > start && rest[0] == ' ' && isLower(rest[start]) && rest[end-1] == 's'
}
