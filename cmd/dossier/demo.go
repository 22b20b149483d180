package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/fixtures"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

type demoCommand struct {
	Embed string `env:"DOSSIER_EMBED" placeholder:"MODEL" help:"The embedder, as for serve."`
}

// scene is one moment of the demo's story. It has one of its parts.
type scene struct {
	At       record.Time             `json:"at"`
	Facts    *dossier.FactsRequest   `json:"facts"`
	Units    *dossier.UnitsRequest   `json:"units"`
	Approved *dossier.ProposeRequest `json:"approved"`
	Bundle   *dossier.BundleRequest  `json:"bundle"`
	Title    string                  `json:"title"`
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
	service, err := dossier.Open(c.ctx, dossier.Options{
		Data: scratch, Embed: cmd.Embed, Progress: c.err, Manual: true, Clock: func() time.Time { return now },
	})
	if err != nil {
		return err
	}
	for i := 0; err == nil && i < len(story); i++ {
		now = story[i].At.Std()
		err = story[i].play(c, service)
	}
	return errors.Join(err, service.Close())
}

func (s scene) play(c *console, service *dossier.Service) (err error) {
	switch {
	case s.Facts != nil:
		_, err = service.Record(c.ctx, *s.Facts)
	case s.Units != nil:
		_, err = service.Remember(c.ctx, *s.Units)
	case s.Approved != nil:
		var card *record.StoredCard
		if card, err = service.Propose(c.ctx, *s.Approved); err == nil {
			decision := dossier.DecisionRequest{IDRequest: dossier.IDRequest{ID: card.ID.String()}, Hash: card.Hash}
			_, err = service.Approve(c.ctx, dossier.ApproveRequest{DecisionRequest: decision})
		}
	default:
		err = s.show(c, service)
	}
	return err
}

func (s scene) show(c *console, service *dossier.Service) error {
	if err := c.settle(service); err != nil {
		return err
	}
	b, err := service.Bundle(c.ctx, *s.Bundle)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(c.out, "=== %s (%d of %d tokens) ===\n\n%s\n", s.Title, b.Tokens, b.Budget, b.Text)
	return err
}
