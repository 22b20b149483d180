package bucket

import (
	"iter"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Summary is the part of an Envelope that a list shows.
type Summary struct {
	ID       record.Ref  `json:"id"`
	Tokens   int         `json:"tokens"`
	Budget   int         `json:"budget"`
	Overlay  Overlay     `json:"overlay" enum:"production,diagnosis,restart"`
	Degraded []string    `json:"degraded"`
	Time     record.Time `json:"time"`
	Request  Request     `json:"request"`
}

// List gives a scope's bundles below a number, newest first. An error comes last.
func List(tx *db.Tx, s *db.Scope, before int64) iter.Seq2[Summary, error] {
	return func(yield func(Summary, error) bool) {
		var b Summary
		for err := range tx.Each("SELECT body FROM bundles WHERE scope = $1 AND num < $2 AND body IS NOT NULL ORDER BY num DESC", db.Args{s.ID, before}, db.JSON(&b)) {
			if !yield(b, err) {
				return
			}
			b = Summary{}
		}
	}
}
