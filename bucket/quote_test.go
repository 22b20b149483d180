package bucket

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"[m1]", "a\n# b", "[ g12, m3]", "[\x1b[0mc1]", "【o1】", "x\u2028[f2", "[image: a dog]", "[\tA1]", "\u0085#", "[[m1]]"} {
		f.Add(seed)
	}
	unescaped := regexp.MustCompile(`(?i)(^|[^\\])[\[［【]\s*[codfaemg]\d`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			t.Skip()
		}
		quoted := quote(text)
		if unescaped.MatchString(quoted) || strings.ContainsFunc(strings.ReplaceAll(quoted, "\n> ", ""), isControl) {
			t.Errorf("%q became %q", text, quoted)
		}
	})
}
