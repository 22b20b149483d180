package ledger

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/chain"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Batch is facts for one trace, checked and redacted.
type Batch struct {
	Campaign, Trace string
	Facts           []record.Fact
	// Validated marks facts that the service itself made.
	Validated bool
}

// Appended says what a batch did.
type Appended struct {
	Trace *Trace
	Refs  []record.Ref
	// New counts the facts that were not there already.
	New int
	// Closes says that the batch ended the trace, which must now be distilled.
	Closes bool
}

// body is what a fact's digest covers.
type body struct {
	record.Fact
	Validated bool `json:"validated,omitzero"`
}

// Append adds a batch to a locked scope.
func Append(tx *db.Tx, s *db.Scope, b Batch, now record.Time) (a Appended, err error) {
	t, err := open(tx, s, b.Trace)
	if err != nil {
		return a, err
	}
	if b.Campaign != "" && t.Campaign != "" && b.Campaign != t.Campaign {
		return a, record.Refuse(record.CodeConflict, "campaign", "is not the one that this trace began in; leave it out, or use another trace")
	}
	t.Campaign = cmp.Or(t.Campaign, b.Campaign)
	a = Appended{Trace: t, Refs: make([]record.Ref, len(b.Facts))}
	wasClosed, last := t.Closed, s.LastFact
	resent, err := t.resent(tx, s, b.Facts)
	if err != nil {
		return a, err
	}
	for i, f := range b.Facts {
		before := s.LastFact
		if i < resent && f.Cycle == 0 {
			f.Cycle = t.Cycle - 1
		}
		if a.Refs[i], err = t.append(tx, s, body{f, b.Validated}, now); err != nil {
			return a, record.At("facts", i, err)
		}
		a.Closes = a.Closes || f.Closes() && s.LastFact > before
	}
	if a.New = int(s.LastFact - last); a.New == 0 {
		return a, nil
	}
	t.Stale = t.Stale || wasClosed
	t.schedule(now)
	return a, t.save(tx)
}

// resent counts the facts that lead a batch which comes again after it opened the trace's latest
// cycle part way through. They belong to the cycle before, and not to the latest.
func (t *Trace) resent(tx *db.Tx, s *db.Scope, facts []record.Fact) (int, error) {
	opener := slices.IndexFunc(facts, func(f record.Fact) bool { return f.Cycle == t.Cycle })
	if opener < 1 || facts[opener].ID == "" || facts[0].ID == "" {
		return 0, nil
	}
	const find = "SELECT num FROM facts WHERE scope = $1 AND trace = $2 AND cycle = $3 AND id = $4"
	var first, opened int64
	_, err := tx.Get(find, db.Args{s.ID, t.Ref.Num, t.Cycle - 1, facts[0].ID}, &first)
	if err == nil {
		_, err = tx.Get(find, db.Args{s.ID, t.Ref.Num, t.Cycle, facts[opener].ID}, &opened)
	}
	if first == 0 || opened-first != int64(opener) {
		return 0, err
	}
	return opener, nil
}

func (t *Trace) append(tx *db.Tx, s *db.Scope, f body, now record.Time) (record.Ref, error) {
	f.Cycle, f.Status, f.Source = cmp.Or(f.Cycle, t.Cycle), cmp.Or(f.Status, record.OK), cmp.Or(f.Source, record.Observed)
	if ref, err := t.findTwin(tx, s, f.Fact); err != nil || ref.Num != 0 {
		return ref, err
	}
	f.Time = record.Micros(cmp.Or(f.Time, now).Micros())
	encoded, err := json.Marshal(f)
	if err != nil {
		return record.Ref{}, err
	}
	salt, digest := chain.Seal(encoded)
	s.LastFact++
	t.lastFact, t.head = s.LastFact, chain.Extend(t.head, digest)
	t.note(f.Fact)
	return s.Ref(record.FactRef, s.LastFact), tx.Exec(
		"INSERT INTO facts (scope, num, trace, cycle, id, digest, salt, body) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
		s.ID, s.LastFact, t.Ref.Num, f.Cycle, db.Null(f.ID), digest, salt, string(encoded))
}

// note updates what the trace's row says of its facts.
func (t *Trace) note(f record.Fact) {
	t.Facts++
	if t.First.IsZero() || t.First.After(f.Time) {
		t.First = f.Time
	}
	if t.Last.IsZero() || f.Time.After(t.Last) {
		t.Last = f.Time
	}
	if f.Cycle > t.Cycle {
		t.enter(f.Cycle)
	}
	if f.Kind == record.Outcome && f.Step == "" && f.Cycle == t.Cycle {
		t.Closed, t.Status = f.Closes(), f.Status
	}
}

// findTwin gives the ref of the fact that f repeats by id, if there is one.
func (t *Trace) findTwin(tx *db.Tx, s *db.Scope, f record.Fact) (ref record.Ref, err error) {
	if f.ID == "" {
		return ref, nil
	}
	var twin record.Fact
	found, err := tx.Get("SELECT num, body FROM facts WHERE scope = $1 AND trace = $2 AND cycle = $3 AND id = $4",
		db.Args{s.ID, t.Ref.Num, f.Cycle, f.ID}, &ref.Num, db.JSON(&twin))
	if !found {
		return record.Ref{}, err
	}
	if f.Time = cmp.Or(f.Time, twin.Time); !record.SameContent(f, twin) {
		return ref, record.Refuse(record.CodeConflict, "id", "already names a different fact in cycle %d; use a new id, or open the next cycle", f.Cycle)
	}
	return s.Ref(record.FactRef, ref.Num), nil
}
