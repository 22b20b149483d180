package compare

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dossier/dossier/record"
)

const (
	numberForm = "number"
	codeForm   = "code"

	maxProse   = 2048 // bytes of a text that are read for its form, wording and figures
	maxFigures = 24
	digits     = "0123456789"
)

var (
	numberPattern = regexp.MustCompile(`^[-+]?(\d+|\d+\.\d+([eE][-+]?\d+)?|\d{1,3}(,\d{3})+(\.\d+)?)$`)
	digitRuns     = regexp.MustCompile(`\d+`)
	idName        = regexp.MustCompile(`(?i:(^|[^a-z])(id|uuid|pid|port|seed|nonce|hash)s?)$|[a-z]I[dD]s?$`)
	troubleName   = regexp.MustCompile(`(?i)error|exception|fail|traceback`)
	placeholders  = []string{"n/a", "nan", "null", "nil", "undefined", "<nil>", "#n/a", "-", "?", "[object object]"}
)

// formOf names the form of a text that is not blank, and gives the time that it states, if any.
func formOf(text string) (string, record.Time) {
	text = text[:min(len(text), maxProse)]
	if len(text) >= 7 && len(text) <= 40 && text[4] == '-' {
		if form, at := dateOf(text); form != "" {
			return form, at
		}
	}
	switch {
	case len(text) < 16 && slices.Contains(placeholders, strings.ToLower(text)):
		return "placeholder", record.Time{}
	case strings.Trim(text, digits) == "" && (len(text) > 12 || len(text) > 2 && text[0] == '0'):
		return codeForm, record.Time{}
	case strings.Trim(text, digits+"+-.,eE") == "" && numberPattern.MatchString(text):
		return numberForm, record.Time{}
	case len(text) <= 40 && strings.ContainsAny(text, digits) && !strings.ContainsFunc(text, unicode.IsLetter):
		return digitRuns.ReplaceAllString(strings.TrimLeft(text, "+-"), "9"), record.Time{}
	}
	return writtenForm(text), record.Time{}
}

func dateOf(text string) (string, record.Time) {
	form := "time"
	switch len(text) {
	case len("2006-01"):
		form, text = "month", text+"-01"
	case len("2006-01-02"):
		form = "date"
	}
	at, err := record.ParseTime(text)
	if err != nil {
		return "", at
	}
	return form, at
}

func writtenForm(text string) string {
	oneWord := !strings.ContainsFunc(text, unicode.IsSpace)
	switch {
	case text[0] == '<' || text[0] == '{' || text[0] == '`':
		return text[:1] // markup, JSON or a fenced block
	case strings.Contains(text, "\uFFFD") || strings.Contains(text, "â€") || strings.Contains(text, "Ã©"):
		return "garbled"
	case oneWord && strings.Contains(text, "://"):
		return "link"
	case oneWord && strings.Contains(text, "@"):
		return "address"
	case !mostlyLatin(text):
		return "other script"
	case oneWord && strings.ContainsAny(text, digits):
		return codeForm
	}
	return "words"
}

func mostlyLatin(text string) bool {
	lead := 0
	for _, r := range text {
		switch {
		case !unicode.IsLetter(r):
		case r < 0x250 || unicode.Is(unicode.Latin, r):
			lead++
		default:
			lead -= 3 // such scripts often quote Latin names
		}
	}
	return lead >= 0
}

func countDigits(text string) (n int) {
	for i := range len(text) {
		n += one('0' <= text[i] && text[i] <= '9')
	}
	return n
}

// isDataKey reports whether an object's key is an id, a date, an address or a sentence rather than a field's name.
func isDataKey(key string) bool {
	n := countDigits(key)
	return n > 3 || n > 0 && n == len(key) || n > 1 && strings.ContainsAny(key, "-:") ||
		len(key) > 64 || strings.IndexByte(key, '@') > 0
}

// looksRandom reports whether a shown value is a hash, a token or the like.
func looksRandom(shown string) bool {
	return !strings.Contains(shown, " ") && (len(shown) >= 12 && countDigits(shown) >= 3 || len(shown) >= 8 && isHex(shown))
}

func isHex(shown string) bool { return strings.Trim(shown, digits+`abcdefABCDEF-"…`) == "" }
