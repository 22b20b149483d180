package compare

import (
	"hash/maphash"
	"math"
)

// numbers summarises a stream of numbers.
type numbers struct {
	count, zeros, negatives, fractions int
	rises, falls                       int // from one number to the next
	sum, magnitude                     float64
	last                               float64
}

func (n *numbers) add(x float64) {
	n.zeros += one(x == 0)
	n.negatives += one(x < 0)
	n.fractions += one(x != math.Trunc(x))
	n.rises += one(n.count > 0 && x > n.last)
	n.falls += one(n.count > 0 && x < n.last)
	n.count++
	n.sum += x
	n.magnitude += math.Abs(x)
	n.last = x
}

func (n *numbers) mean() float64 { return n.sum / float64(n.count) }

// constant reports whether there are numbers, and all are equal.
func (n *numbers) constant() bool { return n.count > 0 && n.rises+n.falls == 0 }

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

const maxCategories = 16

// tally counts the first few categories that it meets.
type tally struct {
	categories []category
	total      int
	open       bool // there were more
}

type category struct {
	key   uint64
	count int
	shown string // its first value
}

func keyOf(name string) uint64 { return maphash.String(seed, name) }

func (t *tally) add(name string, shown func() string) {
	t.total++
	key := keyOf(name)
	for i := range t.categories {
		if t.categories[i].key == key {
			t.categories[i].count++
			return
		}
	}
	if t.open = len(t.categories) == maxCategories; !t.open {
		t.categories = append(t.categories, category{key, 1, shown()})
	}
}

func (t *tally) count(key uint64) int {
	for _, c := range t.categories {
		if c.key == key {
			return c.count
		}
	}
	return 0
}

// commonest gives the first of the largest categories.
func (t *tally) commonest() (best category) {
	for _, c := range t.categories {
		if c.count > best.count {
			best = c
		}
	}
	return best
}
