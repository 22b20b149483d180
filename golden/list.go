package golden

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// Every query here takes the shelf as $1, and the time at which flags are judged as $2.
const (
	fromCards = ` FROM cards c JOIN scopes h ON h.id = c.home LEFT JOIN card_usage u ON u.scope = c.scope AND u.card = c.num WHERE c.scope = $1 `
	isExpired = "coalesce(c.expires <= $2, false)"
	// One or two failures prove little, as cards are most often shown to runs in trouble.
	isFailing = "coalesce(c.serving AND u.failed - u.reviewed_failed >= 3 AND u.failed - u.reviewed_failed > u.ok - u.reviewed_ok, false)"
	isFlagged = "(c.source_erased OR " + isExpired + " OR " + isFailing + ")"

	selectCard = "SELECT c.num, c.key, c.home, h.name, c.state, c.reach = 0, c.body, c.source_erased, " + isExpired + ", " + isFailing +
		", u.bundles, u.last_used, u.traces, u.ok, u.failed, (SELECT CAST(sum(traces) AS BIGINT) FROM families WHERE shelf = c.scope AND card = c.num)" + fromCards
)

// Sight says whether a caller may see the cards of a scope. Of any other's, it sees only what serves the whole app.
type Sight func(scope string) bool

func everywhere(*Card) bool { return true }

// scan visits the cards that a condition selects, until visit returns false.
// It decodes only those that keep passes, which is given all but their versions.
func scan(tx *db.Tx, shelf *db.Scope, at record.Time, where string, args db.Args, keep, visit func(*Card) bool) error {
	var body string
	var expired, failing bool
	row := Card{StoredCard: record.StoredCard{ID: shelf.Ref(record.CardRef, 0), Place: shelf.Place}}
	for err := range tx.Each(selectCard+where, append(db.Args{shelf.ID, at}, args...),
		&row.ID.Num, &row.Key, &row.home, &row.Scope, (*string)(&row.State), &row.AppWide, &body, &row.sourceErased, &expired, &failing,
		&row.Usage.Bundles, &row.Usage.LastUsed, &row.Usage.Traces, &row.Usage.OK, &row.Usage.Failed, &row.Usage.Recurrences) {
		if err != nil {
			return err
		}
		if !keep(&row) {
			continue
		}
		var s stored
		if err := json.Unmarshal([]byte(body), &s); err != nil {
			return err
		}
		c := row
		c.CardVersion, c.Serving, c.Reviews, c.inner = s.Latest, s.Serving, s.Reviews, s.inner
		c.flag(record.SourceErased, c.sourceErased)
		c.flag(record.CardExpired, expired)
		if c.flag(record.Failing, failing); !visit(&c) {
			break
		}
	}
	return nil
}

func (c *Card) flag(flag record.Flag, raised bool) {
	if raised {
		c.Flags = append(c.Flags, flag)
	}
}

func collect(tx *db.Tx, shelf *db.Scope, where string, args ...any) (cards []*Card, err error) {
	err = scan(tx, shelf, record.Time{}, where, args, everywhere, func(c *Card) bool { cards = append(cards, c); return true })
	return cards, err
}

// Get reads a card of a shelf. It gives nil for one that is absent.
func Get(tx *db.Tx, shelf *db.Scope, num int64) (*Card, error) {
	return GetAt(tx, shelf, num, record.Time{})
}

// GetAt is Get, and also flags a card that has expired by a time.
func GetAt(tx *db.Tx, shelf *db.Scope, num int64, at record.Time) (card *Card, err error) {
	err = scan(tx, shelf, at, "AND c.num = $3", db.Args{num}, everywhere, func(c *Card) bool { card = c; return false })
	return card, err
}

// Cites reports whether the card, which may be nil, has a source in its latest or its serving version.
func (c *Card) Cites(ref record.Ref) bool {
	return c != nil && (slices.Contains(c.Sources, ref) || c.Serving != nil && slices.Contains(c.Serving.Sources, ref))
}

// Filter keeps some of a shelf's cards.
type Filter struct {
	Sight Sight
	// Scope, if Sight has only the one, lets the database pass over the rest.
	Scope string
	// State may be absent. A card counts as approved while any version of it serves.
	State   record.State
	Flagged bool
	After   int64
}

// List visits the cards that pass a filter, oldest first, until visit returns false.
func List(tx *db.Tx, shelf *db.Scope, f Filter, at record.Time, visit func(*Card) bool) error {
	where, args := "AND c.num > $3 AND ($4 = '' OR c.reach = 0 OR h.name = $4)", db.Args{f.After, f.Scope}
	if f.State == record.Approved {
		where += " AND c.serving"
	} else if f.State != "" {
		where, args = where+" AND c.state = $5", append(args, string(f.State))
	}
	if f.Flagged {
		where += " AND " + isFlagged
	}
	servedWillDo := !f.Flagged && (f.State == "" || f.State == record.Approved)
	return scan(tx, shelf, at, where+" ORDER BY c.num", args, func(c *Card) bool { return f.Sight(c.Scope) || c.AppWide && servedWillDo }, visit)
}

// Counts says how long each list of cards is.
type Counts struct {
	Candidate int64 `json:"candidate"`
	Approved  int64 `json:"approved" doc:"The cards that serve. One with an edit under review is a candidate too."`
	Rejected  int64 `json:"rejected"`
	Retired   int64 `json:"retired"`
	Flagged   int64 `json:"flagged"`
}

// Count counts the cards that List would visit.
func Count(tx *db.Tx, shelf *db.Scope, sees Sight, at record.Time) (counts Counts, err error) {
	var scope string
	var c Counts
	var wide int64
	for err := range tx.Each(`SELECT h.name, count(*) FILTER (WHERE c.state = 'candidate'), count(*) FILTER (WHERE c.serving),
		count(*) FILTER (WHERE c.state = 'rejected'), count(*) FILTER (WHERE c.state = 'retired'),
		count(*) FILTER (WHERE `+isFlagged+`), count(*) FILTER (WHERE c.reach = 0)`+fromCards+"GROUP BY c.home, h.name",
		db.Args{shelf.ID, at}, &scope, &c.Candidate, &c.Approved, &c.Rejected, &c.Retired, &c.Flagged, &wide) {
		if err != nil {
			return Counts{}, err
		}
		if !sees(scope) {
			c = Counts{Approved: wide}
		}
		counts = Counts{counts.Candidate + c.Candidate, counts.Approved + c.Approved, counts.Rejected + c.Rejected, counts.Retired + c.Retired, counts.Flagged + c.Flagged}
	}
	return counts, nil
}
