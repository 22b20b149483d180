package rank

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dossier/dossier/contentstore"
	"github.com/dossier/dossier/record"
)

func TestChunksCoverAnyText(t *testing.T) {
	for _, piece := range []string{"x", "猫", "word ", "One sentence. ", "\n\n", "a\n\n" + strings.Repeat("b", 401)} {
		for _, size := range []int{1, 599, 601, 1300, 300_000, record.MaxRecord} {
			text := strings.Repeat(piece, size/len(piece)+1)
			ends, start := chunkEnds(text), 0
			for _, end := range ends {
				if end <= start || !utf8.ValidString(text[start:end]) || end-start > max(2*chunkBytes, len(text)/200) {
					t.Fatalf("%d bytes of %.9q have the chunk %d to %d", size, piece, start, end)
				}
				start = end
			}
			passages := Passages(&record.Unit{Text: text})
			if start != len(text) || len(ends) > contentstore.MaxChunks || len(passages) != min(len(ends), mostPassages) {
				t.Errorf("%d bytes of %.9q give %d chunks to byte %d, and %d passages", size, piece, len(ends), start, len(passages))
			}
		}
	}
}

func TestPassages(t *testing.T) {
	first, second := strings.Repeat("Disk is full. ", 30), strings.Repeat("Free some space. ", 20)
	got := Passages(&record.Unit{Title: "NodeDiskFull", Text: first + "\n\n" + second})
	if len(got) != 2 || got[0] != "Node Disk Full\n"+strings.TrimSpace(first) || got[1] != "Node Disk Full\n"+strings.TrimSpace(second) {
		t.Errorf("got %q", got)
	}
}
