package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
	"github.com/dossier/dossier/engines/campaign"
	"github.com/dossier/dossier/fixtures"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

type demoCommand struct {
	Embed   string `env:"DOSSIER_EMBED" placeholder:"MODEL" help:"The embedder, as for serve."`
	Console bool   `help:"Then serve the example, and print a link to its console."`
}

// scene is one moment of the demo's story. It has one of its parts.
type scene struct {
	At       record.Time           `json:"at"`
	Facts    *dossier.FactsRequest `json:"facts"`
	Units    *dossier.UnitsRequest `json:"units"`
	Diagnose *dossier.TraceRequest `json:"diagnose"`
	// Edited replaces the card of the same title. A card cites what went wrong in the trace that it is From.
	Approved *record.Card `json:"approved"`
	Proposed *record.Card `json:"proposed"`
	Edited   *record.Card `json:"edited"`
	From     string       `json:"from"`
	// A Bundle is printed if it has a Title.
	Bundle *dossier.BundleRequest `json:"bundle"`
	Title  string                 `json:"title"`
}

// stage is where the scenes play.
type stage struct {
	*console
	service *dossier.Service
	cards   map[string]dossier.IDRequest
}

func (cmd *demoCommand) Run(c *console) (err error) {
	var story []scene
	if err := wire.Decode(fixtures.Demo, &story); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "dossier-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	var now time.Time
	options := dossier.Options{Data: scratch, Embed: cmd.Embed, Progress: c.err, Manual: true, Clock: func() time.Time { return now }}
	service, err := dossier.Open(c.ctx, options)
	if err != nil {
		return err
	}
	s := stage{c, service, map[string]dossier.IDRequest{}}
	for i := 0; err == nil && i < len(story); i++ {
		now = story[i].At.Std()
		err = s.play(story[i])
	}
	if err = errors.Join(err, service.Close()); err != nil || !cmd.Console {
		return err
	}
	// The story's time goes on from where it ended.
	ended := time.Now()
	options.Manual, options.Clock = false, func() time.Time { return now.Add(time.Since(ended)) }
	return serveDemo(c, options)
}

func (s stage) play(scene scene) (err error) {
	switch {
	case scene.Facts != nil:
		_, err = s.service.Record(s.ctx, *scene.Facts)
	case scene.Units != nil:
		_, err = s.service.Remember(s.ctx, *scene.Units)
	case scene.Diagnose != nil:
		_, err = campaign.Diagnose(s.ctx, s.service, nil, *scene.Diagnose)
	case scene.Bundle != nil:
		err = s.bundle(scene)
	default:
		err = s.card(scene)
	}
	return err
}

func (s stage) card(scene scene) (err error) {
	card := *cmp.Or(scene.Approved, scene.Proposed, scene.Edited)
	if card.Sources, err = s.troubles(scene.From); err != nil {
		return err
	}
	if scene.Edited != nil {
		_, err = s.service.EditCard(s.ctx, dossier.EditRequest{IDRequest: s.cards[card.Title], Card: card})
		return err
	}
	stored, err := s.service.Propose(s.ctx, dossier.ProposeRequest{Card: card})
	if err != nil || scene.Approved == nil {
		return err
	}
	s.cards[card.Title] = dossier.IDRequest{ID: stored.ID.String()}
	_, err = s.service.Approve(s.ctx, dossier.ApproveRequest{DecisionRequest: dossier.DecisionRequest{IDRequest: s.cards[card.Title], Hash: stored.Hash}})
	return err
}

// troubles gives a trace's failed calls and checks, and the feedback on them.
func (s stage) troubles(trace string) (refs []record.Ref, err error) {
	page, err := s.service.Facts(s.ctx, dossier.ListFactsRequest{Trace: trace})
	for _, f := range page.Facts {
		if f.Status.Bad() && f.Kind != record.Outcome || f.Kind == record.Feedback {
			refs = append(refs, f.Ref)
		}
	}
	return refs, err
}

func (s stage) bundle(scene scene) error {
	if err := s.settle(s.service); err != nil {
		return err
	}
	b, err := s.service.Bundle(s.ctx, *scene.Bundle)
	if err != nil || scene.Title == "" {
		return err
	}
	_, err = fmt.Fprintf(s.out, "=== %s (%d of %d tokens) ===\n\n%s\n", scene.Title, b.Tokens, b.Budget, b.Text)
	return err
}

// serveDemo takes any free port, as a real server may have the usual one.
func serveDemo(c *console, options dossier.Options) (err error) {
	listener, err := new(net.ListenConfig).Listen(c.ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	service, err := dossier.Open(c.ctx, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	link, err := signInLink(c.ctx, service, listener.Addr().String())
	if err != nil {
		return err
	}
	c.say("The example is in the console until you press Ctrl+C. Nothing is kept.\n  %s", link)
	return serve(c.ctx, listener, api.Handler(service), func(context.Context) {})
}
