package memory

import (
	"slices"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/record"
)

// comment is feedback or a validated diagnosis, as a lesson quotes it.
type comment struct {
	*ledger.Fact
	quote string
	// concerns holds the steps that its own step fed. It is nil for one on the whole trace.
	concerns map[string]bool
}

// commentsOf gives a trace's last comments, the latest first.
func commentsOf(v *ledger.View) (comments []comment) {
	facts := v.All(func(f *ledger.Fact) bool {
		return f.Kind == record.Feedback || f.Kind == record.Diagnosis && f.Validated
	})
	if len(facts) == 0 {
		return nil
	}
	lineage := v.Lineage()
	for _, f := range slices.Backward(facts[max(0, len(facts)-commentsRead):]) {
		intro := map[record.Kind]string{record.Feedback: "Feedback", record.Diagnosis: "Diagnosis"}[f.Kind]
		c := comment{Fact: f, quote: intro + `: "` + brief(f, 120) + `"`}
		if f.Step != "" {
			c.concerns = lineage.Downstream(f.Step)
		}
		comments = append(comments, c)
	}
	return comments
}

// quoteComments adds the latest comments that followed a failure, and bear on its step.
func (s *story) quoteComments(d *draft, failure *ledger.Fact) {
	var quoted []comment
	for _, c := range s.comments {
		if c.Index <= failure.Index || len(quoted) == commentsQuoted {
			break
		}
		if c.Step == "" || failure.Step == "" || c.concerns[failure.Step] {
			quoted = append(quoted, c)
		}
	}
	// Where the facts name no fix, the comments are the fix, and come first.
	var pass []string
	if i := slices.IndexFunc(d.sentences, namesNoFix); i >= 0 && len(quoted) > 0 {
		pass = append([]string{passedLater + "."}, d.sentences[i+1:]...)
		d.sentences = d.sentences[:i]
	}
	for _, c := range slices.Backward(quoted) {
		d.say(c.quote, c.Fact)
	}
	d.sentences = append(d.sentences, pass...)
}

func namesNoFix(sentence string) bool {
	return sentence == bareRetry+"." || sentence == passedLater+"."
}
