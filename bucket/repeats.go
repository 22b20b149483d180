package bucket

import (
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/record"
)

// Past this many failures in one slot, those with one signature are one line.
const flood = 8

// repeats finds the line that already says what a fact says.
type repeats struct {
	failures []int
	twins    []*factLine
	alike    map[failureForm]*factLine
}

type failureForm struct {
	role      *role
	slot      int
	source    record.Source
	signature string
}

func newRepeats(v *ledger.View) repeats {
	r := repeats{make([]int, v.Slots), make([]*factLine, v.Twins), map[failureForm]*factLine{}}
	for i := range v.Facts {
		if f := &v.Facts[i]; f.Status.Bad() {
			r.failures[f.Slot]++
		}
	}
	return r
}

// formOf reports whether a fact is a failure that repeats another by its signature alone.
func (r repeats) formOf(f *ledger.Fact, role *role) (failureForm, bool) {
	if role == asRecovered || role == asFailure && !f.Pinned && r.failures[f.Slot] > flood {
		return failureForm{role, f.Slot, f.Source, f.Signature()}, true
	}
	return failureForm{}, false
}

func (r repeats) keep(line *factLine, role *role) {
	if form, ok := r.formOf(line.Fact, role); ok {
		r.alike[form] = line
	} else {
		r.twins[line.Twin] = line
	}
}

func (r repeats) absorb(f *ledger.Fact, role *role) bool {
	line := r.twins[f.Twin]
	if form, ok := r.formOf(f, role); ok {
		line = r.alike[form]
	}
	if line != nil {
		line.count++
	}
	return line != nil
}
