package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// stored is what the record has of a unit from an earlier import.
type stored struct {
	origin, path  string
	content       fingerprint
	time, expires record.Time
	seq           *int64
}

// An entry is what the first pass keeps of a unit, which is not its text.
type entry struct {
	id, group     string
	content       fingerprint
	time, expires record.Time
	seq           *int64
	old           *stored
}

type fingerprint [16]byte

// fingerprintOf covers a redacted unit, but for what an import may fill in.
func fingerprintOf(u record.Unit) (fingerprint, error) {
	u.Time, u.Expires, u.Seq, u.Source = record.Time{}, record.Time{}, nil, cmp.Or(u.Source, record.Observed)
	encoded, err := json.Marshal(u)
	sum := sha256.Sum256(encoded)
	return fingerprint(sum[:]), err
}

func (e entry) sameContent() bool { return e.old != nil && e.old.content == e.content }

func (e entry) unchanged() bool {
	return e.sameContent() && cmp.Or(e.time, e.old.time).Micros() == e.old.time.Micros() && e.expires.Micros() == e.old.expires.Micros() &&
		(e.seq == e.old.seq || e.seq != nil && e.old.seq != nil && *e.seq == *e.old.seq)
}

func (im *Import) eachStored(ctx context.Context, visit func(record.Unit) error) error {
	request := dossier.ListUnitsRequest{Place: im.Place, Page: dossier.Page{Limit: batchUnits}}
	for {
		page, err := im.Service.Units(ctx, request)
		for i := 0; err == nil && i < len(page.Units); i++ {
			err = visit(page.Units[i].Unit)
		}
		if request.Cursor = page.Cursor; err != nil || page.Cursor == "" {
			return err
		}
	}
}

// recall finds the units that earlier imports took from beneath the roots.
func (im *Import) recall(ctx context.Context, roots []root) error {
	im.stored = map[string]*stored{}
	return im.eachStored(ctx, func(u record.Unit) (err error) {
		var tags struct {
			Origin string `json:"imported_from"`
		}
		if json.Unmarshal(u.Tags, &tags) != nil || tags.Origin == "" {
			return nil
		}
		for _, r := range roots {
			if path, ok := r.locate(tags.Origin); ok {
				s := &stored{origin: tags.Origin, path: path, time: u.Time, expires: u.Expires, seq: u.Seq}
				s.content, err = fingerprintOf(u)
				im.stored[u.ID] = s
				break
			}
		}
		return err
	})
}

// plan reads every file, and notes its units or what is wrong with it.
func (im *Import) plan(ctx context.Context, files []*file) error {
	progress, finish := im.Track("reading")
	defer finish()
	var units int64
	for _, f := range files {
		f.sound = true
		r := &reading{Import: im, file: f, ctx: ctx, notes: &im.report}
		r.bad = func(bad lineError) error { return im.blame(f, bad) }
		r.yield = func(line int, u record.Unit) error {
			units++
			progress(units, 0)
			return im.note(f, line, u)
		}
		err := r.read()
		if other, ok := errors.AsType[foreign](err); ok && !f.named {
			f.sound = false
			im.report.skip(other.reason, f.path)
		} else if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil && !errors.Is(err, errEnough) {
			_ = im.blame(f, err) // the file has ended already
		}
		if !f.sound {
			f.entries = nil
			continue
		}
		im.report.Files++
		arrange(f.entries)
	}
	return nil
}

func (im *Import) note(f *file, line int, u record.Unit) error {
	u, err := dossier.Redacted(u)
	if err != nil {
		return lineError{line, err}
	}
	content, err := fingerprintOf(u)
	f.entries = append(f.entries, entry{u.ID, u.Group, content, u.Time, u.Expires, u.Seq, im.stored[u.ID]})
	return err
}

var errEnough = errors.New("enough is wrong with this file")

// blame notes a problem, and gives errEnough once more of them would tell nothing new.
func (im *Import) blame(f *file, err error) error {
	f.sound = false
	f.problems++
	problem := fmt.Sprintf("%s: %v", f.path, err)
	if bad, ok := errors.AsType[lineError](err); ok {
		problem = fmt.Sprintf("%s, line %d: %v", f.path, bad.line, bad.error)
	}
	if len(im.report.Problems) < mostProblems {
		im.report.Problems = append(im.report.Problems, problem)
	} else if f.problems == 1 {
		im.report.skip("more files with bad records", f.path)
	}
	if f.problems >= mostInAFile || errors.Is(err, errMixedUsers) {
		return errEnough
	}
	return nil
}
