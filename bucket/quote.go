package bucket

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// citation matches what a reader could take for one, in the brackets of any script.
	citation     = regexp.MustCompile(`(?i)([\[［【])(\s*[codfaemg]\d+\s*)([\]］】]?)`)
	terminalCode = regexp.MustCompile(`\x1b\[[0-9;?]*[ -/]*[@-~]`)
)

// quote makes stored text safe to follow a citation. Its further lines start with
// "> ", so none can be a heading or an item, and its citations are escaped.
func quote(text string) string { return rejoin(text, "\n> ") }

// inline is quote for names, which stay on one line.
func inline(text string) string { return rejoin(text, " ") }

// suspects says what a text may hold, from its bytes alone. Most texts need nothing done.
func suspects(text string) (control, bracket bool) {
	for i := range len(text) {
		switch c := text[i]; {
		case c > '[' && c < 0x7f || c >= ' ' && c < '[':
		case c == '[': // a citation has a space next, or a letter and then a digit
			bracket = bracket || i+2 < len(text) && (text[i+1] <= ' ' || text[i+2] >= '0' && text[i+2] <= '9')
		case c < 0x80 || c == 0xc2 || c == 0xe2:
			control = true
		case c == 0xe3 || c == 0xef:
			bracket = true
		}
	}
	return control, bracket
}

func rejoin(text, separator string) string {
	control, bracket := suspects(text)
	if control && strings.ContainsFunc(text, isControl) {
		bracket = true // what is dropped here may have stood inside one
		if strings.Contains(text, "\x1b") {
			text = terminalCode.ReplaceAllString(text, "")
		}
		var lines []string
		for line := range strings.FieldsFuncSeq(text, isLineBreak) {
			if line = strings.TrimRightFunc(strings.Map(blankControl, line), unicode.IsSpace); line != "" {
				lines = append(lines, line)
			}
		}
		text = strings.Join(lines, separator)
	}
	if bracket && (strings.Contains(text, "[") || strings.Contains(text, "［") || strings.Contains(text, "【")) {
		text = citation.ReplaceAllStringFunc(text, escapeCitation)
	}
	return strings.TrimSpace(text)
}

func escapeCitation(match string) string {
	parts := citation.FindStringSubmatch(match)
	if parts[3] == "" {
		return `\` + match
	}
	return `\` + parts[1] + parts[2] + `\` + parts[3]
}

func isLineBreak(r rune) bool {
	return r >= '\n' && r <= '\r' || r >= 0x1c && r <= 0x1e || r == 0x85 || r == 0x2028 || r == 0x2029
}

func isControl(r rune) bool { return r != '\t' && unicode.IsControl(r) || r == 0x2028 || r == 0x2029 }

func blankControl(r rune) rune {
	if isControl(r) {
		return ' '
	}
	return r
}
