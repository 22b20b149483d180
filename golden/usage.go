package golden

import (
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// CountUse notes that a bundle of a scope showed a card. The trace, if one is given, is still open, and its outcome will count.
func CountUse(tx *db.Tx, card record.Ref, scope *db.Scope, trace string, now record.Time) (err error) {
	var traces int64
	if trace != "" {
		_, err = tx.Get("INSERT INTO card_traces (scope, trace, card, shelf, status) VALUES ($1, $2, $3, $4, '') ON CONFLICT DO NOTHING RETURNING 1",
			db.Args{scope.ID, trace, card.Num, card.Scope}, &traces)
	}
	if err != nil {
		return err
	}
	return tx.Exec(`INSERT INTO card_usage (scope, card, bundles, last_used, traces) VALUES ($1, $2, 1, $3, $4)
		ON CONFLICT (scope, card) DO UPDATE SET bundles = card_usage.bundles + 1, last_used = $3, traces = card_usage.traces + $4`,
		card.Scope, card.Num, now, traces)
}

// CountOutcome credits a closed trace's status to the cards that served it, in place of any status that it had before.
func CountOutcome(tx *db.Tx, scope *db.Scope, t record.Trace) error {
	type served struct {
		card    record.Ref
		counted record.Status
	}
	cards, err := db.Collect(tx, "SELECT shelf, card, status FROM card_traces WHERE scope = $1 AND trace = $2 AND status <> $3",
		db.Args{scope.ID, t.Name, string(t.Status)}, func(s *served) []any { return []any{&s.card.Scope, &s.card.Num, &s.counted} })
	if len(cards) == 0 {
		return err
	}
	for _, s := range cards {
		err := tx.Exec("UPDATE card_usage SET ok = ok + $3, failed = failed + $4 WHERE scope = $1 AND card = $2", s.card.Scope, s.card.Num,
			oneIf(t.Status == record.OK)-oneIf(s.counted == record.OK), oneIf(t.Status.Bad())-oneIf(s.counted.Bad()))
		if err != nil {
			return err
		}
	}
	return tx.Exec("UPDATE card_traces SET status = $3 WHERE scope = $1 AND trace = $2", scope.ID, t.Name, string(t.Status))
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// noteReviewed makes the outcomes so far count no more towards a flag.
func (c *Card) noteReviewed(tx *db.Tx) error {
	return tx.Exec("UPDATE card_usage SET reviewed_ok = ok, reviewed_failed = failed WHERE scope = $1 AND card = $2", c.ID.Scope, c.ID.Num)
}
