package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
)

// File is the record's file in a data folder.
const File = "dossier.db"

// ErrOldFormat says that Open has a schema to bring up to date before the record can be read.
var ErrOldFormat = errors.New("its format is older than this build's")

// Inspect checks every page of the record in a folder, and then runs f on it. It changes nothing.
func Inspect(ctx context.Context, dir string, f func(*Tx) error) error {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return err
	}
	query := url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(5000)"}}
	if _, err := os.Stat(path + "-wal"); errors.Is(err, fs.ErrNotExist) {
		query.Set("immutable", "1") // no process has it open, and a reader would leave a log behind
	}
	pool, err := sql.Open("sqlite", fileURL(path, query))
	if err != nil {
		return err
	}
	defer pool.Close()
	d := &DB{sql: pool}
	return d.Read(ctx, func(tx *Tx) error {
		if err := tx.intact(); err != nil {
			return err
		}
		return f(tx)
	})
}

func (tx *Tx) intact() error {
	var verdict string
	if _, err := tx.Get("PRAGMA quick_check(1)", nil, &verdict); err != nil {
		return err
	} else if verdict != "ok" {
		return fmt.Errorf("it is damaged (%s)", verdict)
	}
	files, _ := fs.Glob(migrations, "migrations/*.sql") // the pattern is sound
	switch version, err := tx.format(); {
	case err != nil:
		return err
	case version > len(files):
		return tooNew(version, len(files))
	case version < len(files):
		return ErrOldFormat
	}
	return nil
}
