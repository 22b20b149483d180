package ledger

import (
	"hash/maphash"
	"sort"
	"sync"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/lru"
	"github.com/dossier/dossier/record"
)

// log is a trace's facts in order of arrival. It only grows.
type log struct {
	mu      sync.Mutex
	entries []*Entry
	slots   map[slot]int
	twins   map[twin]int
	index   slotIndex
	last    int64
	bytes   int
}

type slot struct {
	kind       record.Kind
	step, name string
}

type twin struct {
	slot              int
	status            record.Status
	source            record.Source
	pinned, validated bool
	text              string
	data              uint64
}

const entryOverhead = 600

var dataSeed = maphash.MakeSeed()

func newLog() *log {
	return &log{slots: map[slot]int{}, twins: map[twin]int{}, index: slotIndex{ofStep: map[string][]int{}}}
}

func (l *log) add(f record.StoredFact) {
	e := &Entry{StoredFact: f, Slot: number(l.slots, slot{f.Kind, f.Step, f.Name})}
	e.Twin = number(l.twins, twin{e.Slot, f.Status, f.Source, f.Pinned, f.Validated, f.Text, maphash.Bytes(dataSeed, f.Data)})
	l.entries, l.last = append(l.entries, e), f.Ref.Num
	l.index.add(e)
	l.bytes += e.Bytes() + entryOverhead
}

func number[K comparable](numbers map[K]int, key K) int {
	n, known := numbers[key]
	if !known {
		n = len(numbers)
		numbers[key] = n
	}
	return n
}

// upTo catches up with a trace, and gives the facts that its snapshot has.
func (l *log) upTo(tx *db.Tx, t *Trace) (entries []*Entry, bytes int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last < t.lastFact {
		err = t.each(tx, l.last, l.add)
	}
	n := sort.Search(len(l.entries), func(i int) bool { return l.entries[i].Ref.Num > t.lastFact })
	return l.entries[:n:n], l.bytes, err
}

// Cache keeps the facts of the traces in use, so that each is decoded once.
type Cache struct {
	logs *lru.Cache[logKey, *log]
}

// An erasure is the only change to a fact, and it changes the key.
type logKey struct {
	scope           string
	erasures, trace int64
}

// NewCache makes a cache of about that many bytes.
func NewCache(bytes int) *Cache { return &Cache{lru.New[logKey, *log](bytes)} }

// Clear drops every fact.
func (c *Cache) Clear() { c.logs.Clear() }

// View reads a trace at a moment. A transaction that wrote facts must use Load:
// it may still roll back.
func (c *Cache) View(tx *db.Tx, s *db.Scope, t *Trace, at Moment) (*View, error) {
	key := logKey{s.Key, s.Erasures, t.Ref.Num}
	l, cached := c.logs.Get(key)
	if !cached {
		l = newLog()
	}
	entries, bytes, err := l.upTo(tx, t)
	if err != nil {
		return nil, err
	}
	c.logs.Put(key, l, bytes)
	if at.Steps == nil {
		return newView(t, entries, at), nil
	}
	l.mu.Lock()
	concerning := l.index.concerning(at.Steps, t.lastFact)
	l.mu.Unlock()
	v := newView(t, concerning, at)
	v.Skipped = len(entries) - len(concerning)
	return v, nil
}

// Load reads all of a trace from the record.
func Load(tx *db.Tx, t *Trace) (*View, error) {
	entries, _, err := newLog().upTo(tx, t)
	if err != nil {
		return nil, err
	}
	return newView(t, entries, Moment{}), nil
}
