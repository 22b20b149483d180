package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/yuin/goldmark/text"
	"golang.org/x/text/encoding/unicode"
)

func TestEachFormatGivesItsUnits(t *testing.T) {
	const table = `2026-03-04 00:00|ops|observed|Disk|Clear it, café.|{"cost":1234.5}`
	const chat = "2020-01-02 00:00|user|user||Which café?|\n2020-01-02 00:00|assistant|model||The first.|"
	const asked, answered = `{"role": "user", "content": "Which café?"}`, `{"role": "assistant", "content": "The first."}`
	long := strings.Repeat("Words. ", 400) + "End."
	for _, c := range []struct {
		name, content, want string
		Options
	}{
		{name: "plain.csv", content: "title,text,author,date,cost\nDisk,\"Clear it, café.\",ops,2026-03-04,1234.5\n", want: table},
		{name: "german.csv", content: "sep=;\nNotes;;;;\n;;;;\n Title ;Text;Author;Date;Cost\nDisk;Clear it, café.;ops;04.03.2026;1.234,5\n;;;;\n", want: table},
		{name: "tabs.tsv", content: "Subject\tBody\tFrom\tCreated At\tcost\nDisk\tClear it, café.\tops\tMarch 4th, 2026\t1,234.5", want: table},
		{name: "chosen.csv", content: "Was,Wie,Wer,Wann,cost\nDisk,\"Clear it, café.\",ops,3/4/26,1234.5", want: table,
			Options: Options{Text: []string{"wie"}, Field: map[string]string{"title": "Was", "author": "Wer", "time": "Wann"}, Dates: "mdy"}},
		{name: "joined.csv", content: "fault,cure,date,time,zip,ip\nfull,clear,2026-03-04,2:30 PM,007,192.168.100.200", Options: Options{Text: []string{"fault", "cure"}},
			want: "2026-03-04 14:30||observed||fault: full\ncure: clear|" + `{"ip":"192.168.100.200","zip":"007"}`},
		{name: "staff.csv", content: "role,notes\nbaker,Starts at four.", want: `2020-01-02 00:00||observed||Starts at four.|{"role":"baker"}`},
		{name: "team.csv", content: "role,notes\nDeveloper,Owns billing.", want: `2020-01-02 00:00||observed||Owns billing.|{"role":"Developer"}`},
		{name: "faq.csv", content: "Question,Answer,Notes\nRefunds?,Yes.,old", want: `2020-01-02 00:00||observed|Refunds?|Yes.|{"notes":"old"}`},
		{name: "before.json", content: `{"description": "A trip.", "messages": [` + asked + "," + answered + "]}", want: "2020-01-02 00:00||observed||A trip.|\n" + chat},
		{name: "after.json", content: `{"messages": [` + asked + "," + answered + `], "description": "A trip."}`, want: "2020-01-02 00:00||observed||A trip.|\n" + chat},
		{name: "reply.json", content: `{"message": "ok", "results": [` + asked + "," + answered + "]}", want: chat},
		{name: "lists.jsonl", content: `{"results": [], "text": "None."}` + "\n" + `{"units": ["kg"], "messages": [7], "text": "Some."}`,
			want: "2020-01-02 00:00||observed||None.|\n" + `2020-01-02 00:00||observed||Some.|{"messages":[7],"units":["kg"]}`},
		{name: "answer.json", content: `{"answer": "Yes.", "results": [{"rank": 1}]}`, want: `2020-01-02 00:00||observed||Yes.|{"results":[{"rank":1}]}`},
		{name: "items.json", want: chat, content: "[" + asked + `, {"type": "function_call", "name": "look"},
			{"role": "model", "parts": [{"text": "Hm.", "thought": true}, {"text": "The first."}]}]`},
		{name: "users.jsonl", Options: Options{User: "7"}, want: `2020-01-02 00:00|user|user||Which café?|{"user_id":7}`,
			content: `{"user_id": 7, "messages": [` + asked + `]} {"user_id": 8, "messages": [` + answered + `]} {"text": "Whose?"}`},
		{name: "units.jsonl", content: `{"text": "Clear it, café.", "title": "Disk", "author": "ops", "time": 1772582400, "tags": {"cost": 1234.5}}`, want: table},
		{name: "lines.jsonl", content: asked + "\n" + answered, want: chat},
		{name: "list.json", content: "[" + asked + "," + answered + "]", want: chat},
		{name: "chat.csv", content: "role,content\nsystem,Be brief.\nUser,Which café?\nassistant,The first.", want: chat},
		{name: "parts.json", want: chat + "\n2020-01-02 00:00|tool|observed||open|", content: `{"messages": [{"role": "system", "content": "Be brief."},
			{"role": "user", "content": [{"type": "text", "text": "Which café?"}, {"type": "image_url", "image_url": {"url": "x"}}]},
			{"role": "assistant", "content": null, "tool_calls": [{"id": "1"}]}, {"role": "model", "parts": [{"text": "The first."}]},
			{"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "open"}]}]}]}`},
		{name: "mem0.json", Options: Options{User: "u1"}, want: `2026-07-21 08:00|u1|model||Likes tea|{"topic":"food","user_id":"u1"}`,
			content: `{"results": [{"id": "1", "memory": "Likes tea", "hash": "ab", "metadata": {"topic": "food"}, "created_at": null,
				"updated_at": "2026-07-21T01:00:00.5-07:00", "user_id": "u1"}, {"id": "2", "memory": "Likes rum", "user_id": "u2"}], "relations": []}`},
		{name: "front.md", content: "---\ndate: 2026-03-04\nauthor: ops\nversion: 1.10\ndescription: In short.\ntags: a, b\n---\n# Disk\n\nFull.\n## Cure\nClear it.\n",
			want: "2026-03-04 00:00|ops|observed|Disk|In short.\n\nFull.\n## Cure\nClear it.|" + `{"tags":["a","b"],"version":1.10}`},
		{name: "long.md", content: "Disk\n====\nLead.\n\n## Why\n```sh\n# no heading\n```\n\n## Cure\n" + long,
			want: "2020-01-02 00:00||observed|Disk|Lead.|\n2020-01-02 00:00||observed|Disk > Why|```sh\n# no heading\n```|\n2020-01-02 00:00||observed|Disk > Cure|" + long + "|"},
		{name: "rule.md", content: "---\nNo front matter.\n\n---\n", want: "2020-01-02 00:00||observed|f|---\nNo front matter.\n\n---|"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t)
			c.As = "f"
			d.save(c.name, c.content)
			first := d.expect("", c.Options, c.name)
			if got := d.listing(); got != c.want {
				t.Fatalf("got\n%s\nwant\n%s", got, c.want)
			}
			windows, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(c.content, "\n", "\r\n"))
			d.save(c.name, windows)
			d.expect(fmt.Sprint(0, 0, first.Added, 0, 0), c.Options, c.name)
		})
	}
}

func TestABadRecordIsNamedAndNothingIsStored(t *testing.T) {
	d := newDesk(t)
	d.save("good.md", "Fine.")
	const good = `{"id": 1, "text": "a"}` + "\n"
	for _, c := range [][3]string{
		{"a.jsonl", good + "\n" + `{"txt": "b"}`, "a.jsonl, line 3: there is no text"},
		{"a.jsonl", good + `{"text": "b",}`, "line 2: this is not JSON"},
		{"a.jsonl", good + `{"text": "b", "cost": NaN}`, "a last comma, NaN"},
		{"a.jsonl", good + `{"text": "b"`, "line 2: this is not JSON"},
		{"a.jsonl", good + "{\"text\": \"caf\xe9\"}", "line 2: this is not UTF-8"},
		{"a.jsonl", good + good, "line 2: its id is that of line 1 too"},
		{"a.jsonl", good + `{"text": "` + strings.Repeat("a ", 3<<20) + `"}`, "line 2: text makes a record of"},
		{"a.json", "[" + good, "this is not JSON"},
		{"a.json", "", "it is empty"},
		{"a.json", "{\"messages\": [\n{\"role\": \"user\", \"content\": \"a\"},\n{\"role\": \"user\"}]}", "line 3: there is no text"},
		{"a.json", "[{\"memory\": \"a\", \"user_id\": \"u1\"},\n{\"memory\": \"b\", \"user_id\": \"u2\"}]", "line 2: this memory is another user's"},
		{"a.csv", "text,date\n\"a\nb\",2026-01-01\nc,01/02/2026", "line 4: date is 01/02/2026, which may be 1 February or 2 January"},
		{"a.csv", "text,date\na,2026-01-01 10:00 EST", "line 2: date has a time of day or a zone"},
		{"a.csv", "text;cost\na;1.234", "line 2: cost is 1.234, which depends on the decimal mark"},
		{"a.csv", "id,text\n1,a, b", "line 2: there are 3 cells under 2 headings"},
		{"a.csv", "text\n\"a\nb\nc", "line 2: a quote here"},
		{"a.csv", "text\ncaf\xe9", "line 2: this is not UTF-8"},
		{"a.csv", "x,y\n1,2", `among ["x" "y"]`},
		{"a.md", "---\ntitle: a\nnote: b: c\n---\nText.", "line 3: this front matter is not YAML"},
		{"a.md", "---\na: " + strings.Repeat("[", 9000) + "\n---\n", "line 2: this front matter is nested too deeply"},
		{"a.txt", "a\ncaf\xe9", "line 2: this is not UTF-8"},
	} {
		d.save(c[0], c[1])
		r, err := d.try(Options{}, "good.md", c[0])
		if err == nil || !strings.Contains(strings.Join(r.Problems, "\n"), c[2]) || len(d.units()) > 0 {
			t.Errorf("%.80q gave %v %q, want %q", c[1], err, r.Problems, c[2])
		}
	}
	if r, err := d.try(Options{SkipBad: true}, "good.md", "a.txt"); err == nil || r.Added != 1 {
		t.Errorf("with bad files left out: %v %+v", err, r)
	}
}

func TestMarkdownIsParsedOnlySoDeep(t *testing.T) {
	for _, mark := range []string{"> ", "- "} {
		depth := 0
		for node := blocks.Parse(text.NewReader([]byte(strings.Repeat(mark, 500) + "x"))); node != nil; node = node.FirstChild() {
			depth++
		}
		if depth > 12 {
			t.Errorf("%q went %d deep", mark, depth)
		}
	}
}

func TestTimesAsPeopleWriteThem(t *testing.T) {
	for _, written := range []string{
		"2026-11-25T14:30:00Z", "2026-11-25 15:30:00 +0100", "2026/11/25 14:30", "25.11.2026 14:30", "11/25/2026 2:30 PM", "25/11/26 14:30:00",
		"Wed, 25 Nov 2026 14:30:00 GMT", "November 25th, 2026 at 2:30pm", "25-Nov-26 14:30", "1795617000", "1795617000000", "1795617000.0", "2026年11月25日 14:30",
	} {
		if got, err := (Options{}).parseTime(written); err != nil || got.String() != "2026-11-25T14:30:00Z" {
			t.Errorf("%s gave %v, %v", written, got, err)
		}
	}
}
