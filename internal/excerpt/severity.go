package excerpt

import (
	"strings"
	"unicode/utf8"
)

// severity is how surely a line reports a failure.
type severity uint8

const (
	calm    severity = iota
	hinted           // it has a word that failures use: "refused", "could not"
	flagged          // it is marked as an error: "ERROR", "error:", "ORA-00942:"
	fatal            // an exception, a panic
)

// severityOf returns the severity of line, and where the word that shows it starts.
func severityOf(line string) (level severity, at int) {
	ceiling, previous, previousStart := fatal, "", 0
	for start, end := range words(line) {
		word := line[start:end]
		if isQuietLevel(word) {
			ceiling = max(level, hinted)
		}
		found, from := cue(word, line[:start], line[end:]), start
		if found == calm && isPairCue(previous, word) {
			found, from = hinted, previousStart
		}
		if found = min(found, ceiling); found > level && !isDenied(line[:from], word, line[end:]) && !isUnset(word, line[end:]) {
			level, at = found, qualifiedStart(line, from)
		}
		previous, previousStart = word, start
	}
	return level, at
}

// cue returns the severity that word has between before and after.
func cue(word, before, after string) severity {
	if len(word) < len("err") || word[0] >= utf8.RuneSelf {
		return calm
	}
	if level := nameCue(word, before, after); level != calm {
		return level
	}
	var buffer [len("unauthorized")]byte
	if len(word) > len(buffer) {
		return calm
	}
	switch string(appendLower(buffer[:0], word)) {
	case "fatal", "panic", "panicked", "critical", "segfault", "sigsegv", "oomkilled":
		return labelCue(word, before, after, fatal)
	case "error", "err", "fail", "failed", "failure", "exception", "severe":
		return labelCue(word, before, after, flagged)
	case "errors", "fails", "failures", "traceback", "cannot", "unable", "denied", "refused", "rejected", "invalid", "timeout", "killed",
		"aborted", "crashed", "unexpected", "missing", "exceeded", "unavailable", "unreachable", "unauthorized", "forbidden", "mismatch",
		"undefined", "deadlock", "corrupt", "corrupted", "violates":
		return labelCue(word, before, after, hinted)
	}
	return calm
}

// nameCue knows the names of exceptions, and error codes.
func nameCue(word, before, after string) severity {
	if isLower(word[0]) && word != "gaierror" {
		return calm
	}
	for _, suffix := range [...]string{"Error", "Exception", "Interrupt", "gaierror"} {
		if strings.HasSuffix(word, suffix) && word != "Error" {
			thrown := strings.HasPrefix(after, ": ") || after == "" && !strings.Contains(strings.TrimSpace(strings.TrimPrefix(before, "Caused by:")), " ")
			if thrown && !strings.HasSuffix(before, "except ") {
				return fatal
			}
			return hinted // "raise ValueError(…)", in the source that a traceback quotes
		}
	}
	if len(after) > 3 && after[0] == '-' && isDigit(after[1]) && isAny(word, codeFamilies) && isUpper(word[1]) {
		return flagged
	}
	return calm
}

// labelCue gives level to a word used as a label, and no more than a hint to one in a sentence.
func labelCue(word, before, after string, level severity) severity {
	switch {
	case strings.HasSuffix(before, "/"), strings.HasSuffix(before, "--"), strings.HasPrefix(after, "/"),
		len(after) > 1 && (after[0] == '.' || after[0] == '-') && isLower(after[1]):
		return calm // in a path, an option or a name
	case isUpper(word[1]), strings.HasPrefix(after, ":"), strings.HasPrefix(after, "["), strings.HasPrefix(after, "]"), strings.HasPrefix(after, `":`),
		strings.HasSuffix(before, "level="), strings.HasSuffix(before, `level":"`), word == "panicked":
		return level
	}
	return hinted
}

func isPairCue(first, second string) bool {
	switch second {
	case "found", "Found", "not", "such", "out", "memory", "space", "fault":
		return isAny(first+"_"+second, "not_found could_not no_such timed_out of_memory no_space segmentation_fault")
	case "败", "误", "常", "时", "法", "绝", "溃":
		return isAny(first+second, "失败 错误 异常 超时 无法 拒绝 崩溃")
	}
	return false
}

// isDenied knows "0 errors" and "no failures", but not "shard 0 ERROR".
func isDenied(before, word, after string) bool {
	if word == "ERROR" || word == "FATAL" || strings.HasPrefix(after, ":") {
		return false
	}
	for _, denial := range [...]string{"0 ", "no ", "No ", "without ", "zero ", "0 tests ", "0 个", "0个", "没有", "无"} {
		if rest, ok := strings.CutSuffix(before, denial); ok && (rest == "" || !isWordByte(rest[len(rest)-1]) && rest[len(rest)-1] != '.') {
			return true
		}
	}
	return false
}

// isUnset knows what follows the name in "failed=0", "error: null" and "timeout=30", but
// not in "error: null value in column".
func isUnset(word, after string) bool {
	value := strings.TrimLeft(after, `":= <[`)
	if value == "" || !strings.ContainsAny(after[:len(after)-len(value)], ":=") {
		return false
	}
	if strings.IndexByte(",]}", value[0]) >= 0 || isDigit(value[0]) && strings.EqualFold(word, "timeout") {
		return true
	}
	_, end := nextWord(value, 0)
	rest := value[end:]
	next, nextEnd := nextWord(rest, 0)
	inSentence := next == 1 && nextEnd > 1 && (rest[0] == '.' || rest[0] == ' ' && !strings.HasPrefix(rest[nextEnd:], "=") && !strings.HasPrefix(rest[nextEnd:], ":"))
	return isAny(value[:end], "0 null nil none false") && !inSentence
}

// qualifiedStart moves from the last word of java.io.IOException to its first.
func qualifiedStart(line string, at int) int {
	for at > 0 && (isWordByte(line[at-1]) || line[at-1] == '.' || line[at-1] == '[') {
		at--
	}
	return at
}
