package dossier

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Slot is the place in a run of something that changes: an action, a question, or a model's turn.
// Each of its states is a validated fact, so no token can forge one.
type Slot struct {
	Step string
	// Key tells it from the step's others, in every cycle.
	Key   string
	Cycle int
}

// Within gives the slot of a part.
func (s Slot) Within(part ...any) Slot {
	s.Key += "/" + fmt.Sprint(part...)
	return s
}

// name is a hash, as it outlives the erasure of its facts.
func (s Slot) name() string {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q%q", s.Step, s.Key))
	return fmt.Sprintf("entry %x", hash[:12])
}

// Entry is a new state of a slot.
type Entry struct {
	Slot
	Value any
	// Durable waits for the disk.
	Durable bool
	// With holds the facts that commit with it.
	With []record.Fact
}

var errEntryErased = record.Refuse(record.CodeGone, "", "the record of an action or a question was erased, so what happened is not known; look for yourself, and then start a new run or use a new key")

// Entry reads a slot's latest state.
func (l *Lease) Entry(ctx context.Context, slot Slot, into any) (found bool, err error) {
	err = l.service.db.Read(context.WithoutCancel(ctx), func(tx *db.Tx) error {
		f, err := latestEntry(tx, l.trace, slot.name())
		if found = f != nil; !found {
			return err
		}
		return json.Unmarshal(f.Data, into)
	})
	return found, err
}

func latestEntry(tx *db.Tx, trace record.Ref, name string) (*record.StoredFact, error) {
	ref := record.Ref{Kind: record.FactRef, Scope: trace.Scope}
	found, err := tx.Get("SELECT fact FROM entries WHERE scope = $1 AND trace = $2 AND name = $3", db.Args{trace.Scope, trace.Num, name}, &ref.Num)
	if !found {
		return nil, err
	}
	f, _, err := ledger.Get(tx, ref)
	if f == nil {
		return nil, record.First(err, errEntryErased)
	}
	return f, err
}

// Enter records a slot's new state.
func (l *Lease) Enter(ctx context.Context, e Entry) error {
	write := l.service.db.WriteUnsynced
	if e.Durable {
		write = l.service.db.Write
	}
	return l.write(ctx, write, func(tx *db.Tx, scope *db.Scope) error {
		_, err := l.service.enter(tx, scope, l.trace, l.Trace, e.fact(), e.Value, e.With...)
		return err
	})
}

func (s Slot) fact() record.Fact {
	return record.Fact{Kind: record.Checkpoint, Step: s.Step, Cycle: s.Cycle, Name: s.name()}
}

func (s *Service) enter(tx *db.Tx, scope *db.Scope, trace record.Ref, traceName string, f record.Fact, value any, with ...record.Fact) (ref record.Ref, err error) {
	if f.Data, err = json.Marshal(value, json.Deterministic(true)); err != nil {
		return ref, err
	}
	refs, err := s.appendOwn(tx, scope, traceName, append([]record.Fact{f}, with...))
	if err != nil {
		return ref, err
	}
	return refs[0], tx.Exec(`INSERT INTO entries (scope, trace, name, fact, waits) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (scope, trace, name) DO UPDATE SET fact = $4, waits = $5`, scope.ID, trace.Num, f.Name, refs[0].Num, f.Status == record.Deferred)
}
