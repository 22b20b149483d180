package db_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/db/dbtest"
	"github.com/dossier/dossier/record"
)

var place = record.Place{App: "app", Scope: "scope"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func inScope(t *testing.T, d *db.DB, f func(*db.Tx, *db.Scope) error) error {
	return d.Write(t.Context(), func(tx *db.Tx) error {
		s, err := tx.Lock(place)
		if err != nil {
			return err
		}
		return f(tx, s)
	})
}

func note(text string) *record.StoredUnit {
	return &record.StoredUnit{Unit: record.Unit{Text: text, Source: record.Observed, Time: record.Micros(0)}}
}

func TestUnitsSurviveExactly(t *testing.T) {
	full := &record.StoredUnit{Trace: "t\x00", Unit: record.Unit{
		Text: "a\x00b 猫", ID: "007", Title: "1e5", Author: "x\x00y", Group: "g", Seq: new(int64(0)), Time: record.Micros(-5),
		Tags: record.JSON(`{"z":12345678901234567890.10,"a":1}`), Source: record.Model, Pinned: true,
		Supersedes: []string{"old"}, Expires: record.Micros(9),
	}}
	want := []*record.StoredUnit{full, note("plain")}
	must(t, inScope(t, dbtest.Open(t), func(tx *db.Tx, s *db.Scope) error {
		must(t, tx.PutUnits(s, want...))
		var got []*record.StoredUnit
		for u, err := range tx.Units(s, 0) {
			must(t, err)
			got = append(got, u)
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %+v", got[0], got[1])
		}
		return nil
	}))
}

func TestWritersOfSeveralProcessesTakeTurns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	must(t, os.Mkdir(dir, 0o700))
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			d, err := db.Open(t.Context(), dir)
			if err != nil {
				t.Error(err)
				return
			}
			defer d.Close()
			for range 10 {
				if err := inScope(t, d, func(tx *db.Tx, s *db.Scope) error { return tx.PutUnits(s, note("x")) }); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	d, err := db.Open(t.Context(), dir)
	must(t, err)
	defer d.Close()
	must(t, inScope(t, d, func(_ *db.Tx, s *db.Scope) error {
		if s.LiveUnits != 40 || s.Version != 40 {
			t.Errorf("%d units at version %d, want 40 at 40", s.LiveUnits, s.Version)
		}
		return nil
	}))
}

func TestAFailedWriteLeavesNothing(t *testing.T) {
	d, refusal := dbtest.Open(t), errors.New("refused")
	err := inScope(t, d, func(tx *db.Tx, s *db.Scope) error { return errors.Join(tx.PutUnits(s, note("x")), refusal) })
	if !errors.Is(err, refusal) {
		t.Fatal(err)
	}
	must(t, d.Read(t.Context(), func(tx *db.Tx) error {
		scopes, err := tx.Scopes()
		if len(scopes) != 0 {
			t.Errorf("left %+v", scopes)
		}
		return err
	}))
}

func TestVectorsOfAnOldRevisionAreDropped(t *testing.T) {
	must(t, inScope(t, dbtest.Open(t), func(tx *db.Tx, s *db.Scope) error {
		model, err := tx.AddModel("m", "m")
		must(t, err)
		u := note("first")
		must(t, tx.PutUnits(s, u))
		old := u.Revision
		must(t, tx.PutUnits(s, u))
		must(t, tx.PutVectors(s, model.ID, db.Vectors{Num: u.Ref.Num, Revision: old, Data: []byte{1}}))
		must(t, tx.PutVectors(s, model.ID, db.Vectors{Num: u.Ref.Num, Revision: u.Revision, Data: []byte{2}}))
		var got []byte
		for v, err := range tx.VectorChanges(s, model.ID, 0) {
			must(t, err)
			got = append(got, v.Data...)
		}
		if !bytes.Equal(got, []byte{2}) {
			t.Errorf("kept %v", got)
		}
		return nil
	}))
}

func TestANewerFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "dossier.db")
	raw, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = raw.ExecContext(t.Context(), "PRAGMA user_version = 999")
	must(t, errors.Join(err, raw.Close()))
	before, _ := os.ReadFile(path)
	if _, err := db.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "newer dossier") {
		t.Errorf("got %v", err)
	}
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
		t.Error("the file changed")
	}
}
