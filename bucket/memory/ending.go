package memory

import (
	"slices"
	"strings"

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
// too, as memory does not speak for the current trace, and it becomes the failure's lesson.
func Ending(failure *ledger.Fact, changed []string, known bool) record.Fact {
	d := &draft{}
	d.say(Headline(failure))
	switch {
	case !known:
		d.say("Passed later; the files that changed are not known")
	case len(changed) == 0:
		d.say(bareRetry)
	default:
		d.list("Passed after changes to ", changed)
		d.sayOtherErrors(failure)
	}
	return record.Fact{Kind: record.Artifact, ID: endingPrefix + failure.Ref.String(), Text: strings.Join(d.sentences, " ")}
}

func (d *draft) sayOtherErrors(failure *ledger.Fact) {
	var others []string
	for _, line := range excerpt.ErrorLines(ledger.WithoutRecalled(failure.Text), errorsTold) {
		if line = compare.Signature(line); !strings.Contains(failure.Signature(), line) {
			others = append(others, line)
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
