package golden

import (
	"slices"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Decision is a reviewer's verdict on the version with a hash.
type Decision struct {
	State    record.State
	Hash     string
	Reviewer string
	Note     string
	// AppWide is where an approved card is to serve.
	AppWide bool
	Time    record.Time
}

// Decide applies a decision to a card of a locked shelf. The same decision again changes
// nothing, except that approval clears the flags that it can. A refusal writes nothing.
func (c *Card) Decide(tx *db.Tx, shelf *db.Scope, d Decision) error {
	if err := c.admits(d); err != nil {
		return err
	}
	if c.State == d.State && (d.State != record.Approved || c.AppWide == d.AppWide && !c.sourceErased && !slices.Contains(c.Flags, record.Failing)) {
		return nil
	}
	c.State = d.State
	c.Reviews = append(c.Reviews, record.Review{Version: c.Version, State: d.State, Reviewer: d.Reviewer, Note: d.Note, Time: d.Time})
	if d.State != record.CardRejected {
		c.Serving, c.AppWide, c.sourceErased = nil, false, false
		if d.State == record.Approved {
			c.Serving, c.AppWide = new(c.CardVersion), d.AppWide
		}
		if err := record.First(c.shelve(tx, shelf, d.Time), c.noteReviewed(tx)); err != nil {
			return err
		}
	}
	return c.save(tx)
}

func (c *Card) admits(d Decision) error {
	retiresServing := d.State == record.Retired && c.Serving != nil
	switch {
	case d.Hash != c.Hash && (!retiresServing || d.Hash != c.Serving.Hash):
		return record.Refuse(record.CodeConflict, "hash", "is not that of the card's latest version, %d; read the card again before you decide", c.Version)
	case c.State == d.State || retiresServing || c.State == record.Candidate && d.State != record.Retired:
		return nil
	case c.State == record.Candidate:
		return record.Refuse(record.CodeConflict, "", "this card does not serve, so it cannot be retired; reject it instead")
	}
	last := c.Reviews[len(c.Reviews)-1]
	cure := "edit it to propose it again"
	if c.State == record.Approved {
		cure = "retire it to withdraw it"
	}
	return record.Refuse(record.CodeConflict, "", "%s %s this card first, at %s; %s", last.Reviewer, c.State, last.Time, cure)
}

// approvedAt gives when the serving version was approved.
func (c *Card) approvedAt() (t record.Time) {
	for _, review := range c.Reviews {
		if review.State == record.Approved && review.Version == c.Serving.Version {
			return review.Time
		}
	}
	return t
}
