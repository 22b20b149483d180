package compare

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

const maxShown = 40 // characters of a value

// abridge copies the start of a text, so that a shape keeps no product alive.
func abridge(text string) string {
	shown := 0
	for i := range text {
		if shown++; shown > maxShown {
			return text[:i] + "…"
		}
	}
	return strings.Clone(text)
}

// quote escapes line breaks and quotes, so that a value stays within its clause.
func quote(text string) string { return strconv.Quote(abridge(text)) }

func showName(name string) string {
	odd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	if name == "" || strings.ContainsFunc(name, odd) {
		return strconv.Quote(name)
	}
	return name
}

// showAmount writes a computed number to the given significant digits, with no exponent at everyday sizes.
func showAmount(x float64, significant int) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', significant-1, 64), 64)
	if size := math.Abs(x); x == 0 || size >= 1e-6 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// showMove describes a move between two positive amounts.
func showMove(from, to float64) string {
	verb, ratio := "rose", to/from
	if to < from {
		verb, ratio = "fell", from/to
	}
	if ratio < 3 {
		return fmt.Sprintf("%s %.0f%%", verb, 100*math.Abs(to-from)/from)
	}
	return fmt.Sprintf("%s about %s-fold", verb, showAmount(ratio, 2))
}
