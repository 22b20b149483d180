package db

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/gofrs/flock"
)

// The format's version is the number of these files that have run, in order.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (d *DB) migrate(ctx context.Context, path string) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	// Turning the log on ignores the busy timeout, so processes that start together take turns.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	var version int
	if err := d.Read(ctx, func(tx *Tx) (err error) { version, err = tx.format(); return err }); err != nil {
		return err
	}
	if version > len(files) {
		return tooNew(version, len(files))
	}
	if version == len(files) {
		return nil
	}
	if _, err := d.sql.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	return d.Write(ctx, func(tx *Tx) error {
		for _, file := range files[version:] {
			script, err := migrations.ReadFile(file)
			if err == nil {
				_, err = tx.conn.sql.ExecContext(ctx, string(script))
			}
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
		return tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(files)))
	})
}

// ErrNewFormat refuses a record that a later build has written.
var ErrNewFormat = errors.New("use a newer dossier")

func tooNew(version, known int) error {
	return fmt.Errorf("its format is version %d, and this build reads up to %d; %w", version, known, ErrNewFormat)
}

func (tx *Tx) format() (version int, err error) {
	_, err = tx.Get("PRAGMA user_version", nil, &version)
	return version, err
}
