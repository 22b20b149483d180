package rank

import (
	"errors"
	"fmt"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/vectorstore"
)

// format must change with anything that changes what is indexed. It joins the key, so old indexes are rebuilt.
const format = "2"

// scope is one scope's indexes, in memory.
type scope struct {
	key      string
	version  int64
	catalog  catalog
	keywords *contentstore.Index
	views    views

	model, vectorVersion int64
	vectors              *vectorstore.Store
}

func (sc *scope) isAt(s *db.Scope, model int64) bool {
	return sc != nil && sc.key == s.Key && sc.version == s.Version && (model == 0 || model == sc.model && sc.vectorVersion == s.Version)
}

func (sc *scope) bytes() int64 {
	const overhead = 4 << 10
	if sc == nil {
		return overhead
	}
	return int64(overhead + sc.catalog.bytes() + sc.keywords.Bytes() + sc.vectors.Bytes())
}

// follow brings sc, which may be nil, up to s. It gives nil for a scope that has been erased.
func follow(tx *db.Tx, store *contentstore.Store, sc *scope, s *db.Scope, model int64) (*scope, error) {
	if sc.canReach(s) {
		return sc, sc.advance(tx, s, model)
	}
	// Either the snapshot is old or the record was restored. Only a new snapshot can tell.
	err := tx.Latest(func(tx *db.Tx) error {
		s, err := tx.ScopeByID(s.ID)
		if err != nil || s == nil || s.Erased() {
			sc = nil
			return err
		}
		if !sc.canReach(s) {
			if sc, err = load(tx, store, s, sc != nil && sc.version > s.Version); err != nil {
				return err
			}
		}
		return sc.advance(tx, s, model)
	})
	return sc, err
}

func (sc *scope) canReach(s *db.Scope) bool {
	return sc != nil && sc.key == s.Key && sc.version <= s.Version && !sc.keywords.Worn()
}

// load gives a scope as far as its keywords were indexed.
func load(tx *db.Tx, store *contentstore.Store, s *db.Scope, ahead bool) (*scope, error) {
	keywords, err := store.Load(s.ID, format+s.Key)
	if err == nil && (ahead || keywords.Cursor > s.Version) {
		if err = store.Drop(s.ID); err == nil {
			keywords, err = store.Load(s.ID, format+s.Key)
		}
	}
	if err != nil {
		return nil, err
	}
	sc := &scope{key: s.Key, version: keywords.Cursor, catalog: newCatalog(s), keywords: keywords, vectors: vectorstore.New()}
	for u, err := range tx.UnitChanges(s, 0, false) {
		if err != nil || u.Revision > sc.version {
			return sc, err
		}
		sc.catalog.put(u)
	}
	return sc, nil
}

func (sc *scope) advance(tx *db.Tx, s *db.Scope, model int64) error {
	if s.LastUnit >= contentstore.MaxUnits {
		return fmt.Errorf("it has had %d units, and the index takes fewer than %d; use more scopes", s.LastUnit, contentstore.MaxUnits)
	}
	err := sc.followUnits(tx, s)
	if err == nil && model != 0 {
		err = sc.followVectors(tx, s, model)
	}
	sc.vectors.Settle()
	return err
}

// followUnits analyses each batch while the one before is being indexed.
func (sc *scope) followUnits(tx *db.Tx, s *db.Scope) (err error) {
	b := batch{index: sc.keywords}
	defer func() { err = errors.Join(err, b.wait()) }()
	for u, err := range tx.UnitChanges(s, sc.version, true) {
		if err != nil {
			return err
		}
		sc.views.clear()
		sc.catalog.put(u)
		sc.vectors.Delete(int32(u.Ref.Num))
		if b.add(u); b.chunks >= batchChunks {
			b.commit()
		}
	}
	b.commit()
	sc.version = s.Version
	return nil
}

func (sc *scope) followVectors(tx *db.Tx, s *db.Scope, model int64) error {
	if model != sc.model {
		sc.model, sc.vectorVersion, sc.vectors = model, 0, vectorstore.New()
		sc.catalog.forgetVectors()
	}
	for v, err := range tx.VectorChanges(s, model, sc.vectorVersion) {
		if err != nil {
			return err
		}
		// A unit whose vectors are refused stays pending, which callers report, and keywords still find it.
		if sc.vectors.Put(int32(v.Num), v.Data) {
			sc.catalog.markEmbedded(int32(v.Num))
		}
	}
	sc.vectorVersion = s.Version
	return nil
}
