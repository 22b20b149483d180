package rank_test

import (
	"slices"
	"testing"

	"github.com/dossier/dossier/embed/embedtest"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/db/dbtest"
	"github.com/dossier/dossier/internal/rank"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/vectorstore"
)

// world is a record and a ranker, and the scope that its methods act on.
type world struct {
	testing.TB
	*shared
	place record.Place
}

type shared struct {
	db     *db.DB
	dir    string
	ranker *rank.Ranker
	model  int64 // 0 until embed is called
}

var standIn = embedtest.New("stand-in")

func newWorld(t testing.TB) *world {
	w := &world{t, &shared{db: dbtest.Open(t), dir: t.TempDir()}, record.Place{App: "app", Scope: "scope"}}
	w.open(1 << 40)
	t.Cleanup(func() { w.must(w.ranker.Close()) })
	return w
}

func (w *world) in(scope string) *world {
	return &world{w.TB, w.shared, record.Place{App: "app", Scope: scope}}
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) open(memory int64) {
	var err error
	w.ranker, err = rank.Open(w.dir, memory)
	w.must(err)
}

func (w *world) restart() {
	w.must(w.ranker.Close())
	w.open(1 << 40)
}

func (w *world) write(f func(*db.Tx, *db.Scope) error) {
	w.Helper()
	w.must(w.db.WriteUnsynced(w.Context(), func(tx *db.Tx) error {
		s, err := tx.Lock(w.place)
		if err != nil {
			return err
		}
		return f(tx, s)
	}))
}

func (w *world) read(f func(*db.Tx, *db.Scope) error) {
	w.Helper()
	w.must(w.db.Read(w.Context(), func(tx *db.Tx) error {
		s, err := tx.Scope(w.place)
		if err != nil {
			return err
		}
		return f(tx, s)
	}))
}

// put writes units. One whose id is taken replaces that unit.
func (w *world) put(units ...record.Unit) {
	w.write(func(tx *db.Tx, s *db.Scope) error {
		for _, u := range units {
			stored := &record.StoredUnit{Unit: u}
			if u.ID != "" {
				old, err := tx.UnitByID(s, u.ID)
				if w.must(err); old != nil {
					stored.Ref = old.Ref
				}
			}
			w.must(tx.PutUnits(s, stored))
		}
		return nil
	})
}

func (w *world) note(texts ...string) {
	units := make([]record.Unit, len(texts))
	for i, text := range texts {
		units[i].Text = text
	}
	w.put(units...)
}

func (w *world) erase(id string) {
	w.write(func(tx *db.Tx, s *db.Scope) error {
		u, err := tx.UnitByID(s, id)
		if u == nil {
			return err
		}
		return tx.EraseUnit(s, u.Ref.Num)
	})
}

// embed gives vectors to the units that lack them. Searches use vectors from then on.
func (w *world) embed() {
	w.write(func(tx *db.Tx, s *db.Scope) error {
		model, err := tx.AddModel(standIn.Name(), "")
		w.must(err)
		w.model = model.ID
		for u, err := range tx.Units(s, 0) {
			w.must(err)
			vectors, err := standIn.Passages(w.Context(), rank.Passages(&u.Unit))
			w.must(err)
			w.must(tx.PutVectors(s, w.model, db.Vectors{Num: u.Ref.Num, Revision: u.Revision, Data: vectorstore.Encode(vectors)}))
		}
		return nil
	})
}

func (w *world) complete(q rank.Query) rank.Query {
	if q.Limit == 0 {
		q.Limit = 150
	}
	if q.Model = w.model; q.Vector == nil {
		q.Vector = func() []float32 { return standIn.Vector(q.Text) }
	}
	return q
}

func (w *world) search(q rank.Query) (result rank.Result) {
	w.Helper()
	w.read(func(tx *db.Tx, s *db.Scope) (err error) {
		result, err = w.ranker.Search(tx, s, w.complete(q))
		return err
	})
	return result
}

func (w *world) hits(text string) []rank.Hit { return w.search(rank.Query{Text: text}).Hits }

func nums(hits []rank.Hit) (nums []int64) {
	for _, h := range hits {
		nums = append(nums, h.Num)
	}
	return nums
}

func relevant(hits []rank.Hit) []int64 {
	return nums(slices.DeleteFunc(slices.Clone(hits), func(h rank.Hit) bool { return !h.Relevant }))
}

func (w *world) expect(what string, got []int64, want ...int64) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Errorf("%.80s: got units %v, want %v", what, got, want)
	}
}

func day(t testing.TB, text string) record.Time {
	parsed, err := record.ParseTime(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}
