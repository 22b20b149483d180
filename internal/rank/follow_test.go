package rank_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
)

func (b babble) unit(id int) record.Unit {
	u := record.Unit{ID: strconv.Itoa(id), Text: b.text(3 + b.IntN(8)), Author: []string{"", "Ann", "Bo", "Ann Lee"}[b.IntN(4)]}
	if b.IntN(30) == 0 {
		u.Title, u.Text = b.text(2), b.text(400)
	}
	if b.IntN(3) > 0 {
		seq := b.Int64N(50)
		u.Group, u.Seq = strconv.Itoa(b.IntN(20)), &seq
	}
	return u
}

// answers leaves out what differs with history and is no part of the ranking.
func (w *world) answers(q rank.Query) (all [][]rank.Hit) {
	words := newBabble(7, 300)
	for range 5 {
		q.Text = words.text(3) + "Ann"
		hits := w.search(q).Hits
		if len(hits) == 0 {
			w.Fatalf("%q finds nothing", q.Text)
		}
		for i := range hits {
			hits[i].Revision = 0
		}
		all = append(all, hits)
	}
	return all
}

func (w *world) expectAnswers(when string, want [][]rank.Hit) {
	w.Helper()
	if got := w.answers(rank.Query{}); !reflect.DeepEqual(got, want) {
		w.Errorf("%s, the answers differ:\n%v\n%v", when, got[0][:3], want[0][:3])
	}
}

func TestHistoryDoesNotMatter(t *testing.T) {
	for _, size := range []int{40, 1300} { // scored in full, and by shortlist
		w, words := newWorld(t), newBabble(uint64(size), 300)
		for round := range 8 {
			var units []record.Unit
			for i := range size / 8 {
				units = append(units, words.unit(round*(size/8)+i))
			}
			w.put(append(units, words.unit(words.IntN(size)), words.unit(words.IntN(size)))...)
			w.in("other").put(words.unit(round))
			w.in("other").hits("Ann")
			w.erase(strconv.Itoa(words.IntN(size / 8)))
			if round%3 == 1 {
				w.embed()
			}
			w.answers(rank.Query{})
		}
		want := w.answers(rank.Query{})
		w.restart()
		w.expectAnswers("after a restart", want)
		w.must(w.ranker.Reset())
		w.expectAnswers("after a rebuild", want)
	}
}

func TestHiddenUnitsLendNothing(t *testing.T) {
	w, words := newWorld(t), newBabble(3, 300)
	var units []record.Unit
	for id := range 120 {
		units = append(units, words.unit(id))
	}
	w.put(units...)
	w.embed()
	want := w.answers(rank.Query{Allow: func(num int64) bool { return num%3 != 1 }})
	for id := 0; id < len(units); id += 3 {
		w.erase(strconv.Itoa(id))
	}
	w.expectAnswers("with the hidden units erased", want)
}

func (w *world) files() map[string][]byte {
	files := map[string][]byte{}
	w.must(filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = os.ReadFile(path)
		}
		return err
	}))
	return files
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	w, words := newWorld(t), newBabble(4, 300)
	for id := range 60 {
		w.put(words.unit(id))
	}
	want := w.answers(rank.Query{})
	for name, damage := range map[string]func([]byte) []byte{
		"emptied": func([]byte) []byte { return nil },
		"halved":  func(data []byte) []byte { return data[:len(data)/2] },
		"trimmed": func(data []byte) []byte { return data[:len(data)-1] },
		"cut":     func(data []byte) []byte { return data[:min(len(data)-1, 8192)] },
		"zeroed":  func(data []byte) []byte { clear(data[len(data)/3:]); return data },
	} {
		for _, kind := range []string{".zap", ".bolt"} {
			w.must(w.ranker.Close())
			for path, data := range w.files() {
				if filepath.Ext(path) == kind {
					w.must(os.WriteFile(path, damage(data), 0o600))
				}
			}
			w.open(1 << 40)
			w.expectAnswers(kind+" "+name, want)
		}
	}
}

func TestNoWordIsOnDisk(t *testing.T) {
	w := newWorld(t)
	w.put(record.Unit{Text: "zanzibar", Title: "zanzibar", Author: "zanzibar", Group: "zanzibar", ID: "zanzibar"})
	w.expect("zanzibar", nums(w.hits("zanzibar")), 1)
	w.must(w.ranker.Close())
	for path, data := range w.files() {
		reversed := slices.Clone(data) // bleve's dictionary spells backwards
		slices.Reverse(reversed)
		if bytes.Contains(data, []byte("nzib")) || bytes.Contains(reversed, []byte("nzib")) {
			t.Errorf("%s holds the word", path)
		}
	}
}

func TestARestoredRecordRebuildsTheIndex(t *testing.T) {
	for _, loaded := range []bool{true, false} {
		for _, change := range []string{"UPDATE scopes SET version = 1", "UPDATE scopes SET key = 'another', version = 9"} {
			w := newWorld(t)
			w.note("tea", "tea")
			w.expect("before", nums(w.hits("tea")), 2, 1)
			w.must(w.db.Write(t.Context(), func(tx *db.Tx) error {
				w.must(tx.Exec("DELETE FROM units WHERE num = 2"))
				w.must(tx.Exec("UPDATE units SET text = 'coffee'"))
				return tx.Exec(change + " WHERE id <> 0")
			}))
			if !loaded {
				w.restart()
			}
			w.expect(change, nums(w.hits("tea")))
			w.expect(change, nums(w.hits("coffee")), 1)
		}
	}
}

func TestAnOldSnapshotBringsNoScopeBack(t *testing.T) {
	w := newWorld(t)
	w.note("tea")
	w.in("other").note("tea")
	w.read(func(tx *db.Tx, s *db.Scope) error {
		w.note("more tea")
		w.catchUp()
		ahead, err := w.ranker.Search(tx, s, w.complete(rank.Query{Text: "more tea"}))
		w.must(err)
		w.expect("ahead", nums(ahead.Hits), 2, 1)
		w.write(func(tx *db.Tx, s *db.Scope) error { return tx.EraseScope(s) })
		w.must(w.ranker.Forget(s))
		erased, err := w.ranker.Search(tx, s, w.complete(rank.Query{Text: "tea"}))
		w.expect("erased", nums(erased.Hits))
		return err
	})
	w.expect("the other scope", nums(w.in("other").hits("tea")), 1)
}

func TestASlowEmbedderHoldsNoLock(t *testing.T) {
	w := newWorld(t)
	w.put(record.Unit{ID: "a", Text: "tea"})
	w.embed()
	got := w.search(rank.Query{Text: "tea", Vector: func() []float32 {
		w.erase("a")
		w.note("green tea")
		w.catchUp()
		return standIn.Vector("tea")
	}})
	w.expect("tea", nums(got.Hits), 2)
}

func TestProcessesShareAFolder(t *testing.T) {
	w := newWorld(t)
	w.note("tea")
	first := w.ranker
	w.open(1 << 40)
	w.expect("the second", nums(w.hits("tea")), 1)
	w.must(w.ranker.Close())
	w.ranker = first
	w.expect("the first", nums(w.hits("tea")), 1)
}

func TestConcurrentUseUnderEviction(t *testing.T) {
	w := newWorld(t)
	w.must(w.ranker.Close())
	w.open(1)
	var group sync.WaitGroup
	for worker := range 6 {
		group.Go(func() {
			w, words := w.in(strconv.Itoa(worker%3)), newBabble(uint64(worker), 300)
			for i := range 15 {
				code := "ERR-" + strconv.Itoa(1000*(worker+1)+i)
				w.put(record.Unit{ID: strconv.Itoa(worker), Text: words.text(5) + code})
				if hits := w.hits(code); len(hits) == 0 || hits[0].Why != "exact term, keywords" {
					t.Errorf("%s, just written, gives %v", code, hits)
				}
			}
		})
	}
	group.Wait()
}
