package db

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

const (
	checkpointDelay = 500 * time.Millisecond
	// A log this many pages long is one that readers or writers never leave alone.
	longLog = 8192
)

// checkpointSoon moves the write-ahead log into the database, off the callers' path.
func (d *DB) checkpointSoon() {
	if d.checkpointing.Swap(true) {
		return
	}
	d.checkpoints.Go(func() {
		defer d.checkpointing.Store(false)
		select {
		case <-d.closing:
		case <-time.After(checkpointDelay):
			if err := d.checkpoint(context.Background()); err != nil {
				slog.Warn("the write-ahead log will grow until a checkpoint succeeds", "error", err)
			}
		}
	})
}

func (d *DB) checkpoint(ctx context.Context) error {
	var pages int
	err := d.withReader(ctx, func(c *conn) (err error) {
		_, pages, err = c.checkpoint(ctx, "PASSIVE")
		return err
	})
	if err != nil || pages < longLog {
		return err
	}
	return d.withWriter(ctx, func(c *conn) error {
		_, _, err := c.checkpoint(ctx, "RESTART")
		return err
	})
}

// Scrub empties the write-ahead log, which holds erased text until then.
// It waits for older snapshots, so its caller must hold none.
func (d *DB) Scrub(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return d.withWriter(ctx, func(c *conn) error {
		for {
			// Busy comes at once when another connection is in a checkpoint.
			busy, _, err := c.checkpoint(ctx, "TRUNCATE")
			if err != nil || !busy {
				return err
			}
			select {
			case <-ctx.Done():
				return errors.New("a long read keeps erased text in the write-ahead log; erase again once it has ended")
			case <-time.After(2 * time.Millisecond):
			}
		}
	})
}

func (c *conn) checkpoint(ctx context.Context, mode string) (busy bool, pages int, err error) {
	err = c.sql.QueryRowContext(ctx, "PRAGMA wal_checkpoint("+mode+")").Scan(&busy, &pages, new(int))
	return busy, pages, err
}
