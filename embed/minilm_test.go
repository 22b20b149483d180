package embed

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// openMiniLM uses the user's cache, so that the model is downloaded only once.
func openMiniLM(t testing.TB) *builtin {
	m := open(t, "builtin", Options{})
	err := m.Wait(t.Context())
	if errors.Is(err, errOffline) {
		t.Skipf("skipped, as the real model cannot be downloaded: %v", err)
	}
	must(t, err)
	return m.(*builtin)
}

const backupLine = "The nightly backup ran out of disk space on the second replica. "

func TestMiniLM(t *testing.T) {
	m := openMiniLM(t)

	// Every sixth number of the float32 model's vector, in thousandths.
	for text, want := range map[string][]float64{
		"The deploy failed: ERR-7319 in fetchPrices().": {
			-28, -13, 11, 66, 64, 49, -34, 14, 22, 20, 32, 76, -62, 49, -32, 8, -38, 22, -33, -74, 68, 55, 66, -52, 52, -11, 71, -12, -45, 64, 18, -17,
			33, 51, 11, -65, 56, -63, 20, -3, 23, -55, -1, -40, -9, 44, 34, 108, 10, -22, -127, -25, 1, 24, 41, -49, -66, 20, 17, 74, -34, -32, -44, -34,
		},
		// The shortest texts lose the most to rounding.
		"Thank you": {
			-76, 25, -75, 15, -43, -158, 8, -17, -10, 6, 41, 29, -38, 56, -96, 10, 57, 23, -35, 7, 49, 47, 122, -91, 20, 14, -7, -55, 5, 22, -41, -1,
			-61, -56, -6, 2, 2, -33, 14, 56, 79, -33, 46, 12, 80, 97, -38, 62, 112, -2, 27, -2, 11, -26, 30, 91, -3, -4, 4, -19, -19, 4, -14, 46,
		},
		strings.Repeat(backupLine, 40): {
			-25, -112, 98, -107, 1, 21, -9, 34, -24, 38, 107, -9, -65, 11, -63, 51, -58, 108, 56, 54, 5, 55, 91, -40, 40, 21, -109, 102, -64, 84, -64, 12,
			-19, 36, -55, -75, -5, 39, -7, -44, 182, 34, 30, -23, 60, -58, -46, 13, -22, -39, -85, 5, 10, 55, -22, -14, -45, -43, -48, -34, -12, -25, 1, -40,
		},
	} {
		var got []float32
		for six := range slices.Chunk(query(t, m, text), 6) {
			got = append(got, six[0])
		}
		if c := cosine(got, want); !(c >= 0.99) {
			t.Errorf("%.30q is at cosine %v to the reference", text, c)
		}
	}

	// These are the ids that Hugging Face's tokenizers 0.22 gives.
	for text, want := range map[string][]int32{
		"The deploy failed: ERR-7319 in fetchPrices().": {101, 1996, 21296, 3478, 1024, 9413, 2099, 1011, 6421, 16147, 1999, 18584, 18098, 23522, 1006, 1007, 1012, 102},
		"Café naïve İstanbul ÅNGSTRÖM e\u0301te\u0301":  {101, 7668, 15743, 9960, 17076, 15687, 3802, 2063, 102},
		"tab\there\u00a0zero\u200bwidth nul\x00byte":    {101, 21628, 2182, 5717, 9148, 11927, 2232, 16371, 14510, 2618, 102},
		"中文 timeout 超时 한국 👍 ok":                         {101, 1746, 1861, 2051, 5833, 100, 100, 1469, 30006, 30021, 29991, 30014, 30020, 100, 7929, 102},
		"$5+x^2 — “quoted” it's":                        {101, 1002, 1019, 1009, 1060, 1034, 1016, 1517, 1523, 9339, 1524, 2009, 1005, 1055, 102},
	} {
		if got := m.transformer.Tokens(text); !slices.Equal(got, want) {
			t.Errorf("%q has the ids %v, want %v", text, got, want)
		}
	}

	for text, readable := range map[string]bool{
		"数据库连接超时": false, "中国": false, "1990年的API是什么时候发布的？": false, "Диск заполнен": false, "👍": false,
		"The error says 数据库连接超时": true, "Größe überschritten": true, "404": true,
	} {
		if got := query(t, m, text) != nil; got != readable {
			t.Errorf("%q: readable is %v", text, got)
		}
	}
}

func BenchmarkQuery(b *testing.B) {
	m := openMiniLM(b)
	for _, c := range []struct{ name, text string }{
		{"10 tokens", "why did the nightly backup fail yesterday?"},
		{"28 tokens", backupLine + backupLine},
		{"one window", strings.Repeat(backupLine, 20)},
		{"256 KiB", strings.Repeat(backupLine, 4096)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				query(b, m, c.text)
			}
			reportTokens(b, len(m.transformer.Tokens(c.text)))
		})
	}
}

func BenchmarkPassages(b *testing.B) {
	m := openMiniLM(b)
	for name, lines := range map[string]int{"short": 2, "long": 20} {
		texts := slices.Repeat([]string{strings.Repeat(backupLine, lines)}, 32)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				passages(b, m, texts...)
			}
			reportTokens(b, len(texts)*len(m.transformer.Tokens(texts[0])))
		})
	}
}

func reportTokens(b *testing.B, each int) {
	b.ReportMetric(float64(each*b.N)/b.Elapsed().Seconds(), "tokens/s")
}
