package rank

import (
	"strings"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/internal/period"
	"github.com/dossier/dossier/internal/rank/words"
	"github.com/dossier/dossier/record"
)

// The traits of a chunk.
const (
	asks uint8 = 1 << iota
	speaksOfSelf
	tellsTime
	isSpecific
)

// analyser turns units into what the keyword index holds.
type analyser struct {
	terms  []words.Term
	places map[string]int // of words in a chunk's uses
}

func (a *analyser) analyse(u *record.Unit) []contentstore.Chunk {
	ends := chunkEnds(u.Text)
	chunks := make([]contentstore.Chunk, len(ends))
	start, title := 0, u.Title
	for i, end := range ends {
		chunks[i] = a.chunk(title, u.Text[start:end])
		chunks[i].End = int32(end)
		start, title = end, ""
	}
	return chunks
}

func (a *analyser) chunk(title, text string) contentstore.Chunk {
	a.terms = words.Append(a.terms[:0], title)
	inTitle := len(a.terms)
	a.terms = words.Append(a.terms, text)
	return contentstore.Chunk{
		Uses: a.uses(inTitle),
		Shape: contentstore.Shape{
			Words:      uint16(min(length(a.terms), contentstore.MaxWords)),
			TitleWords: uint8(min(length(a.terms[:inTitle]), contentstore.MaxTitleWords)),
			Traits:     traits(text, a.terms[inTitle:]),
		},
	}
}

func (a *analyser) uses(inTitle int) []contentstore.WordUse {
	if clear(a.places); a.places == nil || len(a.terms) > contentstore.MaxWords {
		a.places = map[string]int{}
	}
	uses := make([]contentstore.WordUse, 0, min(len(a.terms), contentstore.MaxWords))
	for i, t := range a.terms {
		place, seen := a.places[t.Text]
		if !seen {
			place, a.places[t.Text] = len(uses), len(uses)
			uses = append(uses, contentstore.WordUse{Word: t.Text, Use: contentstore.Use{First: uint8(t.Position), InTitle: i < inTitle}})
		}
		use := &uses[place]
		use.Count, use.Last = min(use.Count+1, contentstore.MaxCount), uint8(t.Position)
	}
	return uses
}

// length counts the words that carry meaning.
func length(terms []words.Term) (count int) {
	for _, t := range terms {
		if t.Kind == words.Plain {
			count++
		}
	}
	return count
}

func traits(text string, terms []words.Term) (traits uint8) {
	for trait, has := range [...]bool{
		asks:         strings.ContainsAny(text, "?？"),
		speaksOfSelf: namesSelf(terms),
		tellsTime:    period.Mentioned(text),
		isSpecific:   namesSomething(text),
	} {
		if has {
			traits |= uint8(trait)
		}
	}
	return traits
}

// namesSomething looks for a name, a number or a quotation in the middle of a sentence.
func namesSomething(text string) bool {
	isLower := func(c byte) bool { return 'a' <= c && c <= 'z' }
	for i := 2; i < len(text)-1; i++ {
		c := text[i]
		if text[i-1] == ' ' && isLower(text[i-2]) && ('A' <= c && c <= 'Z' && isLower(text[i+1]) || '0' <= c && c <= '9' || c == '"') {
			return true
		}
	}
	return false
}

func namesSelf(terms []words.Term) bool {
	for _, t := range terms {
		switch t.Text {
		case "i", "my", "me", "mine", "we", "our", "我":
			return true
		}
	}
	return false
}
