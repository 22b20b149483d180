package dossier

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/bucket/memory"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/workspace"
	"github.com/dossier/dossier/record"
)

const (
	passMark = ":passed"
	// failuresWeighed bounds the work of one pass.
	failuresWeighed = 100
)

// ending is the fact that will tell how a failure ended.
type ending struct {
	// checkpoint is the number of the fact that holds the failure's state.
	checkpoint int64
	failure    record.Ref
	trace      string
	fact       record.Fact
}

// standingFailures lists the checkpoints of a command's failures that no pass has followed in their trace, the latest first.
func standingFailures(tx *db.Tx, scope *db.Scope, name string) (checkpoints []int64, err error) {
	var trace, num int64
	var id string
	passed := map[int64]bool{}
	// CROSS JOIN keeps SQLite to one seek in each trace.
	for err := range tx.Each(`SELECT f.trace, f.num, f.id FROM traces t CROSS JOIN facts f
		WHERE t.scope = $1 AND f.scope = $1 AND f.trace = t.num AND f.cycle = t.cycle AND f.id > $2 AND f.id < $3 ORDER BY f.num DESC`,
		db.Args{scope.ID, runID(name), runID(name) + "~"}, &trace, &num, &id) {
		if err != nil || len(checkpoints) == failuresWeighed {
			return checkpoints, err
		}
		if passed[trace] = passed[trace] || strings.HasSuffix(id, passMark); !passed[trace] {
			checkpoints = append(checkpoints, num)
		}
	}
	return checkpoints, nil
}

// endingsOf words the end of each distinct failure that a pass ends, from its last occurrence in each trace.
func endingsOf(tx *db.Tx, scope *db.Scope, pass CommandRun, name string) (endings []ending, err error) {
	checkpoints, err := standingFailures(tx, scope, name)
	if err != nil {
		return nil, err
	}
	// A trace's latest failure says whether the pass carries on its work.
	told, follows := map[[2]string]bool{}, map[string]bool{pass.Trace: true}
	for _, num := range checkpoints {
		failure, trace, then, err := failureAt(tx, scope.Ref(record.FactRef, num))
		if err != nil {
			return nil, err
		}
		if failure == nil {
			continue
		}
		if _, asked := follows[trace]; !asked {
			follows[trace] = pass.State.Follows(tx.Context(), then)
		}
		if key := [2]string{trace, failure.Signature()}; follows[trace] && !told[key] {
			changed, known := pass.State.Changed(tx.Context(), then)
			told[key], endings = true, append(endings, ending{num, failure.Ref, trace, memory.Ending(failure, masked(changed), known)})
		}
	}
	slices.Reverse(endings)
	return endings, nil
}

// failureAt reads the failure that a checkpoint goes with. It gives nil for one that was erased.
func failureAt(tx *db.Tx, ref record.Ref) (_ *ledger.Fact, trace string, _ workspace.State, err error) {
	var saved stateOfFailure
	checkpoint, t, err := ledger.Get(tx, ref)
	if err != nil || checkpoint == nil || json.Unmarshal(checkpoint.Data, &saved) != nil || saved.Failure.Scope != ref.Scope {
		return nil, "", saved.State, err
	}
	failure, _, err := ledger.Get(tx, saved.Failure)
	if failure == nil {
		return nil, "", saved.State, err
	}
	return &ledger.Fact{Entry: &ledger.Entry{StoredFact: *failure}}, t.Name, saved.State, err
}

// recordPass writes a pass to its own trace, and to each trace whose failures it ends.
func (s *Service) recordPass(tx *db.Tx, scope *db.Scope, trace string, pass record.Fact, endings []ending) error {
	pass.ID = fmt.Sprint(runID(pass.Name), scope.LastFact+1, passMark)
	byTrace, err := stillStanding(tx, scope, pass.Name, endings)
	for _, name := range slices.Sorted(maps.Keys(byTrace)) {
		if err == nil {
			err = s.end(tx, scope, pass, byTrace[name])
		}
	}
	if err == nil && byTrace[trace] == nil {
		_, err = s.append(tx, scope, ledger.Batch{Trace: trace, Facts: []record.Fact{pass}})
	}
	return err
}

// stillStanding groups endings by trace, without those that another window's pass has come before.
func stillStanding(tx *db.Tx, scope *db.Scope, name string, endings []ending) (map[string][]ending, error) {
	if len(endings) == 0 {
		return nil, nil
	}
	standing, err := standingFailures(tx, scope, name)
	byTrace := map[string][]ending{}
	for _, e := range endings {
		if slices.Contains(standing, e.checkpoint) {
			byTrace[e.trace] = append(byTrace[e.trace], e)
		}
	}
	return byTrace, err
}

// end writes the endings of one trace. Each quotes its failure, and so is erased with it.
func (s *Service) end(tx *db.Tx, scope *db.Scope, pass record.Fact, endings []ending) error {
	facts := make([]record.Fact, len(endings))
	for i, e := range endings {
		facts[i] = e.fact
	}
	refs, err := s.teach(tx, scope, endings[0].trace, append(facts, pass)...)
	for i := 0; err == nil && i < len(endings); i++ {
		err = tx.Exec("INSERT INTO quotes (scope, source, fact) VALUES ($1, $2, $3)", scope.ID, endings[i].failure.String(), refs[i].Num)
	}
	return err
}
