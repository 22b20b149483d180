package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// A batch is far below the limits, so that other writers do not wait long.
const batchUnits, batchBytes = 1000, 8 << 20

// batch sends units in as many calls as they need, and counts them once they are stored.
type batch struct {
	*Import
	ctx      context.Context
	units    []record.Unit
	counters []*int
	bytes    int
}

func (b *batch) add(u record.Unit, counter *int) error {
	b.units, b.counters = append(b.units, u), append(b.counters, counter)
	if b.bytes += len(u.Text) + len(u.Title) + len(u.Tags); b.bytes < batchBytes && len(b.units) < batchUnits {
		return nil
	}
	return b.flush()
}

func (b *batch) flush() error {
	if len(b.units) == 0 {
		return nil
	}
	if _, err := b.Service.Remember(b.ctx, dossier.UnitsRequest{Place: b.Place, Units: b.units}); err != nil {
		return err
	}
	for _, counter := range b.counters {
		*counter++
	}
	b.units, b.counters, b.bytes = nil, nil, 0
	return nil
}

// write reads again the files that have something new, and stores that.
func (im *Import) write(ctx context.Context, files []*file) error {
	var due []*file
	var total int64
	for _, f := range files {
		before := total
		for _, e := range f.entries {
			if e.unchanged() {
				im.report.Unchanged++
			} else {
				total++
			}
		}
		if total > before {
			due = append(due, f)
		}
	}
	progress, finish := im.Track("writing")
	defer finish()
	b := &batch{Import: im, ctx: ctx}
	for _, f := range due {
		if err := b.addFile(f, func() { progress(int64(im.report.Added+im.report.Changed), total) }); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
	}
	return b.flush()
}

var errMoved = errors.New("it changed while it was being imported")

func (b *batch) addFile(f *file, tick func()) error {
	// A record with no time is as old as its file was when it first said so.
	written := record.Micros(min(f.modified.UnixMicro(), time.Now().UnixMicro()))
	rest := f.entries
	r := &reading{Import: b.Import, file: f, ctx: b.ctx, notes: &Report{Skipped: map[string]Skipped{}}, bad: func(lineError) error { return errMoved }}
	r.yield = func(_ int, u record.Unit) error {
		if len(rest) == 0 || rest[0].id != u.ID {
			return errMoved
		}
		e, counter := rest[0], &b.report.Changed
		if rest = rest[1:]; e.unchanged() {
			return nil
		}
		if e.sameContent() {
			u.Time = cmp.Or(u.Time, e.old.time)
		} else if e.old == nil {
			counter = &b.report.Added
		}
		u.Seq, u.Time = e.seq, cmp.Or(u.Time, written)
		tick()
		return b.add(u, counter)
	}
	if err := r.read(); err != nil || len(rest) == 0 {
		return err
	}
	return errMoved
}

// retire ends the units that are no longer in their file, or whose file is gone. Those of a file that was skipped stay.
func (im *Import) retire(ctx context.Context, files []*file) error {
	sound := map[string]bool{}
	for _, f := range files {
		sound[f.origin] = f.sound
		for _, e := range f.entries {
			delete(im.stored, e.id)
		}
	}
	now := record.TimeOf(time.Now())
	maps.DeleteFunc(im.stored, func(_ string, s *stored) bool {
		if _, found := sound[s.origin]; !found {
			_, err := os.Lstat(s.path)
			sound[s.origin] = errors.Is(err, fs.ErrNotExist)
		}
		return !sound[s.origin] || s.expires.Reached(now) && !im.Prune
	})
	if im.Prune || len(im.stored) == 0 {
		return im.erase(ctx)
	}
	b := &batch{Import: im, ctx: ctx}
	err := im.eachStored(ctx, func(u record.Unit) error {
		if u.Expires = now; im.stored[u.ID] == nil {
			return nil
		}
		u.Supersedes = nil // or it would go on hiding what the file still holds
		return b.add(u, &im.report.Expired)
	})
	if err != nil {
		return err
	}
	return b.flush()
}

func (im *Import) erase(ctx context.Context) error {
	for ids := range slices.Chunk(slices.Sorted(maps.Keys(im.stored)), record.MaxBatch) {
		erased, err := im.Service.EraseUnits(ctx, im.Place, ids)
		if im.report.Erased += erased.Units; err != nil {
			return err
		}
	}
	return nil
}
