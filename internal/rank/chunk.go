package rank

import (
	"strings"
	"unicode/utf8"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/internal/rank/words"
	"github.com/dossier/dossier/record"
)

const (
	// chunkBytes is about the length that small embedding models read best.
	chunkBytes = 600
	// mostPassages bounds the cost of embedding a huge unit. Keywords cover all of it.
	mostPassages = 128
	headingBytes = 200
)

// chunkEnds cuts text into chunks of like size, at the best seams. Stored vectors depend on it.
func chunkEnds(text string) []int {
	// A chunk has at least half its size, so a quarter of the limit is safe.
	size := max(chunkBytes, len(text)/(contentstore.MaxChunks/4))
	var ends []int
	for start := 0; len(text)-start > size; {
		rest := len(text) - start
		even := rest / ((rest + size - 1) / size)
		start = seam(text, start+even*2/3, start+even*4/3)
		ends = append(ends, start)
	}
	return append(ends, len(text))
}

// seams are where a chunk may end, the best first.
var seams = [][]string{{"\n\n", "\n\r\n"}, {"\n", ". ", "? ", "! ", "。", "？", "！"}, {"; ", ", ", "；", "，"}, {" ", "\t"}, {",", ";", "/", `"`}}

// seam finds the best place to cut between two offsets, and of those the nearest to the middle.
func seam(text string, from, to int) int {
	middle := (from + to) / 2
	for _, marks := range seams {
		before, after := -1, -1
		for _, mark := range marks {
			if i := strings.LastIndex(text[from:middle], mark); i >= 0 {
				before = max(before, from+i+len(mark))
			}
			if i := strings.Index(text[middle:to], mark); i >= 0 && (after < 0 || middle+i+len(mark) < after) {
				after = middle + i + len(mark)
			}
		}
		switch {
		case after >= 0 && (before < 0 || after-middle < middle-before):
			return after
		case before >= 0:
			return before
		}
	}
	return runeStart(text, middle)
}

func runeStart(text string, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}

// Passages gives the texts to embed for a unit: its chunks, each under its title.
// Of a huge unit's chunks, it takes some from all along it.
func Passages(u *record.Unit) []string {
	var heading string
	if u.Title != "" {
		heading = words.Spaced(u.Title[:runeStart(u.Title, min(len(u.Title), headingBytes))]) + "\n"
	}
	bounds := append([]int{0}, chunkEnds(u.Text)...)
	passages := make([]string, min(len(bounds)-1, mostPassages))
	for place := range passages {
		i := chunkOf(place, len(bounds)-1)
		passages[place] = heading + strings.TrimSpace(u.Text[bounds[i]:bounds[i+1]])
	}
	return passages
}

// chunkOf gives the chunk that a passage was made from.
func chunkOf(place, chunks int) int {
	return min(place*max(chunks, mostPassages)/mostPassages, chunks-1)
}
