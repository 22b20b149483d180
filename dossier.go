package dossier

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/policy"
	"github.com/dossier/dossier/internal/probe"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

// What is kept in memory, in bytes.
const (
	defaultIndexMemory = 2 << 30
	factCache          = 128 << 20
	cardCache          = 32 << 20
	probeCache         = 32 << 20
)

// Options say how to open a service. Only Data is required.
type Options struct {
	// Data is the data folder. Any number of processes may share it.
	Data string
	// Embed names the embedder. It defaults to the one that the folder uses, else to builtin.
	Embed string
	// Model is an embedder of your own, in place of Embed. The service closes it.
	Model embed.Model
	// SelectorModel, if given, reorders the cards of every app that has no model of its own.
	SelectorModel *ModelProfile
	// Progress is told how the model's download is going.
	Progress io.Writer
	// AdminToken is accepted as an admin token, and never stored.
	AdminToken string
	// IndexMemory bounds the indexes of the scopes in use, in bytes. One scope may exceed it.
	IndexMemory int64
	// Manual leaves embedding and the closing of idle traces to Settle, for a process that will soon exit.
	Manual bool
	// Clock defaults to time.Now.
	Clock func() time.Time
}

// Service is an open Dossier, as one caller may use it. It is safe for concurrent use.
type Service struct {
	*core
	caller policy.Caller
}

// core is what every caller's Service shares.
type core struct {
	options Options
	db      *db.DB
	ranker  *rank.Ranker
	models  *models
	builder bucket.Builder
	probes  *probe.Cache
	chores  *chores
	close   func() error
}

// Open opens or creates a data folder. The Service that it gives may do everything.
func Open(ctx context.Context, o Options) (_ *Service, err error) {
	if o.Data == "" {
		return nil, errors.New("no data folder is given; set Options.Data")
	}
	if err := os.MkdirAll(o.Data, 0o700); err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.IndexMemory == 0 {
		o.IndexMemory = defaultIndexMemory
	}
	c := &core{
		options: o, probes: probe.NewCache(probeCache), chores: newChores(),
		builder: bucket.Builder{Facts: ledger.NewCache(factCache), Cards: golden.NewCache(cardCache)},
	}
	c.close = sync.OnceValue(c.release)
	if c.db, err = db.Open(ctx, o.Data); err == nil {
		c.models, err = openModels(ctx, c.db, o)
	}
	if err == nil {
		c.ranker, err = rank.Open(filepath.Join(o.Data, "index"), o.IndexMemory)
	}
	if err == nil {
		err = c.itself().UseSelector("", SelectorSettings{Model: o.SelectorModel})
	}
	if err != nil {
		return nil, errors.Join(err, c.close())
	}
	if !o.Manual {
		c.startChores()
	}
	return &Service{c, policy.Caller{Name: "operator", Grant: Grant{Role: Admin}}}, nil
}

// Close stops the background work and closes the folder, for every caller. No call may be running.
func (s *Service) Close() error { return s.close() }

func (c *core) release() (err error) {
	c.chores.stop()
	if c.ranker != nil {
		err = c.ranker.Close()
	}
	if c.models != nil {
		err = errors.Join(err, c.models.close())
	}
	if c.db != nil {
		err = errors.Join(err, c.db.Close())
	}
	return err
}

func (c *core) now() record.Time { return record.TimeOf(c.options.Clock()) }
