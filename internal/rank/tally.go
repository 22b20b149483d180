package rank

import (
	"cmp"
	"slices"
)

// tally is an array of sums that costs only as much as is added to it. All additions are positive.
type tally struct {
	sums    []float32
	touched []int32
}

// reset empties the tally, and makes room for indexes below size.
func (t *tally) reset(size int) {
	for _, i := range t.touched {
		t.sums[i] = 0
	}
	if t.touched = t.touched[:0]; size > len(t.sums) {
		t.sums = make([]float32, size+size/8)
	}
}

func (t *tally) add(i int32, x float32) {
	if t.sums[i] == 0 {
		t.touched = append(t.touched, i)
	}
	t.sums[i] += x
}

// normalise divides each sum by the largest.
func (t *tally) normalise() {
	var largest float32
	for _, i := range t.touched {
		if t.sums[i] > largest {
			largest = t.sums[i]
		}
	}
	for _, i := range t.touched {
		t.sums[i] /= largest
	}
}

// scored is a unit with a score.
type scored struct {
	num   int32
	score float32
}

// compare puts the higher score first, and then the later arrival.
func (a scored) compare(b scored) int {
	if a.score != b.score {
		return cmp.Compare(b.score, a.score)
	}
	return cmp.Compare(b.num, a.num)
}

// shortlist keeps the best of the units that it is offered.
type shortlist struct {
	size  int
	units []scored
	full  bool // units[size-1] is then the one to beat
}

func (l *shortlist) offer(s scored) {
	if l.full && (s.score < l.units[l.size-1].score || s.compare(l.units[l.size-1]) > 0) {
		return
	}
	if l.units = append(l.units, s); len(l.units) == 2*l.size {
		l.units, l.full = l.best(), true
	}
}

func (l *shortlist) best() []scored {
	slices.SortFunc(l.units, scored.compare)
	return l.units[:min(l.size, len(l.units))]
}
