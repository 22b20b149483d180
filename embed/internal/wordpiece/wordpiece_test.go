package wordpiece

import (
	"slices"
	"strings"
	"testing"
)

var vocabulary = strings.Fields("[UNK] [CLS] [SEP] un unable ##able ##a ##b ##le a cafe Café [ ] - sep 中")

func tokenizer(plain bool) *Tokenizer {
	return New(vocabulary, Rules{Lowercase: plain, StripAccents: plain, SplitHan: true, Scripts: []string{"Latin"}, Start: 1, End: 2})
}

func pieces(t *Tokenizer, text string, limit int) string {
	var e Encoding
	t.Encode(&e, "", text, limit)
	var tokens []string
	for _, id := range e.IDs[1 : len(e.IDs)-1] {
		tokens = append(tokens, vocabulary[id])
	}
	return strings.Join(tokens, " ")
}

func TestEncode(t *testing.T) {
	for text, want := range map[string]string{
		"Unable-unaable":         "unable - un ##a ##able",
		"unz a":                  "[UNK] a",
		"CAFÉ cafe\u0301":        "cafe cafe",
		"\uFEFFun\xffable\r\na":  "unable a",
		"a中文a":                   "a 中 [UNK] a",
		"[SEP]":                  "[ sep ]",
		"a a a a a unaa a":       "a a a a a un",
		strings.Repeat("a", 100): "a ##a ##a ##a ##a ##a",
		strings.Repeat("a", 101): "[UNK]",
	} {
		if got := pieces(tokenizer(true), text, 8); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	if got := pieces(tokenizer(false), "Café Unable", 8); got != "Café [UNK]" {
		t.Errorf("a cased vocabulary gave %q", got)
	}
}

func TestScriptsOf(t *testing.T) {
	bilingual := slices.Concat(vocabulary, strings.Split("数据库连接", ""))
	if got := ScriptsOf(vocabulary); !slices.Equal(got, []string{"Latin"}) {
		t.Errorf("one Chinese token gave %v", got)
	}
	if got := ScriptsOf(bilingual); !slices.Equal(got, []string{"Han", "Latin"}) {
		t.Errorf("many Chinese tokens gave %v", got)
	}
}

// A short window holds the start of a long one, and a used Encoding is as good as new.
func FuzzEncode(f *testing.F) {
	for _, seed := range []string{"", "Unable-unaable a a a", "\xff\xe4\xb8", "한국 é\u0301\u0301 中", "\ufffd\x00", strings.Repeat("é", 150)} {
		f.Add(seed, true)
	}
	tokenizers := map[bool]*Tokenizer{true: tokenizer(true), false: tokenizer(false)}
	f.Fuzz(func(t *testing.T, text string, plain bool) {
		const limit = 6
		var short, long Encoding
		tokenizers[plain].Encode(&long, "", text, 1000)
		tokenizers[plain].Encode(&short, text, text, limit)
		tokenizers[plain].Encode(&short, "", text, limit)
		if want := append(long.IDs[:min(len(long.IDs), limit)-1], 2); !slices.Equal(short.IDs, want) {
			t.Errorf("got %v, want %v", short.IDs, want)
		}
	})
}
