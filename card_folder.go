package dossier

import (
	"cmp"
	"context"
	"fmt"

	"github.com/dossier/dossier/golden"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// ExportCards gives the cards that serve or wait for review, oldest first. With no scope, it covers all that the token does.
func (s *Service) ExportCards(ctx context.Context, place record.Place) (set golden.Set, err error) {
	if err := s.authoriseApp(&place); err != nil {
		return set, err
	}
	set.Place = record.Place{App: place.App, Scope: cmp.Or(place.Scope, record.Default)}
	err = s.readShelf(ctx, place.App, func(tx *db.Tx, shelf *db.Scope) error {
		set.Origin = golden.OriginOf(shelf)
		return golden.List(tx, shelf, golden.Filter{Sight: s.sight(place)}, s.now(), func(c *golden.Card) bool {
			if e, ok := c.Entry(); ok && s.sees(place, c.Place) {
				set.Entries = append(set.Entries, e)
			}
			return true
		})
	})
	return set, err
}

// ImportRequest brings a folder's cards to an app.
type ImportRequest struct {
	// Place, where given, stands in for the set's.
	record.Place
	Set golden.Set
	// Approve approves what the folder has as approved, and takes a reviewer. Without it, those are candidates.
	Approve bool
}

// ImportCounts says what an import did.
type ImportCounts struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	// Approved counts those of the added and changed that it approved.
	Approved int `json:"approved"`
	// SourcesDropped counts the sources that name no evidence here.
	SourcesDropped int `json:"sources_dropped"`
}

// ImportCards stores a set of cards, whole or not at all. The same set again changes
// nothing, whatever reviewers did in between. A card that the set lacks is left alone.
func (s *Service) ImportCards(ctx context.Context, req ImportRequest) (ImportCounts, error) {
	roles := []Role{Write, Review}
	if req.Approve {
		roles = roles[1:]
	}
	if err := s.caller.Require(roles...); err != nil {
		return ImportCounts{}, err
	}
	defer s.chores.wake()
	im := &cardImport{Service: s, ImportRequest: req, done: map[record.Ref]bool{}}
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		for i, e := range req.Set.Entries {
			if err := record.First(ctx.Err(), im.entry(tx, i, e)); err != nil {
				return fmt.Errorf("card %.80q: %w", e.Key, err)
			}
		}
		return nil
	})
	if err != nil {
		return ImportCounts{}, err
	}
	return im.counts, nil
}

type cardImport struct {
	*Service
	ImportRequest
	counts ImportCounts
	done   map[record.Ref]bool
}

func (im *cardImport) entry(tx *db.Tx, place int, e golden.Entry) error {
	shelf, c, err := im.find(tx, e)
	if err != nil {
		return err
	}
	if c.Outran(shelf, im.Set, place) {
		im.counts.Unchanged++
		return nil
	}
	e.Approved, e.Candidate = cleanedCard(e.Approved), cleanedCard(e.Candidate)
	digest, version, reviews := golden.Digest([]any{e.AppWide, e.Approved, e.Candidate}), c.Version, len(c.Reviews)
	if err := record.First(im.dropSources(tx, shelf, c, e.Approved), im.dropSources(tx, shelf, c, e.Candidate)); err != nil {
		return err
	}
	if err := im.importer(tx, shelf).Import(tx, c, e, digest); err != nil {
		return err
	}
	switch {
	case version == 0:
		im.counts.Added++
	case version != c.Version || reviews != len(c.Reviews):
		im.counts.Changed++
	default:
		im.counts.Unchanged++
		return nil
	}
	return im.auditCard(tx, shelf, "card.imported", c)
}

func (im *cardImport) find(tx *db.Tx, e golden.Entry) (*db.Scope, *golden.Card, error) {
	place := record.Place{App: cmp.Or(im.App, im.Set.App), Scope: cmp.Or(e.Scope, im.Scope, im.Set.Scope)}
	if err := record.First(e.Check(), noSecret("key", e.Key), im.authorise(&place, Write, Review)); err != nil {
		return nil, nil, err
	}
	home, err := tx.Lock(place)
	if err != nil {
		return nil, nil, err
	}
	shelf, err := tx.Lock(golden.ShelfOf(place.App))
	if err != nil {
		return nil, nil, err
	}
	c, err := golden.ByKey(tx, shelf, home, e.Key, im.sight(record.Place{App: place.App}), im.now())
	if err != nil || im.done[c.ID] {
		return nil, nil, record.First(err, record.Invalid("key", "is given twice in one scope; give each card its own"))
	}
	im.done[c.ID] = true
	return shelf, c, nil
}

func (im *cardImport) importer(tx *db.Tx, shelf *db.Scope) golden.Importer {
	importer := golden.Importer{Author: im.caller.Name, Time: im.now(), Export: im.Set.Export}
	if im.ImportRequest.Approve {
		importer.Approve = func(c *golden.Card, appWide bool) error {
			d := Decision{Hash: c.Hash, State: record.Approved, Note: "Imported as approved.", AppWide: &appWide}
			if err := im.deciding(d)(tx, shelf, c); err != nil {
				return err
			}
			im.counts.Approved++
			return im.auditCard(tx, shelf, d.event(), c)
		}
	}
	return importer
}

func cleanedCard(c *record.Card) *record.Card {
	if c != nil {
		c = new(*c)
		cleanCard(c)
	}
	return c
}

// dropSources keeps, of a wording that may be nil, the sources that mean here what they meant where it was written.
func (im *cardImport) dropSources(tx *db.Tx, shelf *db.Scope, c *golden.Card, content *record.Card) error {
	if content == nil {
		return nil
	}
	foreign := im.Set.Origin != "" && im.Set.Origin != golden.OriginOf(shelf)
	var kept []record.Ref
	for _, ref := range content.Sources {
		ok, err := im.mayCite(tx, shelf.App, ref, c)
		if err != nil {
			return err
		}
		if ok && (!foreign || c.Cites(ref)) {
			kept = append(kept, ref)
		}
	}
	im.counts.SourcesDropped += len(content.Sources) - len(kept)
	content.Sources = kept
	return nil
}
