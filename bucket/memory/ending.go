package memory

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/compare"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/record"
)

const (
	endingPrefix = "ended:"
	bareRetry    = "Passed on a retry"
	// A compiler reports many errors at once, and any of them may be asked about later.
	errorsTold = 8
)

// Ending makes the fact that says which files changed before a failure passed. It tells the failure
// too, so that it reads well alone, and it becomes the failure's lesson.
func Ending(failure *ledger.Fact, changed []string, known bool) record.Fact {
	d := &draft{}
	d.say(Headline(failure))
	switch {
	case !known:
		d.say("Passed later; the files that changed are not known")
	case len(changed) == 0:
		d.say(bareRetry)
	default:
		d.list("Passed after changes to ", namedFirst(changed, failure.Text))
		d.sayOtherErrors(failure)
	}
	return record.Fact{Kind: record.Artifact, ID: endingPrefix + failure.Ref.String(), Text: strings.Join(d.sentences, " ")}
}

// namedFirst puts ahead the files that the output names, as a long list is cut.
func namedFirst(files []string, output string) []string {
	var named, others []string
	for _, file := range files {
		if strings.Contains(output, path.Base(file)) {
			named = append(named, file)
		} else {
			others = append(others, file)
		}
	}
	return append(named, others...)
}

// located matches what a compiler or linter says of a place, which need have no word such as "error".
var located = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\S+\.\w+:\d+:\d+: .*`) })

func (d *draft) sayOtherErrors(failure *ledger.Fact) {
	text := ledger.WithoutRecalled(failure.Text)
	told, others := excerpt.Terms(failure.Signature()), []string{}
	for _, line := range append(excerpt.ErrorLines(text, errorsTold), located().FindAllString(text, errorsTold)...) {
		if len(others) == errorsTold || strings.Contains(line, ": note: ") || strings.Contains(line, ": warning: ") {
			continue
		}
		line = compare.Signature(line)
		if terms := excerpt.Terms(line); slices.ContainsFunc(terms, func(t uint32) bool { return !slices.Contains(told, t) }) {
			told, others = append(told, terms...), append(others, line)
		}
	}
	if len(others) > 0 {
		d.say("Its other errors: " + strings.Join(others, " | "))
	}
}

// ends gives the ref of the failure that a fact is the ending of.
func ends(f *ledger.Fact) (ref string, ok bool) {
	ref, ok = strings.CutPrefix(f.ID, endingPrefix)
	return ref, ok && f.Kind == record.Artifact
}

// tellEnding tells the latest occurrence that has an ending, so that a relapse does not hide the fix.
func (s *story) tellEnding(d *draft, headline string, occurrences []*ledger.Fact) (told bool) {
	for _, f := range slices.Backward(occurrences) {
		if ending := s.endings[f.Ref.String()]; ending != nil {
			d.say(strings.TrimLeft(strings.TrimPrefix(ending.Text, headline), ". "), ending)
			return true
		}
	}
	return false
}
