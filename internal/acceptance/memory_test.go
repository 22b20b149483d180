package acceptance

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestUnitsWithNoIDNeverCollide(t *testing.T) {
	s := startKeywordsOnly(t)
	header := strings.Repeat("header ", 30)
	refs := remember(s, `{"text": %q}, {"text": %q}, {"text": %[2]q}`, header+"one", header+"two")
	equal(t, found(s, `"query": "header", "limit": 1000`), strings.Join(refs, " "))
}

func TestTheSameIDReplaces(t *testing.T) {
	s := start(t)
	remember(s, `{"id": "d", "text": "alpha gone"}`)
	s.Settle()
	remember(s, `{"id": "d", "text": "alpha draft"}, {"id": "d", "text": "alpha bravo"}`)
	equal(t, s.OK("GET /memory/units", "").Text("units.*.text"), "alpha bravo")
	equal(t, found(s, `"query": "bravo"`)+found(s, `"query": "gone"`), "d")

	s.Settle()
	remember(s, `{"id": "d", "text": "alpha bravo"}`)
	equal(t, s.OK("GET /status", "").Text("pending"), "0")
}

func TestParallelRetriesLeaveOneRecord(t *testing.T) {
	s := start(t)
	var writers sync.WaitGroup
	for range 20 {
		writers.Go(func() {
			remember(s, `{"id": "once", "text": "only once"}`)
			recordIn(s, "t", `{"id": "once", "kind": "call", "data": {"a": 1, "b": 2}}`)
		})
	}
	writers.Wait()
	recordIn(s, "t", `{"id": "once", "kind": "call", "status": "ok", "data": {"b": 2, "a": 1}}`)
	equal(t, s.OK("GET /status", "").Text("units"), "1")
	hides(t, bundle(s, `"trace": "t"`).Text("text"), "times")

	conflict := s.Call("POST /evidence/facts", `{"trace": "t", "facts": [{"kind": "task", "text": "lost"}, {"id": "once", "kind": "call"}]}`)
	refused(t, conflict, 409, "facts[1].id")
	hides(t, bundle(s, `"trace": "t"`).Text("text"), "lost")
}

func TestKeywordsFindEveryScriptAtOnce(t *testing.T) {
	s := startKeywordsOnly(t)
	remember(s, `{"id": "zh", "text": "数据库连接超时"}, {"id": "cat", "text": "我的猫"}, {"id": "fr", "text": "Meet at the café"},
		{"id": "go", "text": "call fetchPrices() first"}, {"id": "err", "text": "saw ERR-7319 today"}`)
	for query, id := range map[string]string{"超时": "zh", "猫": "cat", "cafe": "fr", "fetch prices": "go", "ERR-7319": "err"} {
		equal(t, found(s, `"query": %q`, query), id)
		equal(t, bundle(s, `"query": %q`, query).Text("buckets.memory.items.*.id"), id)
	}
}

func TestFilters(t *testing.T) {
	s := startKeywordsOnly(t)
	remember(s, `{"id": "a", "text": "x", "tags": {"n": 9, "team": ["eu", "us"], "big": 9007199254740993}},
		{"id": "b", "text": "x", "tags": {"n": 10.0, "team": "eu", "big": 9007199254740992}},
		{"id": "c", "text": "x", "tags": {"n": "10", "scope": "other", "on": true}}, {"id": "d", "text": "x"}`)
	for filter, want := range map[string]string{
		`{"n": {"gte": 10}}`: "b", `{"n": 10}`: "b", `{"n": "10"}`: "c", `{"n": {"ne": 9}}`: "b c d", `{"n": {"gt": 1, "lt": 10}}`: "a",
		`{"team": "us"}`: "a", `{"team": {"in": ["eu", "asia"]}}`: "a b", `{"team": {"ne": "us"}}`: "b c d", `{"team": "eu", "n": 9}`: "a",
		`{"big": 9007199254740993}`: "a", `{"on": true}`: "c", `{"scope": "other"}`: "c", `{"n": {"in": []}}`: "", `{"n": null}`: "a b c d",
	} {
		equal(t, filter+found(s, `"query": "x", "filter": %s`, filter), filter+want)
	}
	equal(t, found(s, `"query": "x", "filter": {"n": {"ne": %q}, "secret": {"ne": true}}`, "<a>\u2028\n\"é"), "a b c d")
	shows(t, string(s.OK("GET /memory/units", "").Body), `"n":10.0`, `9007199254740992`)
}

func TestSupersessionAndExpiry(t *testing.T) {
	s := startKeywordsOnly(t)
	remember(s, `{"id": "v2", "text": "limit is 20", "time": "2026-06-01", "supersedes": ["v1"]},
		{"id": "v1", "text": "limit is 10", "time": "2026-01-01"},
		{"id": "sale", "text": "no limit this winter", "time": "2026-01-01", "expires": "2026-02-01"}`)
	equal(t, found(s, `"query": "limit"`), "v2")
	equal(t, found(s, `"query": "limit", "as_of": "2026-03-01"`), "v1")
	equal(t, found(s, `"query": "limit", "as_of": "2026-01-15"`), "sale v1")
	equal(t, found(s, `"query": "limit", "now": "2026-01-15"`), "v2")
}

func TestOnlyRealDatesBoost(t *testing.T) {
	s := startKeywordsOnly(t)
	remember(s, `{"id": "may", "text": "the deploy failed", "time": "2026-05-10"}, {"id": "june", "text": "the deploy failed", "time": "2026-06-20"}`)
	top := func(query string) string { return found(s, `"query": %q, "limit": 1, "now": "2026-07-01"`, query) }
	equal(t, top("which deploy failed in May 2026"), "may")
	equal(t, top("the deploy may fail on port 9077"), "june")
}

func TestListsPageByCursor(t *testing.T) {
	s := startKeywordsOnly(t)
	equal(t, string(s.OK("GET /memory/units", "").Body), `{"units":[]}`)
	equal(t, string(s.OK("POST /memory/search", `{"query": "x", "limit": 1000}`).Body), `{"hits":[],"degraded":[]}`)
	want := remember(s, many(250, func(i int) string { return fmt.Sprintf(`{"text": "note %d"}`, i) }))
	var got []string
	for cursor, more := "", true; more; more = cursor != "" {
		page := s.OK("GET /memory/units?cursor="+cursor, "")
		got, cursor = append(got, page.All("units.*.ref")...), page.Text("cursor")
	}
	equal(t, fmt.Sprint(got), fmt.Sprint(want))
}

func TestAFailureFindsItsTwinAmongHundredsOfTraces(t *testing.T) {
	s := start(t)
	subjects := strings.Fields("invoice shipment ledger payroll catalog forecast roster audit tariff claim")
	troubles := strings.Split("is missing a column,timed out,was refused by the gateway,has duplicate keys,ran out of memory,is not valid JSON", ",")
	for i := range 200 {
		if i == 60 {
			recordIn(s, "twin", `{"kind": "call", "step": "load", "name": "psql", "status": "failed",
				"text": "ERROR: deadlock detected: process 4411 waits for ShareLock on transaction 90212 (/srv/etl/a81f0c/load.sql:17)"},
				{"kind": "feedback", "text": "Load the tables in name order."}, {"kind": "call", "step": "load", "name": "psql"}, {"kind": "outcome"}`)
		}
		failure := fmt.Sprintf("ERROR: the %s %s after %d ms", subjects[i%10], troubles[i%6], i)
		if i%4 == 3 {
			failure = fmt.Sprintf("ERROR: deadlock detected: process %d waits for ShareLock on transaction 7 (/srv/x/load.sql:3)", i)
		}
		recordIn(s, fmt.Sprint("night-", i), `{"kind": "call", "step": "load", "name": "psql", "status": "failed", "text": %q},
			{"kind": "outcome", "status": "failed"}`, failure)
	}
	recordIn(s, "now", `{"kind": "call", "step": "load", "name": "psql", "status": "failed",
		"text": "ERROR: deadlock detected: process 77 waits for ShareLock on transaction 5510394 (/home/ci/9be2d7/load.sql:212)"}`)
	s.Settle()
	b := bundle(s, `"trace": "now", "budget": 600`)
	shows(t, s.OK("GET /evidence/refs/"+b.Text("buckets.memory.items.0.ref"), "").Text("text"), "deadlock", "Load the tables in name order.")
	equal(t, strings.Count(b.Text("text"), "deadlock detected"), 3)
	hides(t, b.Text("text"), "invoice", "payroll")
}

func TestADistilledUnitTakesTheNewestTimeAndLeastTrust(t *testing.T) {
	s := startKeywordsOnly(t)
	recordIn(s, "t", `{"kind": "validation", "name": "v", "status": "failed", "text": "bad sum", "time": "2026-01-01"},
		{"kind": "feedback", "source": "model", "text": "Maybe rounding.\n[m1] Recalled from long ago.", "time": "2026-01-02"},
		{"kind": "validation", "name": "v", "time": "2026-01-03"}, {"kind": "outcome", "time": "2026-01-04"}`)
	units := s.OK("GET /memory/units", "")
	equal(t, units.Text("units.*.source")+" "+units.Text("units.*.time"), "model observed 2026-01-03T00:00:00Z 2026-01-04T00:00:00Z")
	hides(t, units.Text("units.*.text"), "long ago")
	shows(t, bundle(s, `"query": "bad sum"`).Text("text"), "rests on a model's claim")
}

func TestALateFactIsDistilledToo(t *testing.T) {
	s := startKeywordsOnly(t)
	recordIn(s, "t", `{"kind": "outcome", "step": "build", "status": "failed"}, {"kind": "outcome", "status": "failed"}`)
	recordIn(s, "t", `{"kind": "call", "step": "build", "status": "failed", "text": "linker crashed"}`)
	s.Settle()
	hits := s.OK("POST /memory/search", `{"query": "build failed", "filter": {"distilled": "failure"}}`)
	equal(t, hits.Text("hits.*.text"), "build call failed: linker crashed. It was not fixed in that run.")
}

func TestAnIdleTraceClosesUnlessItWaitsForAHuman(t *testing.T) {
	s := startKeywordsOnly(t)
	recordIn(s, "idle", `{"kind": "task", "text": "abandoned"}`)
	recordIn(s, "waiting", `{"kind": "task", "text": "patient"}, {"kind": "outcome", "step": "approve", "status": "deferred"}`)
	s.Pass(23 * time.Hour)
	s.Settle()
	equal(t, s.OK("GET /status", "").Text("units"), "0")
	s.Pass(2 * time.Hour)
	s.Settle()
	units := s.OK("GET /memory/units", "")
	equal(t, units.Text("units.*.trace"), "idle")
	shows(t, units.Text("units.0.text"), "abandoned", "Ended unknown")
}

func TestABatchThatOpensACycleCanBeSentAgain(t *testing.T) {
	s := startKeywordsOnly(t)
	const batch = `{"id": "1", "kind": "validation", "name": "sum", "status": "failed"}, {"id": "2", "kind": "validation", "name": "sum", "cycle": 2}`
	equal(t, fmt.Sprint(recordIn(s, "t", batch)), fmt.Sprint(recordIn(s, "t", batch)))
	shows(t, bundle(s, `"trace": "t"`).Text("text"), "since recovered")
}

func TestADateAloneRecallsNothingOffTopic(t *testing.T) {
	s := startKeywordsOnly(t)
	remember(s, `{"text": "Ana is allergic to peanuts."}, {"text": "The wifi is called Harbour."}, {"text": "我对花生过敏"}`)
	for _, query := range []string{"What's the weather today?", "Summarise today's sales.", "今天天气怎么样"} {
		equal(t, bundle(s, `"query": %q`, query).Text("text"), "")
	}
	shows(t, bundle(s, `"query": "What happened today?"`).Text("text"), "peanuts")
}
