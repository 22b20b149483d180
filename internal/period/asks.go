package period

import (
	"slices"
	"strings"
	"unicode"
)

var (
	auxiliaries = []string{"did", "do", "does", "was", "were", "is", "are", "am", "s", "will", "would", "has", "have", "had", "can", "could", "should", "exactly"}
	askingVerbs = []string{"remember", "recall", "know", "since", "until"}
	timeNouns   = []string{"date", "dates", "day", "week", "month", "year", "time", "season", "weekday"}
	chineseAsks = []string{"什么时候", "什么时间", "啥时候", "何时", "何年", "哪年", "哪一年", "哪天", "哪一天", "哪个月", "哪月", "几月", "几号", "几点", "星期几", "周几", "多久以前", "多久之前", "多久前"}
)

// AsksWhen reports whether query asks for a time: "When did it fail?" and "In which month…?"
// do, but "What happens when it fails?" does not.
func AsksWhen(query string) bool {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) })
	if len(words) > 0 && words[0] == "when" && isOneQuestion(query) {
		return true
	}
	for i := range words {
		if asksWhenAt(words, i) {
			return true
		}
	}
	return slices.ContainsFunc(chineseAsks, func(ask string) bool { return strings.Contains(query, ask) })
}

func isOneQuestion(query string) bool {
	query = strings.TrimSpace(query)
	return strings.IndexAny(query, ",.?\n") == len(query)-1 && strings.HasSuffix(query, "?")
}

func asksWhenAt(words []string, i int) bool {
	is := func(offset int, wanted ...string) bool {
		return i+offset >= 0 && i+offset < len(words) && slices.Contains(wanted, words[i+offset])
	}
	switch words[i] {
	case "when":
		return is(1, auxiliaries...) || is(-1, askingVerbs...) || is(-1, "me") && is(-2, "tell", "remind")
	case "what", "which":
		return is(1, timeNouns...) && !is(2, "zone", "format") || is(1, "was", "is") && is(2, "the") && is(3, "date")
	case "how":
		return is(1, "long") && is(2, "ago") || is(1, "many") && is(3, "ago") || is(1, "recently")
	}
	return false
}
