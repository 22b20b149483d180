package golden

import (
	"strings"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// draftSources is enough lessons for a reviewer to see that a failure recurs.
const draftSources = 5

// drafter writes the card of a family of failures.
type drafter struct {
	tx           *db.Tx
	shelf, home  *db.Scope
	step, author string
	now          record.Time
}

// draft gives a family its card: one that covers it already, in any state, else a new candidate.
func (d drafter) draft(f family) (drafted *Card, err error) {
	content, err := d.word(f)
	if content == nil {
		return nil, err
	}
	if f.card, err = d.covering(content); f.card == 0 && err == nil {
		drafted = blank(d.shelf, d.home, d.now)
		f.card, err = drafted.ID.Num, d.write(drafted, content)
	}
	if err != nil {
		return nil, err
	}
	return drafted, d.tx.Exec("UPDATE families SET shelf = $3, card = $4 WHERE scope = $1 AND num = $2", d.home.ID, f.num, d.shelf.ID, f.card)
}

// improve rewords a draft only where a real fix replaces a bare retry, and nobody has touched
// it. Otherwise its hash stays, however often the failure recurs: a reviewer may be reading it.
func (d drafter) improve(f family) (*Card, error) {
	c, err := Get(d.tx, d.shelf, f.card)
	if c == nil || c.Text != bareRetry || c.Author != d.author || len(c.Reviews) > 0 {
		return nil, err
	}
	content, err := d.word(f)
	if content == nil {
		return nil, err
	}
	return c, d.write(c, content)
}

func (d drafter) write(c *Card, content *record.Card) error {
	c.Quotes = content.Sources[:1]
	return c.Edit(d.tx, *content, d.author, d.now)
}

// word tells the family's best and latest fix, and cites that lesson first. It gives nil if no fix is known.
func (d drafter) word(f family) (content *record.Card, err error) {
	type told struct{ lesson, headline, remedy int64 }
	best, err := db.Collect(d.tx, "SELECT lesson, headline, remedy FROM occurrences WHERE scope = $1 AND family = $2 ORDER BY remedy DESC, trace DESC LIMIT $3",
		db.Args{d.home.ID, f.num, draftSources}, func(t *told) []any { return []any{&t.lesson, &t.headline, &t.remedy} })
	for _, t := range best {
		if content == nil && remedy(t.remedy) == unfixed {
			break
		}
		u, err := d.tx.Unit(d.home, t.lesson)
		if err != nil {
			return nil, err
		}
		if u == nil || u.Trace == "" || !u.Expires.IsZero() {
			continue // erased, written over by a caller, or lapsed
		}
		if content == nil {
			content = d.cardOf(u.Text, int(t.headline))
		}
		content.Sources = append(content.Sources, u.Ref)
	}
	return content, err
}

func (d drafter) cardOf(lesson string, headline int) *record.Card {
	c := &record.Card{Kind: record.Pattern, When: lesson[:headline], Text: fixIn(lesson, headline)}
	c.Title, _, _ = strings.Cut(c.When, ": ")
	if d.step != "" {
		c.Steps = []string{d.step}
	}
	return c
}

// covering finds a card that the scope sees for the same situation, or one of its own that cites the same lessons.
func (d drafter) covering(content *record.Card) (num int64, err error) {
	found, err := d.tx.Get("SELECT num FROM cards WHERE scope = $1 AND situation = $2 AND reach IN (0, $3) ORDER BY reach, num LIMIT 1",
		db.Args{d.shelf.ID, hashOf(content.When), d.home.ID}, &num)
	for i := 0; !found && err == nil && i < len(content.Sources); i++ {
		found, err = d.tx.Get(`SELECT card FROM card_sources s WHERE scope = $1 AND source = $2
			AND (SELECT reach FROM cards WHERE scope = s.shelf AND num = s.card) IN (0, $1) ORDER BY card LIMIT 1`,
			db.Args{d.home.ID, content.Sources[i].String()}, &num)
	}
	return num, err
}
