package dossier

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/internal/workspace"
	"github.com/dossier/dossier/record"
)

// CommandRun is one run of a command in a checkout.
type CommandRun struct {
	TraceRequest
	// Line is what must be equal for two runs to be of the same command.
	Line, Output string
	Exit         int
	// Interrupted says that it was stopped from outside, and so neither failed nor passed.
	Interrupted bool
	// State is the checkout as a failure left it, or as a pass found it: what a command writes is no fix.
	State workspace.State
}

// stateOfFailure is the data of the checkpoint that goes with a failure.
type stateOfFailure struct {
	Failure record.Ref      `json:"failure"`
	State   workspace.State `json:"state"`
}

// RecordCommand is [Service.RecordCommand] for a process that does nothing else. It opens the
// record alone: the model and the indexes would cost more than all the rest, and follow by themselves.
func RecordCommand(ctx context.Context, data string, run CommandRun) (err error) {
	if err := os.MkdirAll(data, 0o700); err != nil {
		return fmt.Errorf("make the data folder: %w", err)
	}
	c := &core{options: Options{Clock: time.Now}, models: &models{}, chores: newChores()}
	if c.db, err = db.Open(ctx, data); err != nil {
		return err
	}
	return errors.Join(c.itself().RecordCommand(ctx, run), c.release())
}

// RecordCommand records a run as a check named after the command. A pass ends the command's
// failures in every trace whose work it carries on, with the files that changed in between.
// What a trace teaches is in memory at once, though the trace stays open.
func (s *Service) RecordCommand(ctx context.Context, run CommandRun) error {
	if err := record.First(s.authorise(&run.Place, Write), run.check(), record.CheckProse("line", run.Line)); err != nil {
		return err
	}
	check := run.fact()
	if err := record.First(check.Check(), cleanFact(&check)); err != nil {
		return err
	}
	var endings []ending
	if check.Status == record.OK {
		err := s.browse(ctx, run.Place, nil, func(tx *db.Tx, scope *db.Scope) (err error) {
			endings, err = endingsOf(tx, scope, run, check.Name) // it asks git, so it holds no lock
			return err
		})
		if err != nil {
			return err
		}
	}
	defer s.chores.wake()
	return s.inScope(ctx, run.Place, func(tx *db.Tx, scope *db.Scope) error {
		switch check.Status {
		case record.OK:
			return s.recordPass(tx, scope, run.Trace, check, endings)
		case record.Failed:
			return s.recordFailure(tx, scope, run, check)
		}
		_, err := s.append(tx, scope, ledger.Batch{Trace: run.Trace, Facts: []record.Fact{check}})
		return err
	})
}

func (r CommandRun) fact() record.Fact {
	f := record.Fact{Kind: record.Validation, Name: commandName(r.Line), Text: r.Output, Status: record.OK, Data: fmt.Appendf(nil, `{"exit":%d}`, r.Exit)}
	if r.Interrupted {
		f.Kind, f.Status = record.Call, record.Unknown // as a check, it would replace the last real result
	} else if r.Exit != 0 {
		f.Status = record.Failed
	}
	return f
}

// commandName keeps two long commands apart by a hash. It redacts first, as a cut could hide a secret's shape.
func commandName(line string) string {
	const longest = record.MaxName - 56
	name := redact.Text(strings.ToValidUTF8(line, "\uFFFD"))
	if len(name) <= longest {
		return name
	}
	return fmt.Sprintf("%s… (%.4x)", strings.ToValidUTF8(name[:longest], ""), sha256.Sum256([]byte(name)))
}

// runID starts the ids of a command's passes and checkpoints, by which the index finds them in any trace.
func runID(name string) string { return fmt.Sprintf("run:%.8x:", sha256.Sum256([]byte(name))) }

func (s *Service) recordFailure(tx *db.Tx, scope *db.Scope, run CommandRun, check record.Fact) error {
	failure := scope.Ref(record.FactRef, scope.LastFact+1)
	state, err := json.Marshal(stateOfFailure{failure, run.State})
	// It lapses at once, as it is for the next pass and not for bundles.
	checkpoint := record.Fact{Kind: record.Checkpoint, ID: runID(check.Name) + failure.String(), Data: state, Expires: s.now()}
	if err := record.First(err, cleanFact(&checkpoint)); err != nil {
		return err
	}
	_, err = s.teach(tx, scope, run.Trace, check, checkpoint)
	return err
}

// teach adds facts to a trace and distils it at once, open or not. A day's work at a
// desk never closes by itself, and another branch may meet the same failure within the hour.
func (s *Service) teach(tx *db.Tx, scope *db.Scope, trace string, facts ...record.Fact) ([]record.Ref, error) {
	a, err := s.append(tx, scope, ledger.Batch{Trace: trace, Facts: facts})
	if err != nil {
		return nil, err
	}
	return a.Refs, s.distil(tx, scope, a.Trace)
}
