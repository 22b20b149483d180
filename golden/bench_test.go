package golden_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/record"
)

// prose gives words of letters only, as a signature masks digits.
func prose(random *rand.Rand, words int) (text string) {
	for range words {
		n := random.IntN(1 + random.IntN(4000))
		text += fmt.Sprintf("w%c%c%c ", 'a'+n%26, 'a'+n/26%26, 'a'+n/676)
	}
	return text
}

// BenchmarkShelf calls over HTTP an app with 10,000 cards, half of them approved.
func BenchmarkShelf(b *testing.B) {
	s, random := start(b), rand.New(rand.NewPCG(1, 2))
	var set golden.Set
	for i := range 10_000 {
		e := golden.Entry{Key: strconv.Itoa(i), Candidate: &record.Card{Kind: record.Pattern, Title: prose(random, 5), When: prose(random, 12), Text: prose(random, 50)}}
		if i%2 == 0 {
			e.Approved, e.Candidate = e.Candidate, nil
		}
		set.Entries = append(set.Entries, e)
	}
	if _, err := s.ImportCards(b.Context(), dossier.ImportRequest{Set: set, Approve: true}); err != nil {
		b.Fatal(err)
	}
	for _, call := range [][3]string{
		{"page", "GET /golden/cards?state=candidate"},
		{"flagged", "GET /golden/cards?flagged=true"},
		{"other scope", "GET /golden/cards?scope=other"},
		{"counts", "GET /golden/counts"},
		{"similar", "GET /golden/cards/" + s.OK("GET /golden/cards?limit=1", "").Text("cards.0.id") + "/similar"},
		{"bundle", "POST /evidence/bundle", fmt.Sprintf(`{"query": %q}`, set.Entries[0].Approved.When)},
	} {
		s.OK(call[1], call[2])
		b.Run(call[0], func(b *testing.B) {
			for b.Loop() {
				s.OK(call[1], call[2])
			}
		})
	}
}

// BenchmarkClose closes traces after a history in which half met one failure, and the rest each their own.
func BenchmarkClose(b *testing.B) {
	s, random, closed := start(b), rand.New(rand.NewPCG(1, 2)), 0
	next := func() {
		failure := refused
		if closed++; closed%2 == 0 {
			failure = prose(random, 8)
		}
		run(s, "eu", strconv.Itoa(closed), failure, cure)
	}
	for _, history := range []int{500, 10_000} {
		for closed < history {
			next()
		}
		b.Run(strconv.Itoa(history), func(b *testing.B) {
			for b.Loop() {
				next()
			}
		})
	}
}
