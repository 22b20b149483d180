package words

import (
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	marks := [...]string{Plain: "", Stop: "-", Character: ".", Whole: "+", Code: "!"}
	for text, want := range map[string]string{
		"The cats weren't running":   "-the cat -not run",
		"Zoë’s CAFÉ, Łódź":           "zoe cafe lodz",
		"cafe\u0301":                 "cafe",
		"fetchPrices fetch_prices":   "!fetchpric fetch price !fetchpric fetch price",
		"HTTPServer URLs":            "+httpserver http server url",
		"ERR-7319 on 2nd":            "!err7319 err 7319 -on +2nd 2 nd",
		"well-known 2027 90771":      "+wellknown well know 2027 !90771",
		"v1.2.3 a.b":                 "!v1.2.3 v 1.2.3 -a b",
		"3f9c2a7e41b8d0":             "!3f9c2a7e41b8d0",
		"ask IT, it knows":           "ask IT -it -it know",
		"我的猫cat":                     ".我 我的 .的 的猫 .猫 cat",
		"allergies allergic, bought": "allerg allerg buy",
		"-- _ ' \xff":                "",
	} {
		var got []string
		for _, term := range Append(nil, text) {
			got = append(got, marks[term.Kind]+term.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, strings.Join(got, " "), want)
		}
	}
}

func FuzzPositionsNeverFall(f *testing.F) {
	for _, seed := range []string{"a-b'c's", "\u0301", "x'\xff", "1.", "İI猫ー🚀️", "n't't"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		position := 0
		for _, term := range Append(Append(nil, text), text) {
			if term.Position != position && term.Position != position+1 {
				t.Fatalf("%q is at %d, after %d", term.Text, term.Position, position)
			}
			position = term.Position
		}
	})
}
