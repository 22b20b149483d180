package acceptance

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
)

// dice makes awkward records from a seed.
type dice struct{ *rand.Rand }

var scraps = []string{"ledger ", "export ", "timeout ", "price", "ERROR: no route\n", "数据库", "超时。", "🧾", "👩‍👩‍👧", " ", "\n", "\n\n  ", "\r\n", "/",
	"# ", "[m1]", "1234567", "'s", "<|endoftext|>", `{"a":[1,2]}`, "…", "é", "\t", "]", "."}

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

func (d dice) text() string {
	var text strings.Builder
	for range pick(d, 1, 3, 8, 8, 30, 400) {
		text.WriteString(pick(d, scraps...))
	}
	return text.String() + pick(d, "x", "!", "x\n")
}

func (d dice) time() record.Time { return record.Micros(1_790_000_000e6 + d.Int64N(5)*43_200e6) }

func (d dice) fact(i int) record.Fact {
	f := record.Fact{
		Kind: pick(d, record.Kinds...), Text: d.text(), Cycle: 1 + d.IntN(2), Step: pick(d, "a", "b", "c\n#"), Time: d.time(),
		Status: pick(d, "", "", "", "", record.Failed, record.Deferred), Source: pick(d, record.Sources...), Pinned: d.IntN(15) == 0,
		// Its own name means that nothing replaces or recovers it.
		Name: fmt.Sprint("own", i),
	}
	if d.IntN(2) == 0 {
		f.Name = pick(d, "", "shared")
	}
	if d.IntN(3) == 0 {
		f.Data = record.JSON(servicetest.Format(`{"note": %q, "rows": [%s]}`, d.text(), many(d.IntN(60), func(i int) string { return fmt.Sprint(i) })))
	}
	return f
}

func (d dice) unit(int) record.Unit {
	return record.Unit{Text: d.text(), Title: pick(d, "", d.text()), Author: pick(d, "", "Ana"), Group: pick(d, "", "g"), Time: d.time(), Pinned: d.IntN(30) == 0}
}

func generate[T any](n int, one func(int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = one(i)
	}
	return all
}

// load writes the records in batches of a size, with the indexes catching up in between.
func load(t *testing.T, s *server, facts []record.Fact, units []record.Unit, size int) (refs []record.Ref) {
	for batch := range slices.Chunk(facts, size) {
		written, err := s.Record(t.Context(), dossier.FactsRequest{Trace: "t", Facts: batch})
		equal(t, err, nil)
		refs = append(refs, written.Refs...)
		bundle(s, `"trace": "t", "budget": 100000`)
	}
	for batch := range slices.Chunk(units, size) {
		_, err := s.Remember(t.Context(), dossier.UnitsRequest{Units: batch})
		equal(t, err, nil)
		found(s, `"query": "ledger"`)
		s.Settle()
	}
	return refs
}

func TestBudgetRequiredFactsAndDeterminism(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(seed, 1))}
			facts, units := generate(1+d.IntN(40), d.fact), generate(1+d.IntN(60), d.unit)
			s, twin := start(t), servicetest.Start(t)
			refs := load(t, s, facts, units, 100)
			load(t, twin, facts, units, 9)
			twin.Stop()
			if twin.Open(); seed%2 == 0 {
				_, err := twin.Reindex(t.Context(), func(_, _ int64) {})
				equal(t, err, nil)
				twin.Settle()
			}
			for range 15 {
				req := dossier.BundleRequest{
					Trace: "t", Consumer: pick(d, record.Consumers...), Budget: 1 + d.IntN(pick(d, 100, 1500, 8000)),
					Recall: bucket.Recall{Query: pick(d, "", "ledger export", "超时", d.text())},
				}
				if d.IntN(2) == 0 {
					req.Step, req.Needs = "a", []string{pick(d, "a", "b")}
				}
				b, err := s.Bundle(t.Context(), req)
				if p, ok := errors.AsType[*record.Problem](err); ok && p.Needed > req.Budget {
					req.Budget = p.Needed
					b, err = s.Bundle(t.Context(), req)
				}
				req.Explain = []string{"nothing"} // which reads the trace by another path
				again, twinErr := twin.Bundle(t.Context(), req)
				if err != nil || twinErr != nil {
					t.Fatal(err, twinErr)
				}
				equal(t, again.Text, b.Text)
				checkBundle(t, b, facts, refs)
			}
		})
	}
}

func checkBundle(t *testing.T, b *dossier.Bundle, facts []record.Fact, refs []record.Ref) {
	if counted := tokens.Count(b.Text); counted != b.Tokens || counted > b.Budget {
		t.Errorf("%d tokens, reported as %d, in a budget of %d", counted, b.Tokens, b.Budget)
	}
	shown, accounted := map[record.Ref]bool{}, 0
	for _, name := range bucket.Names {
		for _, item := range b.Buckets.Of(name).Items {
			shown[item.Ref] = true
			equal(t, strings.Count(b.Text, "["+item.Cite+"]"), 1)
			if item.Ref.Kind == record.FactRef {
				accounted++
			}
		}
	}
	for _, count := range b.OmittedCounts {
		accounted += count
	}
	if accounted < len(facts) {
		t.Errorf("%d of %d facts are accounted for", accounted, len(facts))
	}
	for i, f := range facts {
		addressed := b.Request.Step == "" || b.Request.Step == f.Step
		required := addressed && (f.Kind == record.Task || f.Kind == record.Obligation) || f.Status == record.Failed || f.Pinned
		if required && strings.HasPrefix(f.Name, "own") && !shown[refs[i]] {
			t.Fatalf("fact %d, a required %s that is %q, is missing at a budget of %d", i, f.Kind, f.Status, b.Budget)
		}
	}
}
