// Package db is the record: one SQL database that every process shares. It owns
// the connections, the schema, scopes and their versions, and the tables that
// indexes follow. A write is whole or absent, and a read sees one snapshot.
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
	"strings"
	"sync"
	"sync/atomic"

	_ "modernc.org/sqlite" // the driver
)

const idleConnections = 16

// DB is an open record.
type DB struct {
	sql    *sql.DB
	idle   chan *conn
	writer chan *conn // holds the one writing connection, so that writers queue here and do not poll

	checkpoints   sync.WaitGroup
	checkpointing atomic.Bool
	closing       chan struct{}
}

// Open opens or creates the record in a folder, and brings its schema up to date.
func Open(ctx context.Context, dir string) (*DB, error) {
	path, err := filepath.Abs(filepath.Join(dir, File))
	if err != nil {
		return nil, err
	}
	// SQLite would let others read it, should the folder. Its log takes the same mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	address := fileURL(path, url.Values{"_pragma": {
		"busy_timeout(30000)",
		"secure_delete(1)",      // else erased text stays in free pages
		"wal_autocheckpoint(0)", // a checkpoint syncs, which no caller should wait for
		"journal_size_limit(33554432)",
		"temp_store(MEMORY)",
	}})
	pool, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, err
	}
	d := &DB{sql: pool, idle: make(chan *conn, idleConnections), writer: make(chan *conn, 1), closing: make(chan struct{})}
	writer, err := d.connect(ctx)
	d.writer <- writer
	if err == nil {
		err = d.migrate(ctx, path)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), d.Close())
	}
	return d, nil
}

func fileURL(path string, query url.Values) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: query.Encode()}).String()
}

// Close closes the record. No transaction may be running.
func (d *DB) Close() error {
	close(d.closing)
	d.checkpoints.Wait()
	var errs []error
	for len(d.idle) > 0 {
		errs = append(errs, (<-d.idle).close())
	}
	if writer := <-d.writer; writer != nil {
		errs = append(errs, writer.close())
	}
	close(d.writer)
	return errors.Join(append(errs, d.sql.Close())...)
}

// Read runs f on one snapshot.
func (d *DB) Read(ctx context.Context, f func(*Tx) error) error {
	return d.withReader(ctx, func(c *conn) error { return d.transact(ctx, c, "BEGIN", f) })
}

// Write runs f and commits its writes to disk, unless it fails.
func (d *DB) Write(ctx context.Context, f func(*Tx) error) error {
	return d.write(ctx, "FULL", f)
}

// WriteUnsynced is Write without the wait for the disk. Its writes outlive the
// process, but a power cut may take them.
func (d *DB) WriteUnsynced(ctx context.Context, f func(*Tx) error) error {
	return d.write(ctx, "NORMAL", f)
}

func (d *DB) write(ctx context.Context, synchronous string, f func(*Tx) error) error {
	return d.withWriter(ctx, func(c *conn) error {
		if err := c.setSynchronous(synchronous); err != nil {
			return err
		}
		defer d.checkpointSoon()
		// A transaction that starts as a reader fails at once if it meets another writer.
		return d.transact(ctx, c, "BEGIN IMMEDIATE", f)
	})
}

func (d *DB) transact(ctx context.Context, c *conn, begin string, f func(*Tx) error) error {
	if _, err := c.exec(begin); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			_, _ = c.exec("ROLLBACK") // fails only where the database has rolled back already
		}
	}()
	tx := &Tx{ctx: ctx, db: d, conn: c}
	if err := f(tx); err != nil {
		return err
	}
	if err := tx.saveScopes(); err != nil {
		return err
	}
	_, err := c.exec("COMMIT")
	committed = err == nil
	return err
}

func (d *DB) withWriter(ctx context.Context, f func(*conn) error) error {
	select {
	case c, open := <-d.writer:
		if !open {
			return sql.ErrConnDone
		}
		defer func() { d.writer <- c }()
		return f(c)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *DB) withReader(ctx context.Context, f func(*conn) error) (err error) {
	var c *conn
	select {
	case c = <-d.idle:
	default:
		if c, err = d.connect(ctx); err != nil {
			return err
		}
	}
	defer func() {
		select {
		case d.idle <- c:
		default:
			err = errors.Join(err, c.close())
		}
	}()
	return f(c)
}
