// Package audit keeps the log of who changed what: one hash chain for each
// scope, written in the transaction of the change.
package audit

import (
	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/chain"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// Event is the one envelope of every audit event.
type Event struct {
	Identity Identity      `json:"identity"`
	Event    string        `json:"event"`
	Status   record.Status `json:"status"`
	OK       bool          `json:"ok"`
	Time     record.Time   `json:"time"`
	Payload  record.JSON   `json:"payload"`
}

// Identity says who acted, and where.
type Identity struct {
	Actor string `json:"actor"`
	record.Place
}

// Payload holds an event's details. They are refs and counts, never a record's
// content or a caller's name for it, which erasure could not reach here.
type Payload map[string]any

// Append adds an event to a locked scope's chain.
func Append(tx *db.Tx, s *db.Scope, e Event, payload Payload) error {
	details, err := json.Marshal(payload, json.Deterministic(true))
	if err == nil {
		e.Payload, err = redact.JSON(details)
	}
	if err != nil {
		return err
	}
	e.Identity.Place, e.OK = s.Place, e.Status == record.OK
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	salt, digest := chain.Seal(body)
	s.LastAudit++
	s.AuditHead = chain.Extend(s.AuditHead, digest)
	return tx.Exec("INSERT INTO audit (scope, num, digest, salt, body) VALUES ($1, $2, $3, $4, $5)",
		s.ID, s.LastAudit, digest, salt, string(body))
}
