package rank

import (
	"math"
	"time"

	"github.com/dossier/dossier/internal/period"
	"github.com/dossier/dossier/internal/rank/words"
)

// asked is what a query's text says, whatever the scope.
type asked struct {
	terms    []term
	periods  []period.Period
	asksWhen bool
	ofSelf   bool
}

// hintBytes is how much of a long query is read for dates and for who asks.
const hintBytes = 2 << 10

func parse(q *Query) asked {
	all := words.Append(nil, q.Text)
	start := q.Text[:runeStart(q.Text, min(len(q.Text), hintBytes))]
	parsed := asked{terms: queryTerms(all), asksWhen: period.AsksWhen(start), ofSelf: namesSelf(all[:min(len(all), hintBytes/8)])}
	if !q.Now.IsZero() {
		parsed.periods = period.Find(start, q.Now.Std())
	}
	return parsed
}

// selfWord names the author that a query means by "I".
const selfWord = "user"

// authors is who a query names.
type authors struct {
	named, namedFirst tally // by author
	// byName is false where it only says "I".
	byName bool
	// speaker says that it asks about someone who has said a lot.
	speaker bool
}

func (s *search) findAuthors() {
	a := &s.authors
	a.named.reset(len(s.view.authored))
	a.namedFirst.reset(len(s.view.authored))
	a.speaker = false
	for _, t := range s.terms {
		s.name(t.Text)
	}
	if a.byName = len(a.named.touched) > 0; s.ofSelf {
		s.name(selfWord)
	}
}

func (s *search) name(word string) {
	a := &s.authors
	isFirst := len(a.named.touched) == 0
	for _, n := range s.catalog.authorsByWord[word] {
		if s.view.authored[n.author] == 0 {
			continue
		}
		if a.named.add(n.author, 1); isFirst {
			a.namedFirst.add(n.author, 1)
		}
		a.speaker = a.speaker || n.starts && s.view.authored[n.author] >= longConversation && !words.IsCommon(word)
	}
}

func (s *search) byNamedAuthor(num int32) float32 {
	return flag(s.authors.named.sums[s.catalog.units[num].author] > 0)
}

// byFirstAuthor tells "what did Ann say to Bo" from "what did Bo say to Ann".
func (s *search) byFirstAuthor(num int32) float32 {
	return flag(s.authors.namedFirst.sums[s.catalog.units[num].author] > 0)
}

func (s *search) namedUnits() (count int) {
	for _, author := range s.authors.named.touched {
		count += s.view.authored[author]
	}
	return count
}

// authoredUnder counts the units of the authors whose name holds a word.
func (s *search) authoredUnder(word string) (count int) {
	for _, n := range s.catalog.authorsByWord[word] {
		count += s.view.authored[n.author]
	}
	return count
}

const fade = 7 * 24 * time.Hour

// inPeriod is 1 for a unit dated in a period that the query names. People tell of things afterwards, so it fades over the next days.
func (s *search) inPeriod(num int32) (nearness float32) {
	at := s.catalog.units[num].time
	for _, p := range s.periods {
		late := float64(at-p.To.UnixMicro()) / float64(fade.Microseconds())
		if at >= p.From.UnixMicro() && late < 6 {
			nearness = max(nearness, float32(math.Exp(-max(late, 0))))
		}
	}
	return nearness
}
