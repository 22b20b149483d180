package main

import (
	"fmt"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/dataset"
	"github.com/dossier/dossier/record"
)

const passageCount = 100_000

// time asks each query once. Asking twice would time the cache of query vectors.
func (s *server) time(queries []*dataset.Query) (w waits) {
	for _, q := range queries {
		s.ask(requestFor(q), &w)
	}
	return w
}

func (b *bench) speedOnConversations() {
	s, _ := b.loaded("locomo", "builtin")
	w := s.time(b.queries("locomo"))
	s.kill()
	report("bundle: %s", w)
	b.peers("locomo", "locomo", w, 0)
}

func (b *bench) passages(count int) []*dataset.Unit {
	all := must(dataset.Read[dataset.Unit](b.set("passages"), "corpus"))
	units := make([]*dataset.Unit, count)
	for i := range units {
		u := *all[i%len(all)]
		if i >= len(all) { // past the corpus, each unit joins the halves of two passages
			other := all[(i*7919+i/len(all))%len(all)]
			u.ID, u.Text = fmt.Sprint(u.ID, i), half(u.Text, 0)+half(other.Text, 1)
		}
		units[i] = &u
	}
	return units
}

func half(text string, which int) string {
	runes := []rune(text)
	return string([][]rune{runes[:len(runes)/2], runes[len(runes)/2:]}[which])
}

// claims are the queries for the passages, which have none of their own.
func (b *bench) claims() []*dataset.Query {
	queries := b.queries("scifact")
	for _, q := range queries {
		q.Scope = ""
	}
	return queries
}

func (b *bench) speedOnPassages() {
	units, queries := b.passages(passageCount), b.claims()
	s := b.serve("passages", "builtin")
	s.write(units)
	s.settle()
	idle := s.time(queries)
	report("bundle: %s; %d MB resident", idle, s.residentMB())
	s.kill()
	start := time.Now()
	s.start()
	s.time(queries[:1])
	report("first answer %.2f s after a restart", time.Since(start).Seconds())

	// The same units again, in a scope of their own, are a load to time and then a backlog to work beside.
	for _, u := range units {
		u.Scope = "backlog"
	}
	rate := s.write(units[1:])
	busy := s.time(queries[1:])
	pending := s.status().Pending
	must(s.send("DELETE", "/scopes?scope=backlog", nil))
	s.kill()
	report("searchable by keyword at %.0f units a second", rate)
	report("while %d units wait for vectors: %s; p95 is %.2f times idle", pending, busy, busy.ms(95)/idle.ms(95))
	b.peers("passages", "scifact", idle, rate)
}

// speedOnFacts asks for bundles of a trace of 10,000 facts while it goes on growing.
func (b *bench) speedOnFacts() {
	s, units := b.loaded("locomo", "builtin")
	defer s.kill()
	place, trace := record.Place{Scope: units[0].Scope}, s.token
	texts := b.passages(record.MaxBatch + 1000)
	fact := func(i int) record.Fact {
		kinds := []record.Kind{record.Call, record.Call, record.Call, record.Product, record.Validation, record.Checkpoint, record.Artifact, record.Outcome}
		return record.Fact{Kind: kinds[i%8], Step: fmt.Sprint("step", i/8), Name: fmt.Sprint("tool", i%5), Text: texts[i].Text}
	}
	facts := []record.Fact{{Kind: record.Task, Text: "Summarise what the friends did last summer."}}
	for len(facts) < record.MaxBatch-1 {
		facts = append(facts, fact(len(facts)))
	}
	facts = append(facts, record.Fact{Kind: record.Validation, Step: "step1249", Name: "length", Status: record.Failed, Text: "The summary is empty."})
	post[dossier.Written](s, "/evidence/facts", dossier.FactsRequest{Place: place, Trace: trace, Facts: facts})
	for c, consumer := range record.Consumers {
		var w waits
		for i := range 200 {
			post[dossier.Written](s, "/evidence/facts", dossier.FactsRequest{Place: place, Trace: trace, Facts: []record.Fact{fact(record.MaxBatch + 200*c + i)}})
			s.ask(dossier.BundleRequest{Place: place, Trace: trace, Consumer: consumer}, &w)
		}
		report("%s bundle: %s; the first took %s", consumer, w, w[0].Round(time.Millisecond))
	}
	must(s.send("DELETE", "/evidence/traces?scope="+place.Scope+"&trace="+trace, nil))
}

func (b *bench) scaleUnits() {
	for _, count := range []int{passageCount, 10 * passageCount} {
		s := b.serve(fmt.Sprint("units", count), standIn)
		s.write(b.passages(count))
		s.settle()
		report("%d units: %s; %d MB resident", count, s.time(b.claims()), s.residentMB())
		s.kill()
	}
}

func (b *bench) scaleScopes() {
	const scopes = 10_000
	units := b.passages(10 * scopes)
	for i, u := range units {
		u.Scope = fmt.Sprint("user", i%scopes)
	}
	s := b.serve("scopes", standIn)
	s.write(units)
	s.settle()
	s.kill()
	s.start()
	defer s.kill()
	idle := s.residentMB()
	var w waits
	for _, u := range units[:scopes] {
		s.ask(requestFor(&dataset.Query{Scope: u.Scope, Text: half(u.Text, 0)}), &w)
	}
	report("%d scopes of 10 units: %d MB before any is used, %d MB after all are; each one's first bundle: %s", scopes, idle, s.residentMB(), w)
}
