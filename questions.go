package dossier

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/audit"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// ApprovalLife is how long an approval may wait to be used.
const ApprovalLife = 24 * time.Hour

// QuestionKind says what a human is asked for.
type QuestionKind string

// The kinds of question. AskOutcome asks whether an action whose end was not seen took effect.
const (
	AskValue   QuestionKind = "value"
	AskApprove QuestionKind = "approve"
	AskVerify  QuestionKind = "verify"
	AskOutcome QuestionKind = "outcome"
)

// Ask is what a human is asked.
type Ask struct {
	Kind    QuestionKind `json:"kind" enum:"value,approve,verify,outcome" doc:"outcome asks whether an action took effect: after a no, it may run again."`
	Text    string       `json:"text"`
	Subject record.JSON  `json:"subject,omitzero" doc:"What the answer binds to, such as a call's arguments."`
	Schema  record.JSON  `json:"schema,omitzero" doc:"The JSON Schema that a value must fit."`
	Claim   bool         `json:"claim,omitzero" doc:"The text is a model's."`
}

// Answer is what a human said.
type Answer struct {
	Yes   bool        `json:"yes"`
	Value record.JSON `json:"value,omitzero"`
	Note  string      `json:"note,omitempty"`
	By    string      `json:"by"`
	Time  record.Time `json:"time"`
}

// Question is an Ask in a run.
type Question struct {
	Ref record.Ref `json:"ref" doc:"Names this wording and subject. A question that changes gets a new ref."`
	record.Place
	Trace string      `json:"trace"`
	Step  string      `json:"step"`
	Time  record.Time `json:"time"`
	Ask
	Answer *Answer `json:"answer,omitzero"`
}

// asked is the state of a question's slot.
type asked struct {
	Ask
	Hash   string  `json:"hash"`
	Answer *Answer `json:"answer,omitzero"`
}

// WaitingError says that work cannot go on until a question is answered. It is no failure.
type WaitingError struct{ Question record.Ref }

func (w WaitingError) Error() string {
	return "it waits for a human to answer question " + w.Question.String()
}

// Ask gives the answer to a question, or else a WaitingError. An answer holds only for the same words and
// subject in the same cycle, and an approval only for a day. Otherwise the question is asked anew.
func (l *Lease) Ask(ctx context.Context, slot Slot, ask Ask) (*Answer, error) {
	encoded, err := json.Marshal(ask, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	now := asked{Ask: ask, Hash: fmt.Sprintf("%x", sha256.Sum256(encoded))}
	var ref record.Ref
	err = l.write(ctx, l.service.db.Write, func(tx *db.Tx, scope *db.Scope) (err error) {
		f, err := latestEntry(tx, l.trace, slot.name())
		if err != nil && record.CodeOf(err) != record.CodeGone {
			return err
		}
		if was := askedIn(f); was.Hash == now.Hash && f.Cycle == slot.Cycle && !was.lapsed(l.service.now()) {
			ref, now = f.Ref, was
			return nil
		}
		question := slot.fact()
		question.Status = record.Deferred
		ref, err = l.service.enter(tx, scope, l.trace, l.Trace, question, now)
		return err
	})
	if err == nil && now.Answer == nil {
		err = WaitingError{ref}
	}
	return now.Answer, err
}

func askedIn(f *record.StoredFact) (a asked) {
	if f != nil && f.Validated && f.Kind == record.Checkpoint {
		_ = json.Unmarshal(f.Data, &a) // any other checkpoint has no hash
	}
	return a
}

func (a asked) lapsed(now record.Time) bool {
	return a.Kind == AskApprove && a.Answer != nil && now.Std().Sub(a.Answer.Time.Std()) > ApprovalLife
}

// waiting joins the questions that stand: not erased, and in the present cycle of a run that has not ended and is not cancelled.
const waiting = ` FROM entries e JOIN facts f ON f.scope = e.scope AND f.num = e.fact JOIN traces t ON t.scope = e.scope AND t.num = e.trace
	JOIN runs r ON r.scope = e.scope AND r.trace = e.trace
	WHERE e.scope = $1 AND e.waits AND NOT r.cancelled AND f.body IS NOT NULL AND f.cycle = t.cycle AND (NOT t.closed OR t.status = 'unknown') `

func waitsForHuman(tx *db.Tx, trace record.Ref) (bool, error) {
	return tx.Get("SELECT e.fact"+waiting+"AND e.trace = $2 LIMIT 1", db.Args{trace.Scope, trace.Num}, new(int64))
}

// QuestionsRequest asks for a page of the questions that wait in a scope, the oldest first.
type QuestionsRequest struct {
	record.Place
	Page
}

// QuestionPage is a page of questions.
type QuestionPage struct {
	Questions []Question `json:"questions"`
	Next
}

// Questions lists the questions that wait for a human.
func (s *Service) Questions(ctx context.Context, req QuestionsRequest) (out QuestionPage, err error) {
	pager, err := req.pager()
	if err := record.First(s.authorise(&req.Place, Read), err); err != nil {
		return out, err
	}
	out.Questions = []Question{}
	err = s.db.Read(ctx, func(tx *db.Tx) error {
		scope, err := tx.Scope(req.Place)
		if scope == nil {
			return err
		}
		nums, err := db.Column[int64](tx, "SELECT e.fact"+waiting+"AND e.fact > $2 ORDER BY e.fact LIMIT $3", scope.ID, pager.after, pager.rows+1)
		for i := 0; err == nil && i < len(nums); i++ {
			var q Question
			if q, err = s.question(tx, RefRequest{Ref: scope.Ref(record.FactRef, nums[i]).String()}); !pager.take(nums[i], len(q.Subject)) {
				break
			}
			out.Questions = append(out.Questions, q)
		}
		return err
	})
	out.Next = pager.next
	return out, err
}

// Question reads a question that waits.
func (s *Service) Question(ctx context.Context, req RefRequest) (out Question, err error) {
	err = s.db.Read(ctx, func(tx *db.Tx) error { out, err = s.question(tx, req); return err })
	return out, err
}

func (s *Service) question(tx *db.Tx, req RefRequest) (q Question, err error) {
	found, err := s.lookup(tx, "ref", req.Place, req.Ref)
	f, isFact := found.(*FactRecord)
	if err != nil || !isFact || askedIn(&f.StoredFact).Hash == "" {
		return q, record.First(err, record.Refuse(record.CodeNotFound, "ref", "is not a question; see the list of those that wait"))
	}
	if waits, err := tx.Get("SELECT e.fact"+waiting+"AND e.fact = $2", db.Args{f.Ref.Scope, f.Ref.Num}, new(int64)); !waits {
		return q, record.First(err, record.Refuse(record.CodeConflict, "ref", "waits no longer: it was answered, its subject changed, or its run ended or was cancelled; see the list of those that wait"))
	}
	return Question{Ref: f.Ref, Place: f.Place, Trace: f.Trace, Step: f.Step, Time: f.Time, Ask: askedIn(&f.StoredFact).Ask}, nil
}

// AnswerRequest answers a question.
type AnswerRequest struct {
	RefRequest
	Yes   *bool       `json:"yes,omitempty" doc:"Required, unless a value is given. false declines to give one."`
	Value record.JSON `json:"value,omitzero" doc:"For a question of the kind value."`
	Note  string      `json:"note,omitempty" doc:"Why."`
}

func (r AnswerRequest) check(kind QuestionKind) error {
	masked, err := r.Value, record.Fact{Kind: record.Feedback, Text: r.Note, Data: r.Value}.Check()
	switch err = record.First(err, maskJSON(&masked)); {
	case err != nil:
		return err
	case !bytes.Equal(masked, r.Value):
		return record.Invalid("value", "holds what looks like a secret, which would be masked; pass secrets by environment variable")
	case kind != AskValue && (r.Yes == nil || len(r.Value) > 0):
		return record.Invalid("yes", "is required for this question, which takes no value; say yes or no")
	case kind == AskValue && (len(r.Value) > 0) == (r.Yes != nil && !*r.Yes):
		return record.Invalid("value", "is what this question asks for; either give one, or say no")
	}
	return nil
}

// Answer records a reviewer's answer. The review role does not include write, and no agent holds it.
func (s *Service) Answer(ctx context.Context, req AnswerRequest) (q Question, err error) {
	if err := s.caller.Require(Review); err != nil {
		return q, err
	}
	if q, err = s.Question(ctx, req.RefRequest); err != nil {
		return q, err
	}
	err = s.inScope(ctx, q.Place, func(tx *db.Tx, scope *db.Scope) error {
		_, gone := s.question(tx, req.RefRequest)
		f, t, err := ledger.Get(tx, q.Ref)
		if err := record.First(gone, err, req.check(q.Kind)); err != nil {
			return err
		}
		state := askedIn(f)
		state.Answer = &Answer{req.Yes == nil || *req.Yes, req.Value, redact.Text(req.Note), s.caller.Name, s.now()}
		q.Answer = state.Answer
		if _, err := s.enter(tx, scope, t.Ref, t.Name, record.Fact{Kind: f.Kind, Step: f.Step, Cycle: f.Cycle, Name: f.Name, Source: record.User}, state); err != nil {
			return err
		}
		return s.audit(tx, scope, "question.answered", audit.Payload{"question": q.Ref, "yes": q.Answer.Yes})
	})
	return q, err
}
