package ledger

import (
	"cmp"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Unscoped is the scope of the traces that have no one owner. They may be different
// people's, so none of them is distilled or compared with another.
const Unscoped = "(unscoped)"

// Claim is what a trace's spans have said of its scope.
type Claim struct {
	Scope string
	// Rank says how firmly. It is 0 while no span has named a scope.
	Rank int
}

// Join gives the claim of both together, whichever came first. The firmer one holds, and equals that disagree leave no owner.
func (c Claim) Join(other Claim) Claim {
	switch {
	case other.Rank > c.Rank:
		return other
	case other.Rank == c.Rank && c.Rank > 0 && other.Scope != c.Scope:
		return Claim{Unscoped, c.Rank}
	}
	return c
}

// Claims gives the claims under which an app's scopes hold a trace of that name.
func Claims(tx *db.Tx, app, name string) ([]Claim, error) {
	return db.Collect(tx, `SELECT scopes.name, claim FROM traces JOIN scopes ON scopes.id = traces.scope
		WHERE traces.name = $1 AND claim IS NOT NULL AND app = $2 ORDER BY claim DESC, scopes.name`,
		db.Args{name, app}, func(c *Claim) []any { return []any{&c.Scope, &c.Rank} })
}

// Stake starts or finds a trace in a locked scope, and notes the rank of its claim. Its first campaign stays.
func Stake(tx *db.Tx, s *db.Scope, name, campaign string, rank int) (*Trace, error) {
	t, err := open(tx, s, name)
	if err != nil {
		return nil, err
	}
	t.Campaign = cmp.Or(t.Campaign, campaign)
	if err := t.save(tx); err != nil {
		return nil, err
	}
	return t, tx.Exec("UPDATE traces SET claim = $3 WHERE scope = $1 AND num = $2", s.ID, t.Ref.Num, rank)
}

// Sent gives the trace's facts in order of arrival, without the service's own conclusions: those quote other traces of the scope.
func (t *Trace) Sent(tx *db.Tx) (facts []record.Fact, err error) {
	err = t.each(tx, 0, func(f record.StoredFact) {
		if !f.Validated && f.Kind != record.Diagnosis {
			facts = append(facts, f.Fact)
		}
	})
	return facts, err
}
