package wordpiece

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ScriptsOf names the scripts in which a vocabulary has a thousand tokens, or a
// tenth of all. An English vocabulary has a few hundred Chinese and Cyrillic
// characters too, but its model has learnt next to nothing about them.
func ScriptsOf(vocabulary []string) (names []string) {
	initials := map[rune]int{}
	for _, token := range vocabulary {
		if r, _ := utf8.DecodeRuneInString(strings.TrimPrefix(token, continuation)); unicode.IsLetter(r) {
			initials[r]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unicode.Scripts)) {
		tokens, script := 0, unicode.Scripts[name]
		for r, n := range initials {
			if unicode.Is(script, r) {
				tokens += n
			}
		}
		if tokens > min(1000, len(vocabulary)/10) {
			names = append(names, name)
		}
	}
	return names
}

// isInvisible also holds for bytes that are not UTF-8.
func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

func isIdeograph(r rune) bool { return r >= 0x3400 && unicode.Is(ideographs, r) }

// These are the blocks that models were trained with, which is not all of unicode.Han.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4DBF, Stride: 1},
		{Lo: 0x4E00, Hi: 0x9FFF, Stride: 1},
		{Lo: 0xF900, Hi: 0xFAFF, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2A6DF, Stride: 1},
		{Lo: 0x2A700, Hi: 0x2B81F, Stride: 1},
		{Lo: 0x2B920, Hi: 0x2CEAF, Stride: 1},
		{Lo: 0x2F800, Hi: 0x2FA1F, Stride: 1},
	},
}
