package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/internal/dataset"
	"github.com/dossier/dossier/record"
)

var (
	escapes = regexp.MustCompile(`\\+[nrt]`)
	word    = regexp.MustCompile(`[\pL\pN]+`)
)

// words leaves out case, punctuation and layout, which a bundle may change.
func words(text string) []string {
	return word.FindAllString(strings.ToLower(escapes.ReplaceAllString(text, " ")), -1)
}

func spaced(text string) string { return " " + strings.Join(words(text), " ") + " " }

func requestFor(q *dataset.Query) dossier.BundleRequest {
	return dossier.BundleRequest{Place: record.Place{Scope: q.Scope}, Recall: bucket.Recall{Query: q.Text, Now: q.Time}}
}

func (s *server) search(q *dataset.Query) (ids []string) {
	req := requestFor(q)
	for _, hit := range post[dossier.Hits](s, "/memory/search", dossier.SearchRequest{Place: req.Place, Recall: req.Recall}).Hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

func (b *bench) queries(set string) []*dataset.Query {
	return must(dataset.Read[dataset.Query](b.set(set), "queries"))
}

// loaded serves a set's corpus, with its vectors made.
func (b *bench) loaded(set, embed string) (*server, []*dataset.Unit) {
	s, units := b.serve(set, embed), must(dataset.Read[dataset.Unit](b.set(set), "corpus"))
	s.write(units)
	s.settle()
	return s, units
}

// recall counts evidence only where all of its text is in the bundle.
func (b *bench) recall(set, embed string) {
	s, units := b.loaded(set, embed)
	defer s.kill()
	texts := map[string]string{}
	for _, u := range units {
		texts[u.ID] = u.Text
	}
	var inBudget, recall, ndcg, top1 mean
	for _, q := range b.queries(set) {
		var shown mean
		text := spaced(s.ask(requestFor(q), new(waits)).Text)
		for _, id := range slices.Compact(slices.Sorted(slices.Values(q.Relevant))) {
			shown.add(one(strings.Contains(text, spaced(texts[id]))))
		}
		scores := q.Score(s.search(q))
		inBudget.add(shown.sum / shown.count)
		recall.add(scores.Recall)
		ndcg.add(scores.NDCG)
		top1.add(scores.Top1)
	}
	report("in budget %s, recall@10 %s, nDCG@10 %s, top 1 %s", inBudget, recall, ndcg, top1)
}

func one(yes bool) float64 {
	if yes {
		return 1
	}
	return 0
}

// quiet asks one set's questions of another set's first scope, which should recall nothing.
func (b *bench) quiet(set, other, embed string) {
	s, units := b.loaded(set, embed)
	defer s.kill()
	var empty mean
	for _, q := range dataset.Spread(b.queries(other), 200) {
		bundle := s.ask(requestFor(&dataset.Query{Scope: units[0].Scope, Text: q.Text}), new(waits))
		empty.add(one(len(bundle.Buckets.Memory.Items) == 0))
	}
	report("%s asked of %s: %s empty", other, set, empty)
}

// episode is a failed run of several agents, with the step that decided it.
type episode struct {
	ID    string `json:"id"`
	Task  string `json:"task"`
	Steps []struct {
		Actor string `json:"actor"`
		Text  string `json:"text"`
	} `json:"steps"`
	Decisive int `json:"decisive_step"`
}

// digest measures how much of the decisive step a diagnosis bundle keeps, in runs of three words.
func (b *bench) digest() {
	s := b.serve("whowhen", "none")
	defer s.kill()
	kept := map[string]*mean{}
	for _, e := range must(dataset.Read[episode](b.set("whowhen"), "episodes")) {
		facts := []record.Fact{{Kind: record.Task, Text: e.Task, Source: record.User}}
		for _, step := range e.Steps {
			facts = append(facts, record.Fact{Kind: record.Call, Name: step.Actor, Text: step.Text})
		}
		facts = append(facts, record.Fact{Kind: record.Validation, Status: record.Failed, Text: "The final answer is wrong."})
		place := record.Place{App: s.token, Scope: e.ID} // a new app each run, in case the folder is kept
		post[dossier.Written](s, "/evidence/facts", dossier.FactsRequest{Place: place, Trace: "run", Facts: facts})
		shown := triples(s.ask(dossier.BundleRequest{Place: place, Trace: "run", Consumer: record.ForDiagnosis}, new(waits)).Text)
		var share mean
		for triple := range triples(e.Steps[e.Decisive].Text) {
			share.add(one(shown[triple]))
		}
		part, _, _ := strings.Cut(e.ID, "/")
		if kept[part] == nil {
			kept[part] = &mean{}
		}
		if share.count > 0 {
			kept[part].add(share.sum / share.count)
		}
	}
	for _, part := range slices.Sorted(maps.Keys(kept)) {
		report("%s: %s kept", part, kept[part])
	}
}

func triples(text string) map[string]bool {
	all, w := map[string]bool{}, words(text)
	for i := 3; i <= len(w); i++ {
		all[fmt.Sprint(w[i-3:i])] = true
	}
	return all
}
