package golden

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank/words"
	"github.com/dossier/dossier/record"
)

const (
	// A long text is judged by a sample of the words of its start.
	sketchWords = 256
	sketchBytes = 32 << 10
	// Below this, two cards share only words that any two might.
	leastSimilar = 0.15
)

// sketch is the hashes of a text's distinct words, in order, four bytes each. Cards are compared
// by these and not by the ranker, so that nothing unapproved is ever in an index that bundles read.
type sketch []byte

func termsOf(text string) []words.Term {
	return words.Append(nil, text[:min(len(text), sketchBytes)])
}

func sketchOfCard(c record.Card) sketch {
	return sketchOf(slices.Concat(termsOf(c.Title), termsOf(c.When), termsOf(c.Text)))
}

func sketchOf(terms []words.Term) (s sketch) {
	var hashes []uint32
	for _, t := range terms {
		if t.Kind != words.Stop {
			hashes = append(hashes, crc32.ChecksumIEEE([]byte(t.Text)))
		}
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	for _, hash := range hashes[:min(len(hashes), sketchWords)] {
		s = binary.BigEndian.AppendUint32(s, hash)
	}
	return s
}

// likeness is the Dice coefficient: 1 for the same words, and 0 for none in common.
func (s sketch) likeness(other sketch) float64 {
	shared, total := 0, len(s)+len(other)
	for len(s) > 0 && len(other) > 0 {
		a, b := binary.BigEndian.Uint32(s), binary.BigEndian.Uint32(other)
		if a == b {
			shared += 4
		}
		if a <= b {
			s = s[4:]
		}
		if b <= a {
			other = other[4:]
		}
	}
	return float64(2*shared) / float64(max(total, 1))
}

// hashOf gives 63 bits, which both databases hold as a number.
func hashOf(parts ...string) int64 {
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return int64(binary.BigEndian.Uint64(hash[:]) >> 1)
}

// Match is a card, and how like another it is.
type Match struct {
	ID    record.Ref
	Score float64
}

// Similar gives the cards in sight that are most like one, in any state: the nearest first, then the oldest.
func Similar(tx *db.Tx, shelf *db.Scope, c *record.StoredCard, sees Sight, limit int) (matches []Match, err error) {
	own := sketchOfCard(c.Card)
	var num int64
	var scope string
	var latest, served []byte
	for err := range tx.Each("SELECT c.num, h.name, c.sketch, c.served_sketch FROM cards c JOIN scopes h ON h.id = c.home WHERE c.scope = $1 AND c.num <> $2",
		db.Args{shelf.ID, c.ID.Num}, &num, &scope, &latest, &served) {
		if err != nil {
			return nil, err
		}
		if !sees(scope) {
			latest = served
		}
		if score := own.likeness(latest); score >= leastSimilar {
			matches = append(matches, Match{shelf.Ref(record.CardRef, num), math.Round(100*score) / 100})
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.ID.Num, b.ID.Num)) })
	return matches[:min(len(matches), limit)], nil
}
