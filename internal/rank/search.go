package rank

import (
	"slices"
	"sync"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/vectorstore"
)

// Query is one search of one scope.
type Query struct {
	Text  string
	Model int64
	// Vector gives the embedding of Text, or nil. It is called at most once, after the work on keywords, and may block.
	Vector func() []float32
	// Baseline is what the function of that name gave for the model.
	Baseline float32
	// Now says what "last week" means. AsOf, if set, hides later units. At is when expiry and supersession are judged.
	Now, AsOf, At record.Time
	// Filter, Allow and ExceptTrace hide units before ranking. A hidden unit lends nothing to another.
	Filter      record.Filter
	Allow       func(num int64) bool
	ExceptTrace string
	Limit       int
	// Explain lists units whose fate the result must give.
	Explain []int64
}

// Candidate is a unit that is scored in full.
type Candidate struct {
	Signals Signals
	scored
	evidence float32
	row      int32 // the chunk that the words match best
}

// Num gives the unit's number.
func (c *Candidate) Num() int64 { return int64(c.num) }

// search is the state of one query.
type search struct {
	*scope
	asked
	q      *Query
	fitted *Weights
	screen screen
	view   *view
	probe  *vectorstore.Probe
	cursor int64
	*scratch
}

// scratch is the memory that one search leaves to the next.
type scratch struct {
	matches
	authors            authors
	gathered, compared tally
	postings           []contentstore.Posting
	likenesses         []vectorstore.Likeness
	candidates         []Candidate
}

// largeScope is the size from which a search's scratch takes megabytes, so that only a few run at once.
const largeScope = 50_000

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Search catches up with the snapshot and ranks the scope, which may be nil. The index may be ahead of the snapshot.
func (r *Ranker) Search(tx *db.Tx, s *db.Scope, q Query) (result Result, err error) {
	err = r.run(tx, s, &q, func(s *search) { result = s.result() })
	result.explainRest(q.Explain)
	return result, err
}

// Candidates gives what Search would put in order, for fitting the weights.
func (r *Ranker) Candidates(tx *db.Tx, s *db.Scope, q Query) (candidates []Candidate, err error) {
	err = r.run(tx, s, &q, func(s *search) { candidates = slices.Clone(s.candidates) })
	return candidates, err
}

func (r *Ranker) run(tx *db.Tx, in *db.Scope, q *Query, finish func(*search)) error {
	if in != nil && in.LastUnit > largeScope {
		r.large <- struct{}{}
		defer func() { <-r.large }()
	}
	s := &search{q: q, fitted: &r.Weights, asked: parse(q), scratch: scratches.Get().(*scratch)}
	defer scratches.Put(s.scratch)
	var vector []float32
	finishWith := func(sl *slot) error {
		err := s.lookUp(sl.scope)
		if err == nil {
			s.score(vector)
			finish(s)
		}
		return err
	}
	if q.Vector == nil || q.Model == 0 || len(s.terms) == 0 {
		return r.read(tx, in, q.Model, finishWith)
	}
	// No lock is held while the embedder works, as it may be slow.
	if err := r.read(tx, in, q.Model, func(sl *slot) error { return s.lookUp(sl.scope) }); err != nil || s.view == nil {
		return err
	}
	vector = q.Vector()
	return r.read(tx, in, q.Model, finishWith)
}

// lookUp does all that needs no vector, unless that is done and no unit has changed since.
func (s *search) lookUp(sc *scope) error {
	if s.scope == sc && s.cursor == sc.keywords.Cursor {
		return nil
	}
	s.scope, s.cursor, s.screen = sc, sc.keywords.Cursor, sc.catalog.screen(s.q)
	s.view = sc.views.get(sc, s.screen.hidden())
	s.findAuthors()
	if err := s.matchWords(); err != nil {
		return err
	}
	s.candidates = s.candidates[:0]
	if len(s.terms) > 0 {
		s.gatherByWords()
		s.describeGathered()
	}
	return nil
}

func (s *search) describeGathered() {
	for _, num := range s.gathered.touched[len(s.candidates):] {
		s.candidates = append(s.candidates, Candidate{scored: scored{num: num}})
		s.wordSignals(&s.candidates[len(s.candidates)-1])
	}
}

func (s *search) score(vector []float32) {
	if s.aim(vector); s.probe != nil {
		s.gatherByVector()
		s.describeGathered()
		s.vectorSignals()
	}
	for i := range s.candidates {
		s.candidates[i].score = s.candidates[i].Signals.Score(s.weights())
	}
}

func (s *search) weights() *Signals {
	if s.probe == nil {
		return &s.fitted.WordsAlone
	}
	return &s.fitted.WithVectors
}
