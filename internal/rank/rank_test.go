package rank_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

func TestKeywords(t *testing.T) {
	w := newWorld(t)
	w.note("我的猫", "数据库连接超时", "Meet at the Café Zoë", "call fetchPrices again", "set foo_bar first", "INV-42 is paid", "INV-43 is open",
		"To be, or not to be", "Ask IT for a laptop", "it rained, and it poured, and it was wet", "She bought two kayaks", "ＦＵＬＬ width", "Москва", "ship 🚀")
	for query, want := range map[string]int64{
		"猫": 1, "超时": 2, "cafe": 3, "ZOE": 3, "fetch prices": 4, "fetch_prices": 4, "fetchprices": 4, "foo": 5, "fooBar": 5, "inv-42": 6, "INV42": 6,
		"to be or not to be": 8, "IT": 9, "buy a kayak": 11, "full": 12, "МОСКВА": 13, "🚀": 14,
	} {
		hits := w.hits(query)
		w.expect(query, relevant(hits[:min(len(hits), 1)]), want)
	}
	for _, query := range []string{"", "  ", "?!", "zebra", `title:+"(`} {
		w.expect(query, nums(w.hits(query)))
	}
}

func TestEdges(t *testing.T) {
	w := newWorld(t)
	w.expect("no scope", nums(w.hits("tea")))
	w.note("tea", "tea", "!!!", "tea")
	w.expect("ties", nums(w.search(rank.Query{Text: "tea", Limit: 1000}).Hits), 4, 2, 1)
	w.expect("limit", nums(w.search(rank.Query{Text: "tea", Limit: 1}).Hits), 4)
	w.embed()
	for _, vector := range [][]float32{nil, {1}, make([]float32, 384)} {
		w.expect("odd vector", nums(w.search(rank.Query{Text: "tea", Vector: func() []float32 { return vector }}).Hits), 4, 2, 1)
	}
}

var notes = []string{
	"Alice is allergic to peanuts.", "The staging database runs PostgreSQL 15 on port 5433.", "Deploys to production happen on Tuesdays.",
	"The user prefers dark mode and short answers.", "Use pnpm, not npm, in the web repository.", "I moved to Lisbon and work remotely.",
	"weights failed: sum(weights) = <n>. Passed after prices ran again.", "load failed: No such file: <path>. Passed after export ran again.",
	"数据库连接超时的时候，先检查连接池的大小。", "我的猫叫小白，今年三岁。", "After a long night of retries the importer stopped with ERR-7319 on the second shard.",
}

func TestGateInASmallScope(t *testing.T) {
	w := newWorld(t)
	w.note(notes...)
	for range 2 {
		for query, want := range map[string][]int64{
			"What is Alice allergic to?": {1}, "which port does the staging database use": {2}, "Lisbon": {6},
			"weights failed: sum(weights) = <n>": {7}, "连不上数据库怎么办": {9}, "我的猫叫什么名字？": {10},
			"Draft a polite reply to the customer whose ticket about billing mentions ERR-7319 and a missing receipt": {11},
			"what is the capital of Australia": nil, "how do I use a soldering iron": nil, "thanks, that works": nil,
			"deploy_site failed: timeout of <n> seconds": nil, "我的自行车坏了": nil, "什么时候下班": nil,
		} {
			w.expect(query, relevant(w.hits(query)), want...)
		}
		w.embed()
	}
}

func chat(group string, time record.Time, turns ...string) []record.Unit {
	units := make([]record.Unit, len(turns))
	for i, text := range turns {
		units[i] = record.Unit{Text: text, Group: group, Time: time, Author: []string{"Ann", "Bo"}[i%2]}
	}
	return units
}

func TestAnAnswerComesWithItsQuestion(t *testing.T) {
	w := newWorld(t)
	w.put(chat("g", record.Time{}, "Hello there.", "Hi.", "What is your terrier called?", "Biscuit.", "Lovely.", "Bye.")...)
	w.expect("terrier", slices.Sorted(slices.Values(relevant(w.hits("terrier")))), 3, 4)
}

func TestANoteDoesNotOpenTheGateToAConversation(t *testing.T) {
	w, words := newWorld(t), newBabble(1, 500)
	w.note(notes[0])
	for range 50 {
		w.put(chat("g", record.Time{}, words.text(9), words.text(9)+"Alice")...)
	}
	w.expect("note", relevant(w.hits("Alice allergic peanuts")), 1)
}

func TestHints(t *testing.T) {
	w := newWorld(t)
	w.put(record.Unit{Text: "went sailing", Author: "Ann", Time: day(t, "2026-03-10")}, record.Unit{Text: "went sailing", Author: "user", Time: day(t, "2026-06-10")},
		record.Unit{Text: "went sailing", Author: "Bo", Time: day(t, "2026-09-10")}, record.Unit{Text: "went sailing", Time: day(t, "2025-01-01")})
	for query, want := range map[string]int64{
		"did Ann go sailing": 1, "did I go sailing": 2, "sailing in March 2026": 1, "sailing last week": 3, "sailing from port 9077": 4,
	} {
		hits := w.search(rank.Query{Text: query, Now: day(t, "2026-09-16")}).Hits
		if w.expect(query, nums(hits[:1]), want); len(hits) != 4 {
			t.Errorf("%s: a hint filtered the hits to %v", query, nums(hits))
		}
	}
	w.expect("a date alone", relevant(w.search(rank.Query{Text: "what happened last week", Now: day(t, "2026-09-16")}).Hits), 3)
}

func TestFates(t *testing.T) {
	w := newWorld(t)
	then, now := day(t, "2026-01-01"), day(t, "2026-06-01")
	w.put(record.Unit{Text: "tea", ID: "v1", Time: then}, record.Unit{Text: "tea", Time: now, Supersedes: []string{"v1"}},
		record.Unit{Text: "tea", Time: then, Expires: now, Pinned: true}, record.Unit{Text: "tea", Time: day(t, "2027-01-01")},
		record.Unit{Text: "tea", Time: then, Tags: record.JSON(`{"n": 9}`)}, record.Unit{Text: "coffee", Time: then, Pinned: true},
		record.Unit{Text: "tea with much else besides", Time: then}, record.Unit{Text: "tea", Time: then})
	w.write(func(tx *db.Tx, s *db.Scope) error {
		return tx.PutUnits(s, &record.StoredUnit{Unit: record.Unit{Text: "tea", Time: then}, Trace: "t"})
	})
	filter, err := record.ParseFilter(record.JSON(`{"n": {"ne": 9}}`))
	w.must(err)
	q := rank.Query{Text: "tea", AsOf: now, At: now, Filter: filter, ExceptTrace: "t", Limit: 1,
		Allow: func(num int64) bool { return num != 8 }, Explain: []int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 99}}
	got := w.search(q)
	want := map[int64]rank.Fate{1: "superseded", 3: "expired", 4: "later", 5: "filtered", 6: "no_match", 7: "outranked", 8: "filtered", 9: "current_trace", 99: "no_match"}
	if w.expect("now", nums(got.Hits), 2); !maps.Equal(got.Fates, want) {
		t.Errorf("fates are %v, want %v", got.Fates, want)
	}
	w.expect("pinned now", got.Pinned, 6)
	q.AsOf, q.At, q.Limit = then, then, 9
	w.expect("then", nums(w.search(q).Hits), 3, 1, 7)
	q.Text = ""
	w.expect("pinned then", w.search(q).Pinned, 3, 6)
}

func TestAUnitWithNoVectorYetIsFound(t *testing.T) {
	w := newWorld(t)
	w.note(notes...)
	w.embed()
	w.note("The staging cache runs on port 6380.")
	got := w.search(rank.Query{Text: "staging cache port"})
	if w.expect("pending", relevant(got.Hits[:1]), 12); got.Pending != 1 {
		t.Errorf("%d units are pending, want 1", got.Pending)
	}
}

func TestALargeScopeWithFewVectors(t *testing.T) {
	w := newWorld(t)
	w.note(append(slices.Repeat([]string{"天气"}, 1100), "tea")...)
	w.embed()
	w.expect("tea", nums(w.hits("tea")), 1101)
}

func TestHugeUnitAndHugeQuery(t *testing.T) {
	w := newWorld(t)
	var log strings.Builder
	for i := range 12_000 {
		if fmt.Fprintf(&log, "worker %d copied a block without any trouble at all\n", i%50); i == 7001 {
			log.WriteString("fatal: checksum mismatch ERR-7319\n")
		}
	}
	w.note(log.String(), "ERR-1000 is harmless")
	w.embed()
	for _, query := range []string{"ERR-7319", "checksum mismatch", newBabble(1, 50_000).text(10_000) + "ERR-7319 " + newBabble(2, 50_000).text(10_000)} {
		hits := w.hits(query)
		w.expect(query, relevant(hits[:1]), 1)
		if chunk := log.String()[hits[0].Start:hits[0].End]; !strings.Contains(chunk, "ERR-7319") || len(chunk) > 2000 {
			t.Errorf("%.40s: the best chunk is %d bytes: %.80s", query, len(chunk), chunk)
		}
	}
}
