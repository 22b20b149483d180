package dossier

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// An agent's notes have ids of their own, and its facts a step or name, so that they replace nobody else's.
const (
	notePrefix = "agent:"
	agentStep  = "agent"
	agentTask  = "of the agent"
)

// Agent is the service as a model may use it, in one scope. Whatever it writes is a model's
// claim. It cannot pin, approve, close a trace, or replace or erase what others wrote.
// Sending any of its writes again changes nothing.
type Agent struct {
	service *Service
	place   record.Place
}

// Agent narrows the caller to one scope, and to the write role at most.
func (s *Service) Agent(place record.Place) (*Agent, error) {
	if err := s.authorise(&place, Read); err != nil {
		return nil, err
	}
	narrow := &Service{s.core, s.caller}
	narrow.caller.Name, narrow.caller.Grant = "agent of "+s.caller.Name, Grant{Role: Write, App: place.App, Scopes: []string{place.Scope}}
	if s.caller.Require(Write) != nil {
		narrow.caller.Role = Read
	}
	return &Agent{narrow, place}, nil
}

// agentBudget is below the API's default: an agent asks often, and each answer stays in its context.
const agentBudget = 2000

// Bundle gives the state of a trace or, with a query, what bears on that. The budget may be 0.
func (a *Agent) Bundle(ctx context.Context, trace, query string, budget int) (*Bundle, error) {
	req := BundleRequest{Trace: trace, Recall: bucket.Recall{Query: query}, Budget: cmp.Or(budget, agentBudget)}
	for _, kind := range record.Kinds {
		// Of the commands that passed and the failures that ended, memory gives those that match.
		if strings.TrimSpace(query) != "" && kind != record.Validation && kind != record.Artifact {
			req.Reads = append(req.Reads, bucket.Read{Kind: kind})
		}
	}
	b, err := a.service.Bundle(ctx, req)
	if p, ok := errors.AsType[*record.Problem](err); ok && p.Needed > 0 && budget == 0 {
		req.Budget = p.Needed + agentBudget/2 // a day of many failures must not make the default fail
		return a.service.Bundle(ctx, req)
	}
	return b, err
}

// Lookup gives the whole record that a ref names.
func (a *Agent) Lookup(ctx context.Context, ref string) (Record, error) {
	if err := record.Require("ref", ref); err != nil {
		return nil, err
	}
	return a.service.Lookup(ctx, RefRequest{Ref: ref})
}

// Remember keeps a note. It replaces the agent's note of the same key, which defaults to a hash of the text.
func (a *Agent) Remember(ctx context.Context, key, text string) (record.Ref, error) {
	if err := record.First(record.CheckProse("text", text), checkID("key", notePrefix+key)); err != nil {
		return record.Ref{}, err
	}
	id := notePrefix + cmp.Or(key, fmt.Sprintf("%.16x", sha256.Sum256([]byte(redact.Text(text)))))
	written, err := a.service.Remember(ctx, UnitsRequest{Units: []record.Unit{{ID: id, Text: text, Source: record.Model}}})
	if err != nil {
		return record.Ref{}, err
	}
	return written.Refs[0], nil
}

// Forget erases one of the agent's own notes or claims.
func (a *Agent) Forget(ctx context.Context, ref string) error {
	if err := a.service.caller.Require(Write); err != nil {
		return err
	}
	found, err := a.Lookup(ctx, ref)
	if err != nil {
		return err
	}
	if !isAgents(found) {
		return record.Refuse(record.CodeForbidden, "ref", "is not a note or claim of an agent; ask the user to erase it in the console")
	}
	_, err = a.service.EraseRef(ctx, RefRequest{Ref: ref})
	return err
}

func isAgents(r Record) bool {
	switch r := r.(type) {
	case *UnitRecord:
		return r.Source == record.Model && !r.Pinned && strings.HasPrefix(r.ID, notePrefix)
	case *FactRecord:
		return r.Source == record.Model && !r.Pinned && (r.Step == agentStep || r.Name == agentTask)
	}
	return false
}

// proposing keeps a call that is sent again from passing the first, which it would then not see.
var proposing sync.Mutex

// Propose stores a card as a candidate, unless the scope has one of the same words, in any state.
func (a *Agent) Propose(ctx context.Context, card record.Card) (out *record.StoredCard, err error) {
	s := a.service
	if err := record.First(s.caller.Require(Write), card.Check()); err != nil {
		return nil, err
	}
	cleanCard(&card)
	proposing.Lock()
	defer proposing.Unlock()
	err = s.readShelf(ctx, a.place.App, func(tx *db.Tx, shelf *db.Scope) error {
		return golden.List(tx, shelf, golden.Filter{Sight: s.sight(a.place), Scope: a.place.Scope}, s.now(), func(c *golden.Card) bool {
			if seen := s.viewOf(a.place, c); record.SameContent(card, seen.Card) {
				out = seen
			}
			return out == nil
		})
	})
	if out != nil || err != nil {
		return out, err
	}
	return s.Propose(ctx, ProposeRequest{Card: card})
}
