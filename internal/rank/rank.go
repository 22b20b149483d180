// Package rank is the one ranker, for memory and for cards. It keeps the keyword
// and vector indexes up to date with the record, orders units by a weighted sum
// of signals, and says which are relevant at all. The same records, vectors and
// query give the same hits, and no scope affects another. See docs/ranking.md.
package rank

import (
	"container/list"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"

	"github.com/gofrs/flock"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/internal/db"
)

// Past so many loaded scopes, the idle ones that are quick to load leave whatever the memory limit.
const (
	mostScopes  = 512
	quickToLoad = 1 << 20 // bytes
)

// Ranker is safe for concurrent use. The transactions that it is given must
// hold no uncommitted change to units or vectors.
type Ranker struct {
	// Weights starts as the fitted ones. Only the fitting changes it.
	Weights Weights

	folder string
	lock   *flock.Flock
	limit  int64
	large  chan struct{} // has a place for each search of a large scope

	open  sync.RWMutex // held to use the store, and alone to replace it
	store *contentstore.Store

	mu     sync.Mutex
	slots  map[int64]*slot
	recent list.List // of *slot, the last used first
	bytes  int64
}

// slot is where a scope is loaded. It stays while anyone uses it, so that a scope has one writer.
type slot struct {
	sync.RWMutex
	scope *scope

	id, bytes int64
	users     int
	place     *list.Element
}

// Open locks the first free index folder under dir. Scopes load on first use,
// and the least recently used leave once all take more than memoryLimit bytes.
func Open(dir string, memoryLimit int64) (*Ranker, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	r := &Ranker{Weights: fitted, limit: memoryLimit, large: make(chan struct{}, 2*runtime.GOMAXPROCS(0)), slots: map[int64]*slot{}}
	for n, locked := 0, false; !locked; n++ {
		r.folder = filepath.Join(dir, strconv.Itoa(n))
		r.lock = flock.New(r.folder + ".lock")
		var err error
		if locked, err = r.lock.TryLock(); err != nil {
			return nil, fmt.Errorf("lock the index %s: %w", r.folder, err)
		}
	}
	var err error
	if r.store, err = contentstore.Open(r.folder); err != nil {
		return nil, errors.Join(err, r.lock.Close())
	}
	return r, nil
}

var errClosed = errors.New("the index is closed")

// Close saves the index and frees its folder.
func (r *Ranker) Close() error {
	r.open.Lock()
	defer r.open.Unlock()
	return errors.Join(r.closeStore(), r.lock.Close())
}

func (r *Ranker) closeStore() error {
	store := r.store
	if store == nil {
		return nil
	}
	r.store, r.slots, r.bytes = nil, map[int64]*slot{}, 0
	r.recent.Init()
	return store.Close()
}

// Reset drops everything. Each scope is indexed again when it is next used.
func (r *Ranker) Reset() error {
	r.open.Lock()
	defer r.open.Unlock()
	if r.store == nil {
		return errClosed
	}
	err := errors.Join(r.closeStore(), os.RemoveAll(r.folder))
	store, openErr := contentstore.Open(r.folder)
	r.store = store
	return errors.Join(err, openErr)
}

// DropIdleFolders removes the other index folders that no process holds, and counts those that one does.
func (r *Ranker) DropIdleFolders() (inUse int, err error) {
	for n := 0; err == nil; n++ {
		folder := filepath.Join(filepath.Dir(r.folder), strconv.Itoa(n))
		if _, absent := os.Stat(folder + ".lock"); absent != nil {
			break
		}
		lock, idle := flock.New(folder+".lock"), false
		if idle, err = lock.TryLock(); idle {
			err = errors.Join(os.RemoveAll(folder), lock.Close())
		} else if folder != r.folder {
			inUse++
		}
	}
	return inUse, err
}

// CatchUp brings a scope's indexes to the snapshot's version at least. Model 0 leaves vectors alone.
func (r *Ranker) CatchUp(tx *db.Tx, s *db.Scope, model int64) error {
	return r.read(tx, s, model, func(*slot) error { return nil })
}

// Forget drops an erased scope from memory and disk. Call it once the erasure has committed.
func (r *Ranker) Forget(s *db.Scope) error {
	return r.use(s.ID, func(sl *slot) error {
		sl.Lock()
		defer sl.Unlock()
		sl.scope = nil
		return r.store.Drop(s.ID)
	})
}

// read runs f with the scope caught up and locked for reading. It skips f for a scope with no units.
func (r *Ranker) read(tx *db.Tx, s *db.Scope, model int64, f func(*slot) error) error {
	if s == nil || s.LastUnit == 0 || s.Erased() {
		return nil
	}
	return r.use(s.ID, func(sl *slot) error {
		sl.RLock()
		defer sl.RUnlock()
		// Between an update and the read lock, another caller's update may have failed and unloaded the scope.
		for ready := sl.scope.isAt(s, model); !ready; ready = sl.scope != nil {
			if exists, err := r.update(tx, sl, s, model); !exists {
				return err
			}
		}
		return f(sl)
	})
}

// update trades the slot's read lock for its write lock while it follows the record.
func (r *Ranker) update(tx *db.Tx, sl *slot, s *db.Scope, model int64) (exists bool, err error) {
	sl.RUnlock()
	defer sl.RLock()
	sl.Lock()
	defer sl.Unlock()
	sc := sl.scope
	sl.scope = nil // a failure must not leave it half changed
	if sc, err = follow(tx, r.store, sc, s, model); err != nil {
		return false, fmt.Errorf("index scope %q: %w", s.Scope, err)
	}
	sl.scope = sc
	return sc != nil, nil
}

func (r *Ranker) use(id int64, f func(*slot) error) error {
	r.open.RLock()
	defer r.open.RUnlock()
	if r.store == nil {
		return errClosed
	}
	sl := r.acquire(id)
	defer r.release(sl)
	return f(sl)
}

func (r *Ranker) acquire(id int64) *slot {
	r.mu.Lock()
	defer r.mu.Unlock()
	sl := r.slots[id]
	if sl == nil {
		sl = &slot{id: id}
		sl.place, r.slots[id] = r.recent.PushFront(sl), sl
	}
	sl.users++
	return sl
}

// release never evicts the scope just used: one that is over the limit by itself would load for every query.
func (r *Ranker) release(sl *slot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent.MoveToFront(sl.place)
	if sl.users--; sl.users == 0 {
		bytes := sl.scope.bytes()
		r.bytes, sl.bytes = r.bytes+bytes-sl.bytes, bytes
	}
	for e := r.recent.Back(); (r.bytes > r.limit || len(r.slots) > mostScopes) && e != sl.place; {
		old := e.Value.(*slot)
		if e = e.Prev(); old.users == 0 && (r.bytes > r.limit || old.bytes < quickToLoad) {
			r.recent.Remove(old.place)
			delete(r.slots, old.id)
			r.bytes -= old.bytes
		}
	}
}
