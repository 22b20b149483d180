package compare

import (
	"slices"
	"strings"
)

// form judges how texts are written: a date, a number, a link, markup, words.
func (t track) form() (best Change) {
	t, ok := t.where(func(f *field) bool { return f.forms.total > 0 })
	if !ok {
		return best
	}
	of := func(key uint64) shift {
		return t.shift(func(f *field) share { return share{f.forms.count(key), f.forms.total} })
	}
	was := t.last().forms.commonest()
	usual, codes := of(was.key), of(keyOf(codeForm)).pooled.hits > 0
	for _, form := range t.now.forms.categories {
		// A hash may by chance have no letter, or no digit.
		if isHex(form.shown) && codes || isHex(was.shown) && form.key == keyOf(codeForm) {
			continue
		}
		if s := of(form.key); s.flipped() {
			return t.now.say(FormChanged, weigh(0.85, usual.pooled.whole()), "%s changed form, from %s to %s", was.shown, form.shown)
		} else if s.rose() {
			best = strongest(best, s.say(t.now.field, FormChanged, 0.75, "like "+form.shown))
		}
	}
	return best
}

// category judges a text or flag that takes few values. Sentences that differ only in their figures are one value.
func (t track) category() Change {
	t, ok := t.where(func(f *field) bool { return f.values.total > 0 && f.latest.IsZero() && f.numbers.count == 0 })
	if !ok || slices.ContainsFunc(t.past, func(s sighting) bool { return s.values.open }) {
		return Change{}
	}
	if len(t.now.values.categories) == 1 && len(t.last().values.categories) == 1 {
		return strongest(t.replaced(), t.mix())
	}
	return t.mix()
}

func (t track) shiftOf(c category) shift {
	return t.shift(func(f *field) share { return share{f.values.count(c.key), f.values.total} })
}

// settled reports whether the past runs have shown all the values that the field takes.
func (t track) settled() bool {
	runs := map[uint64]int{}
	for _, run := range t.past {
		for _, c := range run.values.categories {
			runs[c.key]++
		}
	}
	for _, n := range runs {
		if n < 3+2*one(len(runs) > 1 && t.now.count == 1) {
			return false
		}
	}
	return true
}

// keeps reports whether a figure has a fixed place in a text. In free prose, the same words may stand around another.
func (t track) keeps(figure track) bool {
	sameWording := t.last().values.count(t.now.values.commonest().key) > 0
	return sameWording || len(t.past) >= 8 && len(figure.past) == len(t.past) && figure.now.count == figure.last().count
}

// replaced judges a field that has one value throughout a product.
func (t track) replaced() Change {
	was, now := t.last().values.categories[0], t.now.values.categories[0]
	sure := t.settled() || was.shown != now.shown && strings.EqualFold(was.shown, now.shown)
	if s := t.shiftOf(now); !s.novel() || !sure && (looksRandom(now.shown) || idName.MatchString(t.now.name)) {
		return Change{}
	}
	if was.shown == now.shown {
		return t.now.say(ValueChanged, weigh(0.6, sure), "%s is worded differently after %s", now.shown)
	}
	return t.now.say(ValueChanged, weigh(0.8, sure), "%s went from %s to %s", was.shown, now.shown)
}

// mix judges the shares of the values in a list.
func (t track) mix() (best Change) {
	settled := t.settled()
	for _, c := range t.now.values.categories {
		if s := t.shiftOf(c); s.rose() {
			best = strongest(best, s.say(t.now.field, ValueChanged, weigh(0.7+0.1*s.now.part(), settled), c.shown))
		}
	}
	for _, c := range t.last().values.categories {
		if s := t.shiftOf(c); !t.now.values.open && s.gone() && s.inverse().rose() {
			best = strongest(best, s.say(t.now.field, ValueChanged, weigh(0.7, settled), c.shown))
		}
	}
	return best
}
