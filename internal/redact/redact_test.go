package redact

import (
	"encoding/json"
	"strings"
	"testing"
)

// random returns n bytes that look generated. Keys are put together here so that none stands in the source.
func random(n int) string { return strings.Repeat("q7Zk2Xw9", n)[:n] }

var keys = []string{
	"dsr" + "_" + strings.Repeat("A", 26), "sk" + "-" + random(48), "sk" + "-proj-" + random(30) + "_-" + random(200), "sk" + "-ant-api03-" + random(93),
	"AK" + "IA" + strings.ToUpper(random(16)), "gh" + "p_" + random(36), "github" + "_pat_" + random(22) + "_" + random(59), "gl" + "pat-" + random(20),
	"xo" + "xb-1234567890-" + random(24), "sk" + "_live_" + random(24), "AI" + "za" + random(35), "ya" + "29." + random(80), "h" + "f_" + random(34),
	"S" + "G." + random(22) + "." + random(43), "np" + "m_" + random(36), "123456789" + ":A" + "A" + random(33), "da" + "pi" + strings.Repeat("3f", 16),
	"ey" + "J" + random(17) + ".ey" + "J" + random(40) + "." + random(43), "hooks.slack.com" + "/services/T0/B0/" + random(24),
	pem("BEGIN") + "\n" + random(64) + "\n" + random(8) + "==\n" + pem("END"), pem("BEGIN") + `\n` + random(64) + `\n` + random(64),
}

func pem(edge string) string { return "-----" + edge + " RSA PRIVATE" + " KEY-----" }

func TestKeysAreRedactedAnywhere(t *testing.T) {
	for _, key := range keys {
		for _, frame := range []string{"§", "use § now", `{"a":"§"}`, "x=§&y=1", `line\n§`, "q%3D§", "密钥§已过期", "\x1b[31m§", "§ # gitleaks:allow"} {
			if got, want := Text(strings.Replace(frame, "§", key, 1)), strings.Replace(frame, "§", marker, 1); got != want {
				t.Errorf("%.12s… in %q: got %q", key, frame, got)
			}
		}
	}
}

// In each frame, § is a secret by its context alone.
var frames = []string{
	"password=§", "PGPASSWORD=§ psql", "db.password = §\nnext", "password: §", `"api_key": "§", "n": 1`, `{\"clientSecret\":\"§\"}`, "secret := `§`",
	"'password' => '§'", `env["API_KEY"] = "§"`, "GITHUB_TOKEN=§", "https://h/p?access_token=§&page=2", "Server=db;Pwd=§;Port=1", "login(password=§)",
	"Authorization: Bearer §", "authorization: Basic §", `-H "X-Api-Key: §"`, "sent Bearer §.", "Cookie: §", "API key: §", "**Password:** §",
	"postgres://bob:§@db:5432/x", "redis://:§@cache", "run --password § --verbose", "curl -s -u bob:§ host", "<password>§</password>",
	"my password is §.", "密码是§，请保存", "密码：§", "aws_secret_access_key = §",
}

func TestSecretsAreKnownByContext(t *testing.T) {
	for _, frame := range frames {
		for _, secret := range []string{"hunter2", random(40), random(300), "a1b2-c3d4.e5_f6"} {
			if got, want := Text(strings.Replace(frame, "§", secret, 1)), strings.Replace(frame, "§", marker, 1); got != want {
				t.Errorf("%.12s in %q: got %q", secret, frame, got)
			}
		}
	}
}

func TestAwkwardSecretsGoWhole(t *testing.T) {
	for text, want := range map[string]string{
		"password=swordfish next":                   "password=§ next",
		"password: swordfish\nuser: bob":            "password: §\nuser: bob",
		`password="correct \"horse\" x" y`:          `password="§" y`,
		"password=p@$$&w0rd!#;x":                    "password=§",
		"password=" + random(9) + "=" + random(300): "password=§",
		"password=$ecret":                           "password=§",
		"password=pässwörd":                         "password=§",
		"amqp://bob:p@ss#1@mq/x":                    "amqp://bob:§@mq/x",
		"Cookie: a=b; sid=9f8e7d\nHost: x":          "Cookie: §\nHost: x",
	} {
		if got := Text(text); got != strings.Replace(want, "§", marker, 1) {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"commit 1110a243fdf4706b3f48f1d95db1a4f5529b4d41", "id=123e4567-e89b-12d3-a456-426614174000", "key=user:42", "max_tokens=4096", "token_count: 17",
		"sk-learn-model-selection-guide", "task-" + random(30), "hf_hub_download", "dsr_short", "the bearer of bad news", "Bearer authentication",
		"The secret: practise daily.", "Password: must be long", "the password is wrong", "unexpected token: }", "next_page_token=" + random(20),
		"password = getpass()", `api_key=os.environ["KEY"]`, "connect(password=password)", "self.token = config.token", "password: string;", "if password == other1:",
		`input("Password: ") + f("x")`, "password=${DB_PASSWORD}", "api_key='YOUR_API_KEY'", "password=<password>", "password=****", "PWD=/home/ci2",
		"cat: /etc/passwd: denied", "http://host:8080/a@b", "http://host:8080?to=a@b.org", "ssh://git@host:22/x", "docker run -u 1000:1000 x",
		"expected " + pem("BEGIN") + " here", "--password-file x1y2z3", "密码是什么", "testList[auth=true](Suite2)", "CREDENTIALS = 'app-3f9a.json'", "password=$db_password",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}

func TestJSON(t *testing.T) {
	for raw, want := range map[string]string{
		`{ "z": 1.10, "a": 12345678901234567890123, "s": "\u00e9<\u0000" }`:       `{"z":1.10,"a":12345678901234567890123,"s":"\u00e9<\u0000"}`,
		`{"password":"two words","Authorization":["x"],"user":"bob","apiKey":""}`: `{"password":"§","Authorization":["§"],"user":"bob","apiKey":""}`,
		`{"max_tokens":"9x9x9x9","token_count":"7","key":"a1b2c3","token":"the"}`: `{"max_tokens":"9x9x9x9","token_count":"7","key":"a1b2c3","token":"the"}`,
		`[{"secret":{"name":"db"}},{"password":null},"kept"]`:                     `[{"secret":{"name":"db"}},{"password":null},"kept"]`,
		`[{"name":"DB_PASSWORD","value":"x1"},{"name":"HOST","value":"db"}]`:      `[{"name":"DB_PASSWORD","value":"§"},{"name":"HOST","value":"db"}]`,
		`{"pass\u0077ord":"a","body":"{\"api_key\":\"b\"} <"}`:                    `{"pass\u0077ord":"§","body":"{\"api_key\":\"§\"} <"}`,
		`{"` + keys[1] + `":"\u0073` + keys[1][1:] + `"}`:                         `{"§":"§"}`,
		``: ``,
	} {
		if got, err := JSON([]byte(raw)); err != nil || string(got) != strings.ReplaceAll(want, "§", marker) {
			t.Errorf("JSON(%s) = %s, %v", raw, got, err)
		}
	}
	if _, err := JSON([]byte(`{"a":`)); err == nil {
		t.Error("broken JSON is accepted")
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(strings.Join(keys, " "))
	f.Add(`{"token":["a1b2c3d4",{"name":"secret","value":"password=x"}]}`)
	for _, frame := range frames {
		f.Add(strings.Replace(frame, "§", "hunter2", 1))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if once := Text(text); Text(once) != once {
			t.Errorf("%q changes when redacted again", once)
		}
		once, err := JSON([]byte(text))
		if err != nil || text == "" {
			return
		}
		if twice, _ := JSON(once); !json.Valid(once) || string(twice) != string(once) {
			t.Errorf("JSON(%s) = %s, and then %s", text, once, twice)
		}
	})
}

func BenchmarkText(b *testing.B) {
	for name, text := range map[string]string{
		"prose":       strings.Repeat("Note: the nightly job is slow, see https://wiki.example/jobs?id=7 for the cause. ", 4),
		"near misses": strings.Repeat("sk-token=", 100_000),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}
