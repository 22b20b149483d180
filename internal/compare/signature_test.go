package compare

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func pythonTraceback(folder string, line int, last string) string {
	return fmt.Sprintf("Traceback (most recent call last):\n  File \"%s/run.py\", line %d, in main\n    raise KeyError(name)\n%s\n", folder, line, last)
}

func quietLog(lines int) string {
	var log strings.Builder
	for i := range lines {
		fmt.Fprintf(&log, "2027-01-02 03:04:%02d INFO batch %d done, 0 errors\n", i%60, i)
	}
	return log.String()
}

// Each signature, with texts that report its failure. No two failures share one.
var failuresBySignature = map[string][]string{
	"":                   {"", " \n"},
	"sum(weights) = #":   {"sum(weights) = 0.37", "sum(weights) = -1.5e-3\r\n"},
	"# rows are missing": {"12 rows are missing", "1,204 rows are missing"},
	"KeyError: 'close'":  {pythonTraceback("/srv/a", 10, "KeyError: 'close'"), pythonTraceback(`C:\jobs`, 99, "\x1b[31mKeyError\x1b[0m: 'close'")},
	"KeyError: 'line1'":  {"KeyError: 'line1'"},
	"KeyError: 'line2'":  {"KeyError: 'line2'"},
	"ERROR ERR-7319 cannot open <path> after #": {
		quietLog(50) + "2027-01-02 03:04:05,120 ERROR ERR-7319 cannot open /data/2027/a.csv after 30s\n" + quietLog(9),
		"[Mon Jan  4 11:00:00 UTC 2027] ERROR ERR-7319 cannot open ../in/b.csv after 1m2.5s", "2027-02-01T00:00:00+01:00 ERROR  ERR-7319 cannot open ~/c after 250 ms",
	},
	"GET <url> failed: HTTP 503":              {"GET https://a.example/v1/9?x=1 failed: HTTP 503", "GET http://10.0.0.1:81/ failed: HTTP 503"},
	"GET <url> failed: HTTP 404":              {"GET https://a.example/v1/9 failed: HTTP 404"},
	"upstream said 502 Bad Gateway":           {"upstream said 502 Bad Gateway"},
	"TestS3ListObjects failed on Client@#":    {"TestS3ListObjects failed on Client@1b4ab85", "TestS3ListObjects failed on Client@77f03bb1"},
	"exit status 137":                         {"exit status 137"},
	"ORA-00942: table or view does not exist": {"connected\nORA-00942: table or view does not exist\n"},
	"error[E0308]: mismatched types":          {"   Compiling app v0.1.0\nerror[E0308]: mismatched types\n --> src/main.rs:4:5\n"},
	"dial tcp #: connection refused":          {"dial tcp 10.0.0.7:5432: connection refused", "dial tcp 192.168.1.20:6432: connection refused"},
	"request # failed for order ORD-#": {
		"request 123e4567-e89b-12d3-a456-426614174000 failed for order ORD-1029", "request abcdefab-abcd-4bcd-abcd-abcdefabcdef failed for order ORD-7",
		"request 9fceb02 failed for order ORD-33", "request 12345678 failed for order ORD-33", "request 01HZX3K9QW8 failed for order ORD-5",
	},
	"pod api-# was killed using #":       {"pod api-7d9f8b6c5-xkqzp was killed using 1.2 GB", "pod api-56c4fdd9b8-2b7wq was killed using 900 MB"},
	"invalid utf8 in prices_#.csv: [#]":  {"invalid utf8 in prices_2027-01-02.csv: [1, 2, 3]", "invalid utf8 in prices_20270103.csv: [8]"},
	"validation failed close is too low": {"validation failed\nclose is too low"},
	"--- FAIL: TestSum (#) sum_test.go:#: got #, want # | FAIL": {
		"=== RUN TestSum\n--- FAIL: TestSum (0.00s)\n    sum_test.go:12: got 3, want 4\nFAIL\n", "--- FAIL: TestSum (1.20s)\n    sum_test.go:14: got 5, want 4\nFAIL\n",
	},
	"Caused by: java.net.SocketException: reset | app.S3Exception: upload #": {
		"app.S3Exception: upload 7\n\tat app.Up.run(Up.java:10)\nCaused by: java.net.SocketException: reset\n\tat java.net.S.read(S.java:2)\n\t... 3 more",
	},
	"数据库连接超时（#秒），错误码 1045": {"数据库连接超时（30秒），错误码 1045", "开始\n数据库连接超时（5秒），错误码 1045"},
}

func TestSignature(t *testing.T) {
	for want, texts := range failuresBySignature {
		for _, text := range texts {
			if got := Signature(text); got != want {
				t.Errorf("Signature(%.90q) = %q, want %q", text, got, want)
			}
		}
	}
}

func TestSignatureOfALogOnOneLine(t *testing.T) {
	oneLine := func(before int) string {
		return strings.ReplaceAll(quietLog(before)+"FATAL disk quota exceeded on volume 7\n"+quietLog(100), "\n", " ")
	}
	a, b := Signature(oneLine(100)), Signature(oneLine(333))
	if a != b || !strings.HasPrefix(a, "FATAL disk quota exceeded") {
		t.Errorf("signatures are %q and %q", a, b)
	}
}

func FuzzSignature(f *testing.F) {
	for _, texts := range failuresBySignature {
		f.Add(texts[0])
	}
	f.Add(strings.Repeat("错误", 400))
	f.Fuzz(func(t *testing.T, text string) {
		if got := Signature(text); len(got) > signatureBytes || !utf8.ValidString(got) || strings.Contains(got, "\n") {
			t.Errorf("Signature(%q) = %q", text, got)
		}
	})
}

func BenchmarkSignature(b *testing.B) {
	for name, text := range map[string]string{
		"traceback": pythonTraceback("/srv/a", 10, "KeyError: 'close'"),
		"1 MB log":  quietLog(10_000) + "ERROR disk full\n" + quietLog(10_000),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Signature(text)
			}
		})
	}
}
