package doctor

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/policy"
)

const embedderPatience = 15 * time.Second

// contents is what the checks need of the record.
type contents struct {
	read           bool
	model          db.Model
	hasVectors     bool
	units, pending int64

	token      string
	tokenErr   error
	tokenKnown bool
}

func (e *examination) record() Finding {
	saved, err := os.ReadFile(filepath.Join(e.Data, dossier.TokenFile))
	e.token, e.tokenErr = strings.TrimSpace(string(saved)), err
	info, err := os.Stat(filepath.Join(e.Data, db.File))
	if errors.Is(err, fs.ErrNotExist) {
		return fine("none yet")
	} else if err != nil {
		return found(Fail, "mend the folder first", "%v", err)
	}
	switch err := db.Inspect(e.ctx, e.Data, e.load); {
	case errors.Is(err, db.ErrOldFormat):
		return found(Warn, "back the folder up; the next command upgrades it", "%v", err)
	case errors.Is(err, db.ErrNewFormat):
		return found(Fail, "install the version that last wrote to this folder", "%v", err)
	case err != nil:
		return found(Fail, "if its permissions are right, stop every dossier process, copy the folder aside, and restore a backup", "%s cannot be read: %v", db.File, err)
	}
	e.read = true
	return fine("intact: %s, %d units", humanize.IBytes(uint64(info.Size())), e.units)
}

func (c *contents) load(tx *db.Tx) error {
	scopes, err := tx.Scopes()
	for _, scope := range scopes {
		if scope.Scope != db.Shelf {
			c.units += scope.LiveUnits
		}
	}
	if err == nil {
		c.model, err = tx.ActiveModel()
	}
	if err == nil {
		c.hasVectors, err = tx.HasVectors()
	}
	if err == nil {
		c.pending, err = tx.PendingIn(c.model.ID, func(int64) bool { return true })
	}
	if err == nil {
		_, c.tokenKnown, err = policy.Holder(tx, c.token)
	}
	return err
}

func (e *examination) embedder() Finding {
	spec := cmp.Or(e.Embed, e.model.Spec, "builtin")
	if spec == "none" {
		return fine("none; recall is by keyword")
	}
	ctx, cancel := context.WithTimeout(e.ctx, embedderPatience)
	defer cancel()
	switch name, err := embed.Inspect(ctx, spec, embed.Options{}); {
	case name == "":
		return found(Fail, "check --embed and DOSSIER_EMBED", "%s: %v", spec, err)
	case e.hasVectors && name != e.model.Name:
		return found(Fail, "keep --embed "+e.model.Spec+", or change model with `dossier reindex --embed "+spec+"`",
			"this folder's vectors are from %s, and %s cannot use them", e.model.Name, name)
	case errors.Is(err, embed.ErrNotCached):
		return found(Warn, "`dossier serve` downloads it, and recall is by keyword until then; with no network, use --embed builtin:FOLDER", "%s: %v", name, err)
	case err != nil:
		return found(Fail, "recall is by keyword until it answers; start it, or choose another with `dossier reindex --embed MODEL`", "%s: %v", name, err)
	case e.pending > 0:
		return found(Warn, "a running server makes them; else run `dossier reindex`", "%s is ready, and %d units wait for vectors", name, e.pending)
	default:
		return fine("%s is ready", name)
	}
}

func (e *examination) localToken() Finding {
	const cure = "start or restart `dossier serve`, which writes a new one"
	switch {
	case errors.Is(e.tokenErr, fs.ErrNotExist):
		return fine("none yet; `dossier serve` writes one for local clients")
	case e.tokenErr != nil:
		return found(Fail, "mend the folder first", "%v", e.tokenErr)
	case !e.read:
		return found(Warn, "see to the record first", "there is no record to check it against")
	case !e.tokenKnown:
		return found(Fail, cure, "the record does not know the token in %s", filepath.Join(e.Data, dossier.TokenFile))
	}
	return fine("valid, in %s", filepath.Join(e.Data, dossier.TokenFile))
}
