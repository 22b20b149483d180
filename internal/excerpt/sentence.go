package excerpt

import "strings"

// sentenceLen returns the length of the first sentence or log entry of the long line s,
// or of a fragment if that is too long.
func sentenceLen(s string) (size int, cut bool) {
	hasLevel := startsWithLevel(s)
	for i := 1; i < min(len(s), longestPart); i++ {
		if s[i] == ' ' && startsWithLevel(s[i+1:]) {
			if hasLevel {
				return i, false
			}
			hasLevel = true
		}
		if i >= shortestPart && (breaksAt(s, i) || hasLevel && s[i] == ' ' && startsWithDate(s[i+1:])) {
			return i, false
		}
	}
	if len(s) <= longestPart {
		return len(s), false
	}
	space := strings.LastIndexAny(s[:longestPart], " ,")
	if space < longestPart/2 {
		return runeStart(s, longestPart), true
	}
	return len(strings.TrimSuffix(strings.TrimSuffix(s[:space], " 0"), " no")), true // "0 errors" stays together
}

func breaksAt(s string, i int) bool {
	switch c := s[i-1]; c {
	case '.', '?', '!', ';', '|':
		return s[i] == ' '
	case 'n':
		return s[i-2] == '\\'
	default:
		return c == '\r' || c >= 0x80 && s[i-3] >= 0xe3 && endsSentence(s[:i])
	}
}

func startsWithLevel(s string) bool {
	s = strings.TrimPrefix(s, "[")
	if len(s) < 2 || !isUpper(s[0]) || !isUpper(s[1]) {
		return false
	}
	_, end := nextWord(s[:min(len(s), len("WARNING "))], 0)
	return isQuietLevel(s[:end]) || s[:end] == "ERROR" || s[:end] == "FATAL"
}

func isQuietLevel(word string) bool {
	return word == "INFO" || word == "DEBUG" || word == "TRACE" || word == "WARN" || word == "WARNING"
}

// startsWithDate knows the start of a time stamp: "2027-01-02T03:" or "2027/01/02 03:".
func startsWithDate(s string) bool {
	s = strings.TrimPrefix(s, "[")
	return len(s) > 13 && isDigit(s[0]) && (s[4] == '-' || s[4] == '/') && s[7] == s[4] && s[13] == ':'
}

func endsSentence(s string) bool {
	last := s[len(s)-1]
	return last == '.' && !strings.HasSuffix(s, "..") || last == '?' || last == '!' ||
		strings.HasSuffix(s, "。") || strings.HasSuffix(s, "？") || strings.HasSuffix(s, "！")
}

// isMarkdown knows headings and the items of lists, which are prose with no full stop.
func isMarkdown(s string) bool {
	marker, _, _ := strings.Cut(strings.TrimLeft(s, " \t"), " ")
	switch strings.TrimLeft(marker, "0123456789") {
	case "-", "*", ".", "##", "###":
		return true
	}
	return false
}
