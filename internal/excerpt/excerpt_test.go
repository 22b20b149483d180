package excerpt

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dossier/dossier/internal/tokens"
)

func lines(n int, format string) string {
	var log strings.Builder
	for i := range n {
		fmt.Fprintf(&log, format+"\n", i)
	}
	return log.String()
}

// prose returns n different sentences made of the given words.
func prose(n int, vocabulary, space, stop string) string {
	r, all := rand.New(rand.NewPCG(uint64(n), 1)), strings.Fields(vocabulary)
	var text strings.Builder
	for range n {
		for i := range 9 {
			text.WriteString(all[r.IntN(len(all))] + []string{space, stop}[i/8])
		}
	}
	return text.String()
}

func english(n int) string {
	return prose(n, "the garden river walked slowly under bright clouds and we talked about error music", " ", ". ")
}
func chinese(n int) string {
	return prose(n, "花园 河流 慢慢 走过 明亮 云朵 我们 谈论 音乐", "", "。")
}

const (
	quietLine = "2027-01-02T03:04:05Z INFO batch %d finished with 0 errors, failed=0"
	errorLine = "2027-01-02T03:04:06Z ERROR disk quota exceeded on volume seven\n"
)

func bigLog(n int) string { return lines(n, quietLine) + errorLine + lines(n, quietLine) }

func TestTextShowsWhatMatters(t *testing.T) {
	traceback := "Traceback (most recent call last):\n" + lines(400, "  File \"/srv/app/error.py\", line %d, in step\n    raise ValueError(reason)") + "KeyError: 'close'\n"
	for _, c := range []struct{ name, text, focus, want string }{
		{"log", bigLog(1000), "", "disk quota"},
		{"log, whatever the focus", bigLog(1000), "finish the batch", "disk quota"},
		{"log on one line", strings.ReplaceAll(bigLog(1000), "\n", " "), "", "disk quota"},
		{"log with escaped line breaks", strings.ReplaceAll(bigLog(1000), "\n", `\n`), "", "disk quota"},
		{"coloured log", strings.ReplaceAll(bigLog(1000), "ERROR", "\x1b[31mERROR\x1b[0m"), "", "disk quota"},
		{"unlabelled error", lines(900, quietLine) + "connection refused by peer\n" + lines(900, quietLine), "", "connection refused"},
		{"rare among routine errors", lines(900, "ERROR cache miss %d") + errorLine + lines(900, "ERROR cache miss %d"), "", "disk quota"},
		{"Chinese log", lines(900, "第%d批完成，0个错误") + "数据库连接超时\n" + lines(900, "第%d批完成，0个错误"), "", "超时"},
		{"traceback", traceback, "", "KeyError: 'close'"},
		{"repeats", lines(3000, "heartbeat %d ok"), "", "(×3000)"},
		{"one of the repeats", lines(3000, "shipped order %d"), "order 1234", "order 1234"},
		{"passage", english(400) + "My sister adopted a greyhound in Lisbon. " + english(401), "Who adopts greyhounds?", "greyhound"},
		{"Chinese passage", chinese(400) + "妹妹在里斯本领养了灰狗。" + chinese(401), "谁领养了灰狗？", "领养"},
		{"list", "- we cannot go\n" + lines(900, "- walk %d miles") + "- feed the greyhound\n", "greyhound", "greyhound"},
		{"start", "Dear Ana, " + english(900), "nothing matches", "Dear Ana"},
		{"end", english(900) + "Yours, Bo", "", " Bo"},
		{"unbroken", strings.Repeat("abcdefg", 20_000), "", "abcdefg"},
	} {
		for _, limit := range []int{12, 25, 60, 500, 4000} {
			short, cut := Text(c.text, limit, c.focus)
			if !cut || !strings.Contains(short, c.want) || tokens.Count(short) > limit {
				t.Errorf("%s in %d tokens: %.300q (cut: %t, %d tokens)", c.name, limit, short, cut, tokens.Count(short))
			}
		}
	}
}

func TestTextLayout(t *testing.T) {
	log := "job started\n" + lines(500, "copied file %d") + "opening the ledger\nERROR ledger is locked\n" + lines(500, "waiting %d") + "job ended"
	want := "job started\ncopied file 0 (×500) …\ncopied file 499\nopening the ledger\nERROR ledger is locked\nwaiting 0 (×500)\nwaiting 1 …\njob ended"
	if got, _ := Text(log, 200, ""); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got, cut := Text(" fits \n", 12, "x"); got != " fits \n" || cut {
		t.Errorf("a text that fits became %q", got)
	}
}

func TestErrorsWithDifferentCodesDoNotCollapse(t *testing.T) {
	short, _ := Text(lines(300, "ERROR call %d: HTTP 503")+"ERROR call 7: HTTP 404\n"+lines(300, "ERROR call %d: HTTP 503"), 100, "")
	if !strings.Contains(short, "HTTP 503 (×600)") || !strings.Contains(short, "HTTP 404") {
		t.Errorf("got %q", short)
	}
}

func TestSeverity(t *testing.T) {
	for want, examples := range map[severity][]string{
		calm: {
			"0 errors, 0 failed", "no errors found", "Failures: 0, Errors: 0", `{"error":null,"errors":[],"err":""}`, "err=<nil> timeout=30",
			"GET /api/error 200", "loaded error.html", "on_error handler set", "没有错误",
		},
		hinted:  {"3 errors", "10 failed", "could not connect", "request timed out", "    raise ValueError(x)", "WARN retry after error: reset", "连接失败"},
		flagged: {"ERROR no route", "shard 0 ERROR lost", "ERROR: null value in column", "error: no route", "level=error msg=x", `{"error":"boom"}`, "ORA-00942 at line 1", "--- FAIL: TestX"},
		fatal:   {"panic: nil map", "java.io.IOException: closed", "KeyboardInterrupt", "FATAL out of disk"},
	} {
		for _, line := range examples {
			if got, _ := severityOf(line); got != want {
				t.Errorf("severityOf(%q) = %d, want %d", line, got, want)
			}
		}
	}
}

func rows(n int) string {
	return "[" + strings.TrimSuffix(strings.ReplaceAll(lines(n, `{"ticker":"T%d","close":1.50,"currency":"GBP"}`), "\n", ","), ",") + "]"
}

func TestJSON(t *testing.T) {
	for _, c := range []struct {
		raw   string
		limit int
		want  string
	}{
		{`{ "n": 1.10, "id": 12345678901234567890 }`, 30, `{"n":1.10,"id":12345678901234567890}`},
		{rows(412), 12, "412 rows, fields ticker, close, currency"},
		{rows(412), 40, `412 rows, fields ticker, close, currency, first {"ticker":"T0","close":1.50,"currency":"GBP"}`},
		{`{"rows":` + rows(412) + `,"total":0.370}`, 22, "total: 0.370; rows: 412 rows, fields ticker, close, currency"},
		{`{"a":1,"b":2,"c":3,"reply":{"rows":` + rows(9) + `,"error":"quota exceeded"}}`, 12, `reply.error: "quota exceeded"; …`},
		{strings.TrimSuffix(rows(99), "]") + `,{"error":"delisted"}]`, 20, `100 rows, 1 failed, first failed {"error":"delisted"}`},
		{"[" + strings.Repeat("7,", 999) + "7]", 14, "1000 items: 7, 7, 7…"},
		{strings.Repeat("9", 300), 12, "…"},
	} {
		if got, cut := JSON([]byte(c.raw), c.limit); got != c.want || cut == (c.raw[:2] == "{ ") {
			t.Errorf("JSON(%.40s, %d) = %s (cut: %t), want %s", c.raw, c.limit, got, cut, c.want)
		}
	}
	if got, _ := JSON(fmt.Appendf(nil, `{"exit":1,"log":%q}`, bigLog(500)), 40); !strings.Contains(got, "exit: 1") || !strings.Contains(got, "disk quota") {
		t.Errorf("a log inside JSON became %s", got)
	}
}

func FuzzExcerpt(f *testing.F) {
	for limit := -1; limit < 60; limit += 3 {
		f.Add(bigLog(4), limit, "batch")
		f.Add(chinese(20)+english(20), limit, "音乐 river")
		f.Add(`{"a":{"errors":[[1,2],"x\ny"]},"b c":`+rows(5)+`}`, limit, "")
	}
	f.Fuzz(func(t *testing.T, text string, limit int, focus string) {
		short, _ := Text(text, limit, focus)
		described, _ := JSON([]byte(text), limit)
		for _, got := range []string{short, described} {
			if tokens.Count(got) > max(limit, 0) || utf8.ValidString(text) && !utf8.ValidString(got) {
				t.Errorf("%q in %d tokens became %q", text, limit, got)
			}
		}
		if strings.Contains(described, "\n") {
			t.Errorf("%q is not one line", described)
		}
	})
}

func BenchmarkText(b *testing.B) {
	for name, text := range map[string]string{"fits": english(3), "prose": english(60), "1 MB log": bigLog(7500)} {
		b.Run(name, func(b *testing.B) {
			tokens.Load()
			for b.Loop() {
				Text(text, 100, "what music did we talk about")
			}
		})
	}
}

func BenchmarkJSON(b *testing.B) {
	raw := []byte(rows(412))
	for b.Loop() {
		JSON(raw, 60)
	}
}
