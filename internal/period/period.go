// Package period finds the stretches of time that English or Chinese text names.
// It would rather miss a date than invent one: a bare number or an ambiguous word such
// as "may" counts only where its neighbours make it a date.
//
// Weeks start on Monday, and seasons are the northern ones, in whole months.
package period

import (
	"iter"
	"slices"
	"time"
)

// Period is the time from From up to, but not including, To.
type Period struct{ From, To time.Time }

// maxPeriods bounds the work that a pasted log, full of dates, makes for a ranker.
const maxPeriods = 32

// Find returns the first 32 distinct periods that query names, in now's location.
// Relative expressions count from now. An ambiguous one gives each of its readings:
// "5/6/2023" gives two days, and "in June" the last ten Junes, newest first.
func Find(query string, now time.Time) []Period {
	var found []Period
	for words := range phrases(query, now) {
		for _, p := range parse(words, now) {
			if !slices.Contains(found, p) {
				found = append(found, p)
			}
			if len(found) == maxPeriods {
				return found
			}
		}
	}
	return found
}

// Mentioned reports whether text has a time expression, even one too vague for Find.
func Mentioned(text string) bool {
	// Any date would do, but for the rule that a bare year is not far ahead of it.
	now := time.Date(2030, time.July, 1, 0, 0, 0, 0, time.UTC)
	for words := range phrases(text, now) {
		if slices.ContainsFunc(words, word.suggestsTime) || len(parse(words, now)) > 0 {
			return true
		}
	}
	return false
}

// phrases yields the runs of words in text that may name a time. Each is valid until the next.
func phrases(text string, now time.Time) iter.Seq[[]word] {
	return func(yield func([]word) bool) {
		if !lex(text, yield) {
			return
		}
		for english := range translate(text, now.Year()) {
			if !lex(english, yield) {
				return
			}
		}
	}
}
