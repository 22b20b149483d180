package memory

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// Why a unit that was considered is not recalled. The ranker's fates are reasons too.
const (
	Irrelevant = "irrelevant"
	Repeat     = "repeat"
)

// Recalled is what memory has to say to a request.
type Recalled struct {
	Pinned []Hit
	// Hits pass the gate, repeat nothing, and come best first.
	Hits    []Hit
	Dropped []Dropped
}

// Dropped is a unit that was considered and left out.
type Dropped struct {
	Ref    record.Ref
	Reason string
}

var onlyFixed, _ = record.ParseFilter(record.JSON(`{"distilled": "failure", "fixed": true}`))

// FailureProbes ask for a failure's twins. A known fix is asked for apart, and
// ranks first: else a hundred nights without one would bury it.
func FailureProbes(f *ledger.Fact) []probe.Probe {
	headline := Headline(f)
	return []probe.Probe{
		{Text: headline, About: "like a current failure", Limit: 40},
		{Text: headline, About: "fixed a like failure", Limit: 20, Bonus: 2, Filter: onlyFixed},
	}
}

// StepProbe asks what went wrong in a step before, and was fixed, so that it need not go wrong again.
func StepProbe(step string) probe.Probe {
	tag, _ := json.Marshal(map[string]string{"step": step}) // a checked name always encodes
	ofStep, _ := record.ParseFilter(tag)
	return probe.Probe{Text: step, About: "fixed in this step before", Limit: 3, Bonus: -1, Filter: slices.Concat(onlyFixed, ofStep)}
}

// Recall asks the probes, and gates what they find. It accounts for the units to explain.
func (r Reach) Recall(tx *db.Tx, probes []probe.Probe, limit int, explain []record.Ref) (out Recalled, err error) {
	for _, s := range r.Scopes {
		result, err := r.searchWithToday(tx, s, probes, explain)
		if err != nil {
			return out, err
		}
		out.gate(s, result)
	}
	kept := best(out.Hits, limit)
	for _, h := range out.Hits[len(kept):] {
		out.drop(h.Scope, h.Num, "outranked")
	}
	if out.Pinned, err = r.load(tx, out.Pinned); err != nil {
		return out, err
	}
	if out.Hits, err = r.load(tx, kept); err != nil {
		return out, err
	}
	out.collapse()
	return out, nil
}

// Ask gives what Recall would find in one scope, without reading the units.
func (r Reach) Ask(tx *db.Tx, s *db.Scope, probes []probe.Probe) (rank.Result, error) {
	return r.searchWithToday(tx, s, probes, nil)
}

func (out *Recalled) drop(s *db.Scope, num int64, reason string) {
	out.Dropped = append(out.Dropped, Dropped{s.Ref(record.UnitRef, num), reason})
}

func (out *Recalled) gate(s *db.Scope, result rank.Result) {
	for _, num := range result.Pinned {
		out.Pinned = append(out.Pinned, Hit{Hit: rank.Hit{Num: num, Why: "pinned"}, Scope: s})
		delete(result.Fates, num)
	}
	for _, h := range result.Hits {
		delete(result.Fates, h.Num)
		if _, pinned := slices.BinarySearch(result.Pinned, h.Num); pinned {
			continue
		}
		if h.Relevant {
			out.Hits = append(out.Hits, Hit{Hit: h, Scope: s})
		} else {
			out.drop(s, h.Num, Irrelevant)
		}
	}
	fates := len(out.Dropped)
	for num, fate := range result.Fates {
		out.drop(s, num, string(fate))
	}
	slices.SortFunc(out.Dropped[fates:], func(a, b Dropped) int { return cmp.Compare(a.Ref.Num, b.Ref.Num) })
}

// DropSummaries leaves out the summaries that add nothing for a run with no question of its
// own: those of its routine, and those of a trace whose failures are recalled in full.
func (out *Recalled) DropSummaries(routine string) {
	type trace struct {
		scope int64
		name  string
	}
	told := map[trace]bool{}
	for _, h := range out.Hits {
		if LessonOf(h.Unit).Failure != "" {
			told[trace{h.Scope.ID, h.Unit.Trace}] = true
		}
	}
	out.DropIf(Repeat, func(h Hit) bool {
		lesson := LessonOf(h.Unit)
		return lesson.Routine == routine || lesson.Distilled == "summary" && told[trace{h.Scope.ID, h.Unit.Trace}]
	})
}

// DropIf leaves out some hits, for a reason.
func (out *Recalled) DropIf(reason string, unwanted func(Hit) bool) {
	out.Hits = slices.DeleteFunc(out.Hits, func(h Hit) bool {
		dropped := unwanted(h)
		if dropped {
			out.drop(h.Scope, h.Num, reason)
		}
		return dropped
	})
}

// collapse lets the latest of the units that say the same stand for them all, at the best one's rank.
func (out *Recalled) collapse() {
	type saying struct {
		scope               int64
		source              record.Source
		author, title, text string
	}
	places, kept := make(map[saying]int, len(out.Hits)), out.Hits[:0]
	for _, h := range out.Hits {
		said := saying{h.Scope.ID, h.Unit.Source, h.Unit.Author, h.Unit.Title, cmp.Or(LessonOf(h.Unit).Gist, h.Unit.Text)}
		place, again := places[said]
		if !again {
			places[said], kept = len(kept), append(kept, h)
			continue
		}
		first := &kept[place]
		if first.Alike++; h.Unit.Time.After(first.Unit.Time) {
			first.Unit, first.Revision, first.Num, h.Num = h.Unit, h.Revision, h.Num, first.Num
		}
		out.drop(h.Scope, h.Num, Repeat)
	}
	out.Hits = kept
}
