package tokens

import (
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/pkoukk/tiktoken-go"
	loader "github.com/pkoukk/tiktoken-go-loader"
)

var reference = sync.OnceValues(func() (*tiktoken.Tiktoken, error) {
	tiktoken.SetBpeLoader(loader.NewOfflineLoader())
	return tiktoken.GetEncoding("o200k_base")
})

func checkAgainstReference(t *testing.T, text string) {
	t.Helper()
	encoder, err := reference()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := Count(text), len(encoder.EncodeOrdinary(text)); got != want {
		t.Fatalf("Count(%q) = %d, want %d", text, got, want)
	}
}

var fragments = []string{
	" ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "\u3000", "\u0085", "\x00", "\x1c", "/", "'", "'s", "'LL", "'re",
	"the", "Quick", "HTTP", "a", "ǅ", "ʰ", "é", "\u0301", "数据库", "超时", "。", "नमस्ते", "👩‍💻", "\uFFFD",
	"7", "2048", "½", "[", "#", ".", "--", `{"`, "…", "<|endoftext|>",
}

func randomText(r *rand.Rand, from []string, n int) string {
	var b strings.Builder
	for range n {
		b.WriteString(from[r.IntN(len(from))])
	}
	return b.String()
}

func TestCount(t *testing.T) {
	for text, want := range map[string]int{
		"": 0, "hello world": 2, "<|endoftext|>": 7, "1234567": 3, "\xff\xfe": 2, "\U0002EBF0's": 5,
		strings.Repeat("a", 200_000): 25_000,
	} {
		if got := Count(text); got != want {
			t.Errorf("Count(%.20q) = %d, want %d", text, got, want)
		}
	}
}

func TestCountMatchesReference(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		checkAgainstReference(t, randomText(r, fragments, r.IntN(12)))
	}
}

func TestLongRunsMatchReference(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, alphabet := range []string{"a", "ab", "acgt", "etaoinshrdlu", " ", "       \t", "-", "=====-", "*#", "数据库连接超时的", "😀🎉"} {
		for range 10 {
			checkAgainstReference(t, randomText(r, strings.Split(alphabet, ""), r.IntN(900)))
		}
	}
}

func TestCountsAddUpAtSeams(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 20_000 {
		a, b := randomText(r, fragments, r.IntN(6)), randomText(r, fragments, r.IntN(6))
		check := func(a, b string) {
			if Count(a+b) != Count(a)+Count(b) {
				t.Fatalf("the counts of %q and %q do not add up", a, b)
			}
		}
		check(a+"\n", strings.TrimLeftFunc(b, func(r rune) bool { return r == '/' || unicode.IsSpace(r) }))
		check(strings.TrimRightFunc(a, unicode.IsSpace), " "+b)
	}
}

func checkLimit(t *testing.T, text string, limit int) {
	t.Helper()
	total := Count(text)
	if count, ok := Within(text, limit); ok != (total <= limit) || ok && count != total || !ok && count != limit+1 {
		t.Fatalf("Within(%.80q, %d) = %d, %t; it has %d", text, limit, count, ok, total)
	}
	prefix := Prefix(text, limit)
	kept := Count(prefix)
	if !strings.HasPrefix(text, prefix) || utf8.ValidString(text) && !utf8.ValidString(prefix) ||
		kept > max(limit, 0) || total <= limit && prefix != text {
		t.Fatalf("Prefix(%.80q, %d) = %.80q, of %d tokens", text, limit, prefix, kept)
	}
}

func TestLimits(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for range 5000 {
		checkLimit(t, randomText(r, fragments, r.IntN(20)), r.IntN(25)-1)
	}
	checkLimit(t, "no limit", math.MaxInt)
	for _, unit := range []string{"a", " ", "word ", "数据", "😀"} {
		text := strings.Repeat(unit, 20_000)
		checkLimit(t, text, 100)
		if kept := Count(Prefix(text, 100)); kept < 97 {
			t.Errorf("a prefix of repeated %q keeps %d tokens of 100", unit, kept)
		}
	}
}

func TestLongestToken(t *testing.T) {
	longest := 0
	for token := range o200k().long {
		longest = max(longest, len(token))
	}
	if longest != longestToken {
		t.Errorf("the longest token has %d bytes, not %d", longest, longestToken)
	}
}

func FuzzCount(f *testing.F) {
	f.Add(strings.Join(fragments, ""), 9)
	f.Fuzz(func(t *testing.T, text string, limit int) {
		checkLimit(t, text, limit)
		// The reference differs from tiktoken on a long s, and on letters newer than Go's tables.
		if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return r == 'ſ' || r > 0x7f && !unicode.IsGraphic(r) }) {
			checkAgainstReference(t, text)
		}
	})
}

func BenchmarkCount(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 5))
	for name, text := range map[string]string{
		"prose":   strings.Repeat("The nightly rebalancing failed on 14 March, because closing prices arrived in pence. ", 120),
		"chinese": strings.Repeat("数据库连接超时，重试三次之后任务仍然失败。", 150),
		"letters": randomText(r, strings.Split("abcdefghijklmnopqrstuvwxyz", ""), 200_000),
		"spaces":  strings.Repeat(" ", 200_000),
	} {
		b.Run(name, func(b *testing.B) {
			Load()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Count(text)
			}
		})
	}
}
