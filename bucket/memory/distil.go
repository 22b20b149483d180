package memory

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/record"
)

// Lesson is the tags of a distilled unit. Callers may filter by them.
type Lesson struct {
	// Distilled is "failure" or "summary".
	Distilled string        `json:"distilled"`
	Step      string        `json:"step,omitempty"`
	Status    record.Status `json:"status,omitempty"`
	// Failure is the same for the same failure in any trace.
	Failure string `json:"failure,omitempty"`
	Fixed   bool   `json:"fixed,omitzero"`
	// Routine marks a summary that tells only that its task ran: it is the same for the same task.
	Routine string `json:"routine,omitempty"`
	// Gist is the same for units that teach the same.
	Gist string `json:"gist"`
}

// LessonOf gives the tags of a distilled unit, and nothing for any other.
func LessonOf(u *record.StoredUnit) (l Lesson) {
	if u.Trace != "" {
		_ = json.Unmarshal(u.Tags, &l) // written by this package
	}
	return l
}

// SummaryID gives the id of a trace's summary.
func SummaryID(trace record.Ref) string { return trace.String() + "/summary" }

// draft is a distilled unit in the making.
type draft struct {
	id        string
	lesson    Lesson
	sentences []string
	sources   []*ledger.Fact
	// pass is the success that ended its failure, if one did.
	pass *ledger.Fact
}

func (d *draft) say(sentence string, sources ...*ledger.Fact) {
	if !strings.HasSuffix(sentence, ".") && !strings.HasSuffix(sentence, `."`) && !strings.HasSuffix(sentence, "。") {
		sentence += "."
	}
	d.sentences, d.sources = append(d.sentences, sentence), append(d.sources, sources...)
}

// unit takes the time of the newest source, and the trust of the weakest.
func (d *draft) unit(trace string) (*record.StoredUnit, error) {
	tags, err := json.Marshal(d.lesson)
	u := &record.StoredUnit{Trace: trace, Unit: record.Unit{ID: d.id, Text: strings.Join(d.sentences, " "), Tags: tags}}
	for _, f := range d.sources {
		if u.Time.IsZero() || f.Time.After(u.Time) {
			u.Time = f.Time
		}
		if slices.Index(record.Sources, f.Source) > slices.Index(record.Sources, u.Source) {
			u.Source = f.Source
		}
	}
	return u, err
}

// Distil writes what a trace teaches to a locked scope: one unit for each distinct failure,
// and a summary if the trace has ever ended.
func Distil(tx *db.Tx, s *db.Scope, v *ledger.View) error {
	if len(v.Facts) == 0 {
		return nil
	}
	earlier, err := Distilled(tx, s, v.Trace.Name)
	if err != nil {
		return err
	}
	var units []*record.StoredUnit
	drafts, written := failureDrafts(v), map[string]bool{}
	if v.Trace.Closed || v.Outcome() != nil {
		drafts = append(drafts, summaryDraft(v, drafts))
	}
	for _, d := range drafts {
		u, err := d.unit(v.Trace.Name)
		if err != nil {
			return err
		}
		units, written[u.ID] = append(units, u), true
	}
	if u := message(v); u != nil {
		units, written[u.ID] = append(units, u), true
	}
	for _, u := range earlier {
		if !written[u.ID] {
			// It lapses but stays, so that erasing its sources still finds the bundles that showed it.
			u.Expires = u.Time
			units = append(units, u)
		}
	}
	withheld, err := db.Column[string](tx, "SELECT id FROM withheld WHERE scope = $1 AND trace = $2 ORDER BY id", s.ID, v.Trace.Name)
	for i := 0; err == nil && i < len(units); i++ {
		if _, erased := slices.BinarySearch(withheld, units[i].ID); !erased {
			_, err = put(tx, s, units[i], units[i].Time)
		}
	}
	return err
}

// Withhold keeps a distilled unit that was erased from being distilled again.
func Withhold(tx *db.Tx, s *db.Scope, u *record.StoredUnit) error {
	if u.Trace == "" {
		return nil
	}
	return tx.Exec("INSERT INTO withheld (scope, trace, id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", s.ID, u.Trace, u.ID)
}

// Distilled lists the units that came from a trace.
func Distilled(tx *db.Tx, s *db.Scope, trace string) (units []*record.StoredUnit, err error) {
	for u, err := range tx.UnitsOfTrace(s, trace) {
		if err != nil {
			return nil, err
		}
		units = append(units, u)
	}
	return units, nil
}

func summaryDraft(v *ledger.View, failures []*draft) *draft {
	d := &draft{id: SummaryID(v.Trace.Ref), lesson: Lesson{Distilled: "summary", Status: record.Unknown}}
	if task := taskOf(v); task != nil {
		d.say("Task: "+brief(task, 80), task)
	}
	ending := cmp.Or(v.Outcome(), &v.Facts[len(v.Facts)-1])
	if ending.Closes() {
		d.lesson.Status = ending.Status
	}
	sentence := "Ended " + string(d.lesson.Status)
	if ending.Status == record.Deferred {
		d.lesson.Status, sentence = record.Deferred, "Waits for a person"
	}
	if v.Cycle > 1 {
		sentence += fmt.Sprintf(" after %d cycles", v.Cycle)
	}
	if note := brief(ending, 80); note != "" && ending.Closes() {
		sentence += ": " + note
	} else if len(failures) == 0 && d.lesson.Status == record.OK {
		d.lesson.Routine = Routine(v)
	}
	d.say(sentence, ending)

	var fixed, standing []string
	for _, failure := range failures {
		if failure.pass != nil {
			d.sources = append(d.sources, failure.pass)
		}
		if subject := failure.sources[0]; failure.lesson.Fixed {
			fixed = append(fixed, cmp.Or(subject.Step, subject.Name))
		} else {
			standing = append(standing, cmp.Or(subject.Step, subject.Name))
		}
	}
	d.list("Steps: ", names(v.All(func(*ledger.Fact) bool { return true }), func(f *ledger.Fact) string { return f.Step }))
	d.list("Failed and then passed: ", fixed)
	d.list("Failed: ", standing)
	d.list("Artifacts: ", names(v.All(ofKind(record.Artifact)), func(f *ledger.Fact) string { return f.Name }))
	d.lesson.Gist = fingerprint(d.sentences...)
	return d
}

func taskOf(v *ledger.View) *ledger.Fact {
	return v.Last(func(f *ledger.Fact) bool { return f.Kind == record.Task && f.Step == "" })
}

// Routine gives the mark of the summaries that would tell a run nothing new.
func Routine(v *ledger.View) string {
	task := ""
	if f := taskOf(v); f != nil {
		task = brief(f, 80)
	}
	return fingerprint(task)
}

func (d *draft) list(intro string, items []string) {
	if joined := joinDistinct(items); joined != "" {
		d.say(intro + joined)
	}
}

// joinDistinct lists the first few distinct items that are not empty.
func joinDistinct(items []string) string {
	const most = 8
	seen, listed := map[string]bool{"": true}, []string{}
	for _, item := range items {
		if !seen[item] {
			seen[item], listed = true, append(listed, item)
		}
	}
	if len(listed) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(listed[:most], ", "), len(listed)-most)
	}
	return strings.Join(listed, ", ")
}

func names(facts []*ledger.Fact, name func(*ledger.Fact) string) []string {
	all := make([]string, len(facts))
	for i, f := range facts {
		all[i] = name(f)
	}
	return all
}

func ofKind(kind record.Kind) func(*ledger.Fact) bool {
	return func(f *ledger.Fact) bool { return f.Kind == kind }
}

// brief gives what a fact says, on one short line.
func brief(f *ledger.Fact, limit int) string {
	text, _ := excerpt.Text(ledger.WithoutRecalled(f.Text), limit, "")
	if strings.TrimSpace(text) == "" && len(f.Data) > 0 {
		text, _ = excerpt.JSON(f.Data, limit)
	}
	return strings.Join(strings.Fields(text), " ")
}

func fingerprint(parts ...string) string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", hash[:8])
}
