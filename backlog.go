package dossier

import (
	"context"
	"log/slog"
	"strings"

	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/vectorstore"
)

const (
	// A batch is short enough that each scope soon has its turn, and long enough to fill the cores.
	batchUnits = 256
	batchBytes = 48 << 10
	// A unit is given up on once it has failed this often while other text embedded.
	maxStrikes = 3
)

// batch is the next units of a scope that wait for vectors.
type batch struct {
	db.Backlog
	units    []*record.StoredUnit
	passages [][]string
	// upTo is the revision that the batch reaches, tombstones included.
	upTo int64
}

// embedRound gives each scope that waits for a model's vectors one batch, and counts the units done.
func (c *core) embedRound(ctx context.Context, row *db.Model) (done int, more bool, err error) {
	var backlogs []db.Backlog
	if err := c.db.Read(ctx, func(tx *db.Tx) (err error) { backlogs, err = tx.Backlogs(row.ID); return err }); err != nil || len(backlogs) == 0 {
		return 0, false, err
	}
	model, err := c.models.of(*row)
	if err == nil {
		err = model.Wait(ctx)
	}
	if err == nil && row.Baseline == nil {
		err = c.calibrate(ctx, model, row)
	}
	if err != nil {
		return 0, true, err
	}
	c.models.use(model)
	for _, backlog := range backlogs {
		b := &batch{Backlog: backlog}
		if err := c.db.Read(ctx, b.read); err != nil {
			return done, true, err
		}
		vectors, err := c.embedBatch(ctx, model, b)
		if err := record.First(c.db.WriteUnsynced(ctx, func(tx *db.Tx) error { return b.commit(tx, vectors) }), err); err != nil {
			return done, true, err
		}
		done += len(vectors)
		c.chores.follow(b.Scope, len(vectors))
	}
	return done, true, nil
}

// calibrate measures how alike a model finds unrelated texts, which the gate must discount.
func (c *core) calibrate(ctx context.Context, model embed.Model, row *db.Model) error {
	baseline, err := rank.Baseline(ctx, model)
	if err != nil {
		return err
	}
	row.Baseline = new(int64(100*baseline + 0.5))
	return c.db.WriteUnsynced(ctx, func(tx *db.Tx) error { return tx.SetBaseline(row.ID, *row.Baseline) })
}

func (b *batch) read(tx *db.Tx) error {
	scope, err := tx.ScopeByID(b.Scope)
	if err != nil {
		return err
	}
	bytes := 0
	for u, err := range tx.UnitChanges(scope, b.After, true) {
		if err != nil || len(b.units) == batchUnits || bytes > batchBytes {
			return err
		}
		if b.upTo = u.Revision; !u.Erased() {
			b.units, b.passages = append(b.units, u), append(b.passages, rank.Passages(&u.Unit))
			bytes += len(u.Text)
		}
	}
	return nil
}

// embedBatch gives the encoded vectors of the batch's units, up to the first that must be tried again.
func (c *core) embedBatch(ctx context.Context, model embed.Model, b *batch) (encoded [][]byte, err error) {
	var texts []string
	for _, passages := range b.passages {
		texts = append(texts, passages...)
	}
	if len(texts) == 0 {
		return make([][]byte, len(b.units)), nil
	}
	all, batchErr := model.Passages(ctx, texts)
	for i, passages := range b.passages {
		var vectors [][]float32
		if batchErr == nil {
			vectors, all = all[:len(passages)], all[len(passages):]
		} else if vectors, err = c.embedAlone(ctx, model, b.units[i], passages); err != nil {
			return encoded, err
		}
		encoded = append(encoded, vectorstore.Encode(vectors))
	}
	return encoded, nil
}

// embedAlone keeps one unit that breaks the embedder from holding up the rest. The
// unit is to blame only if harmless text of its size goes through.
func (c *core) embedAlone(ctx context.Context, model embed.Model, u *record.StoredUnit, passages []string) ([][]float32, error) {
	vectors, err := model.Passages(ctx, passages)
	if err == nil {
		return vectors, nil
	}
	harmless := make([]string, len(passages))
	for i, passage := range passages {
		harmless[i] = strings.Repeat("text ", len(passage)/5+1)
	}
	if _, down := model.Passages(ctx, harmless); down != nil || c.chores.strike(u.Ref) < maxStrikes {
		return nil, err
	}
	slog.Warn("a unit cannot be embedded, and is found by keyword only; `dossier reindex` tries it again", "ref", u.Ref, "error", err)
	return nil, nil
}

func (b *batch) commit(tx *db.Tx, vectors [][]byte) error {
	scope, err := tx.LockByID(b.Scope)
	for i := 0; err == nil && i < len(vectors); i++ {
		err = tx.PutVectors(scope, b.Model, db.Vectors{Num: b.units[i].Ref.Num, Revision: b.units[i].Revision, Data: vectors[i]})
	}
	if err != nil {
		return err
	}
	if len(vectors) < len(b.units) {
		b.upTo = b.units[len(vectors)].Revision - 1
	}
	return tx.Advance(scope, b.Model, b.upTo)
}
