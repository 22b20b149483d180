package selector

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/internal/rank/words"
)

const (
	// The share of their words that two messages need in common. Where only one names a cause, the rest may be just its object.
	someWords, mostWords = 0.42, 0.7
	// comparedBytes bounds what is read of a situation.
	comparedBytes = 2000
)

// Trouble is the failures at hand. The ranker finds every failure of the same step and
// tool, as their headlines start alike; Trouble tells them apart by what went wrong.
type Trouble struct {
	// Besides holds the probes that may ask for another failure all the same.
	Besides  []probe.Probe
	failures []failure
}

type searcher = func([]probe.Probe) (rank.Result, error)

// Add takes a failure's headline. The name of a check, unlike that of a tool, says what went wrong.
func (t *Trouble) Add(headline string, isCheck bool) {
	f := failureOf(headline)
	f.isCheck = isCheck
	t.failures = append(t.failures, f)
}

// Exists reports whether anything has failed.
func (t Trouble) Exists() bool { return len(t.failures) > 0 }

// Unlike reports whether a headline with its other errors, or a card's situation, tells of none of the failures.
func (t Trouble) Unlike(situation string, others []string) bool {
	told := []failure{failureOf(situation[:min(len(situation), comparedBytes)])}
	for _, message := range others {
		told = append(told, failureIn(told[0].subject, message))
	}
	return !slices.ContainsFunc(t.failures, func(f failure) bool { return slices.ContainsFunc(told, f.resembles) })
}

// Spare takes out of a set of units those that the other probes ask for.
func (t Trouble) Spare(unlike map[int64]bool, search searcher) error {
	if len(unlike) == 0 || len(t.Besides) == 0 {
		return nil
	}
	found, err := search(t.Besides)
	for _, h := range found.Hits {
		if h.Relevant {
			delete(unlike, h.Num)
		}
	}
	return err
}

// failure is what failed, and what its message says. A situation in free words has no subject.
type failure struct {
	subject string
	isCheck bool
	// words holds the weight of each, and mass their sum.
	words map[string]float64
	mass  float64
	// causes has a bit for each cause that it names.
	causes uint
}

var headlineForm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(.+?) (?:failed|rejected)(?:: (.*)|\.?)$`) })

func failureOf(text string) failure {
	if parts := headlineForm().FindStringSubmatch(text); parts != nil {
		return failureIn(parts[1], parts[2])
	}
	return failureIn("", text)
}

// place matches where a compiler found an error, which says nothing of its kind.
var place = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\S+\.\w+(:[#\d]+)+:`) })

func failureIn(subject, message string) failure {
	message = place().ReplaceAllString(message, "")
	f := failure{subject: subject, words: map[string]float64{}, causes: causesIn(message)}
	for _, t := range words.Append(nil, message) {
		if t.Kind == words.Stop || t.Kind == words.Whole || f.words[t.Text] > 0 {
			continue
		}
		if f.words[t.Text] = 1; words.IsCommon(t.Text) {
			f.words[t.Text] = 0.5
		}
		f.mass += f.words[t.Text]
	}
	return f
}

// resembles leaves the ranker's judgement alone wherever the messages do not speak against it.
func (f failure) resembles(other failure) bool {
	shared := 0.0
	for word := range f.words {
		shared += other.words[word]
	}
	needed := someWords
	switch same, sameCause := f.subject == other.subject, f.causes&other.causes != 0; {
	case f.causes != 0 && other.causes != 0 && !sameCause:
		return false
	case other.subject == "" || f.mass == 0 || other.mass == 0 || same && (f.isCheck || sameCause):
		return true
	case f.causes != other.causes && !sameCause:
		needed = mostWords
	}
	return shared >= needed*math.Sqrt(f.mass*other.mass)
}

// Tells gives a test of whether a card holds every word of a lesson, but for its figures and the words of framing.
func Tells(c *golden.Serving, framing string) func(lesson string) bool {
	held := map[string]bool{}
	for _, t := range maskedTerms(strings.Join([]string{c.When, c.Text, framing}, "\n")) {
		held[t.Text] = true
	}
	return func(lesson string) bool {
		return !slices.ContainsFunc(maskedTerms(lesson), func(t words.Term) bool { return !held[t.Text] })
	}
}

func maskedTerms(text string) (terms []words.Term) {
	for word := range strings.FieldsSeq(text) {
		terms = words.Append(terms, excerpt.Mask(word))
	}
	return terms
}
