package memory

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/compare"
	"github.com/dossier/dossier/record"
)

// These bound one lesson's length, and the work of a trace with thousands of failures.
const (
	fixWindow      = 500
	commentsRead   = 100
	commentsQuoted = 3
	changesShown   = 4
)

// A change that weighs less than this is drift, and not worth telling.
const drift = 0.2

// passedLater stands for bareRetry wherever a lesson has more to tell, lest it read as "just retry".
const passedLater = "Passed later"

// Framing holds the words that a lesson puts around a fix.
const Framing = passedLater + " Feedback Diagnosis"

// Headline words a failure. Its lesson starts with it, so it is also the probe that finds its twins.
func Headline(f *ledger.Fact) string {
	subject := strings.TrimSpace(f.Step + " " + f.Name)
	if f.Name != "" || f.Kind != record.Outcome {
		subject = strings.Join(strings.Fields(f.Step+" "+string(f.Kind)+" "+f.Name), " ")
	}
	headline := cmp.Or(subject, "The run") + " " + string(f.Status)
	if signature := f.Signature(); signature != "" {
		return headline + ": " + signature
	}
	return headline
}

var afterHeadline = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` (Passed (on|after|later)\b|It was not fixed|Feedback: "|Diagnosis: ")`)
})

// HeadlineOf gives the headline that a lesson starts with, and the other errors that it tells of.
func HeadlineOf(lesson string) (headline string, others []string) {
	if _, listed, ok := strings.Cut(lesson, " Its other errors: "); ok {
		others = strings.Split(afterHeadline().Split(listed, 2)[0], " | ")
	}
	return afterHeadline().Split(lesson, 2)[0], others
}

// Telling drops the failures that only echo another: a bare failed outcome of the
// whole trace, or of a step that has a failure that says more.
func Telling(failures []*ledger.Fact) []*ledger.Fact {
	echo := func(f *ledger.Fact) bool { return f.Kind == record.Outcome && f.Bytes() == 0 }
	explained := map[string]bool{"": true}
	for _, f := range failures {
		explained[f.Step] = explained[f.Step] || !echo(f)
	}
	return slices.DeleteFunc(slices.Clone(failures), func(f *ledger.Fact) bool { return echo(f) && explained[f.Step] })
}

// story is a trace, indexed for telling how its failures ended.
type story struct {
	*ledger.View
	// passed holds each step's latest outcome, where that is ok.
	passed   map[string]*ledger.Fact
	replaced map[*ledger.Fact]*ledger.Fact
	changes  map[*ledger.Fact]string
	comments []comment
	// endings holds the facts that tell how a failure ended, by its ref.
	endings map[string]*ledger.Fact
	// fixes holds what changed between two places in the trace.
	fixes map[[2]int]*draft
}

func newStory(v *ledger.View) *story {
	s := &story{
		View: v, passed: map[string]*ledger.Fact{}, replaced: map[*ledger.Fact]*ledger.Fact{},
		endings: map[string]*ledger.Fact{}, fixes: map[[2]int]*draft{}, changes: map[*ledger.Fact]string{}, comments: commentsOf(v),
	}
	for i := range v.Facts {
		f := &v.Facts[i]
		if failure, ok := ends(f); ok {
			s.endings[failure] = f
		}
		if f.Next != nil {
			s.replaced[f.Next] = f
		}
		if f.Kind == record.Outcome && f.Status == record.OK && f.Next == nil {
			s.passed[f.Step] = f
		}
	}
	return s
}

// failureDrafts gives one draft for each distinct failure, told from its last occurrence.
func failureDrafts(v *ledger.View) []*draft {
	var order []string
	occurrences := map[string][]*ledger.Fact{}
	for _, f := range Telling(v.All(func(f *ledger.Fact) bool { return f.Status.Bad() })) {
		headline := Headline(f)
		if occurrences[headline] == nil {
			order = append(order, headline)
		}
		occurrences[headline] = append(occurrences[headline], f)
	}
	s, drafts := newStory(v), make([]*draft, len(order))
	for i, headline := range order {
		drafts[i] = s.tell(headline, occurrences[headline])
	}
	return drafts
}

func (s *story) tell(headline string, occurrences []*ledger.Fact) *draft {
	last, failure := occurrences[len(occurrences)-1], fingerprint(headline)
	d := &draft{id: s.Trace.Ref.String() + "/" + failure, lesson: Lesson{Distilled: "failure", Step: last.Step, Failure: failure}}
	d.say(headline, last)
	pass, ended := s.passAfter(last), s.tellEnding(d, headline, occurrences)
	switch d.lesson.Fixed = ended || pass != nil; {
	case ended && pass == nil:
		d.say("It then came back")
	case pass == nil:
		d.say("It was not fixed in that run")
	case !ended:
		fix := s.fix(last, pass)
		d.sentences, d.sources = append(d.sentences, fix.sentences...), append(d.sources, fix.sources...)
	}
	d.pass = pass
	s.quoteComments(d, occurrences[0])
	gist := make([]string, len(d.sentences))
	for i, sentence := range d.sentences {
		gist[i] = compare.Signature(sentence)
	}
	d.lesson.Gist = fingerprint(gist...)
	return d
}

// passAfter finds the success that ended a failure. Not every caller records a
// check again, so a later cycle in which its step or its trace passed counts too.
func (s *story) passAfter(f *ledger.Fact) *ledger.Fact {
	if f.Recovery != nil {
		return f.Recovery
	}
	for _, step := range []string{f.Step, ""} {
		if pass := s.passed[step]; pass != nil && pass.Cycle > f.Cycle {
			return pass
		}
	}
	return nil
}

// fix tells what changed between a failure and the pass that followed it.
func (s *story) fix(failure, pass *ledger.Fact) *draft {
	span := [2]int{max(failure.Index+1, pass.Index-fixWindow), pass.Index}
	if known := s.fixes[span]; known != nil {
		return known
	}
	d := &draft{}
	s.fixes[span] = d
	var rerun, changes, calls, artifacts []string
	for i := span[0]; i < span[1]; i++ {
		switch f := &s.Facts[i]; {
		case f.Status != record.OK:
		case f.Kind == record.Product || f.Kind == record.Truth:
			old := s.replaced[f]
			if old == nil {
				continue
			}
			if f.Kind == record.Product && f.Step != failure.Step {
				rerun = append(rerun, f.Step)
			}
			// Once something upstream has changed, the step's own product is only the effect.
			if len(changes) < changesShown && (f.Step != failure.Step || len(changes) == 0) {
				if change := s.change(f); change != "" {
					changes, d.sources = append(changes, "In "+cmp.Or(f.Step, f.Name)+", "+change), append(d.sources, old, f)
				}
			}
		case f.Kind == record.Artifact:
			if _, isEnding := ends(f); !isEnding && f.Name != "" {
				artifacts = append(artifacts, f.Name)
			} else if !isEnding && len(artifacts) < changesShown {
				text, _ := f.Excerpt(20, "")
				artifacts = append(artifacts, ledger.WithoutRecalled(text))
			}
		case f.Kind == record.Call && f.Cycle == failure.Cycle:
			calls = append(calls, f.Name)
		}
	}
	passed, explained := bareRetry, pass.Source == record.Model && pass.Text != ""
	if len(rerun) > 0 {
		passed = fmt.Sprintf("Passed after %s ran again", joinDistinct(rerun))
	} else if explained || len(changes) > 0 || joinDistinct(slices.Concat(artifacts, calls)) != "" {
		passed = passedLater
	}
	if explained {
		passed += `: "` + brief(pass, 120) + `"`
	}
	d.say(passed, pass)
	for _, change := range changes {
		d.say(change)
	}
	d.list("Changed in between: ", artifacts)
	d.list("Called in between: ", calls)
	return d
}

// change tells how a product differs from the one that it replaced. Many failures may ask.
func (s *story) change(f *ledger.Fact) string {
	change, known := s.changes[f]
	if !known {
		change = Difference(s.replaced[f], f)
		s.changes[f] = change
	}
	return change
}

// Difference tells in a few clauses how one product differs from another by more
// than drift, or gives nothing.
func Difference(before, after *ledger.Fact) string {
	var clauses []string
	for _, change := range compare.Changes(before.Shape(), after.Shape()) {
		if change.Weight >= drift && len(clauses) < 3 {
			clauses = append(clauses, change.Text)
		}
	}
	return strings.Join(clauses, "; ")
}
