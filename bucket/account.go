package bucket

import (
	"slices"

	"github.com/dossier/dossier/record"
)

// How many of a bucket's omissions for one reason are listed. All are counted.
const (
	listedOverBudget = 20
	listedOtherwise  = 3
)

// account keeps the reason for everything that was considered and left out.
type account struct {
	tallies []tally
	listed  []Omission
	// explained holds the fates that the request asks for, and places where each ref is in it.
	explained []Omission
	places    map[record.Ref]int
}

type tally struct {
	bucket Name
	reason string
	count  int
}

func newAccount(explained []Omission) *account {
	a := &account{places: map[record.Ref]int{}}
	for _, o := range explained {
		if _, again := a.places[o.Ref]; !again || o.Ref.Num == 0 {
			a.places[o.Ref], a.explained = len(a.explained), append(a.explained, o)
		}
	}
	return a
}

// omit notes an omission. Within a bucket and reason, the nearest misses must come first.
func (a *account) omit(ref record.Ref, id string, bucket Name, reason string) {
	i := slices.IndexFunc(a.tallies, func(t tally) bool { return t.bucket == bucket && t.reason == reason })
	if i < 0 {
		i, a.tallies = len(a.tallies), append(a.tallies, tally{bucket, reason, 0})
	}
	a.tallies[i].count++
	if place, asked := a.places[ref]; asked {
		o := &a.explained[place]
		if o.Bucket, o.Reason = bucket, reason; id != "" {
			o.ID = id
		}
	} else if count := a.tallies[i].count; count <= listedOtherwise || reason == reasonBudget && count <= listedOverBudget {
		a.listed = append(a.listed, Omission{ref, id, bucket, reason})
	}
}

// skip counts records that were left out without a look at each.
func (a *account) skip(reason string, count int) {
	if count > 0 {
		a.tallies = append(a.tallies, tally{reason: reason, count: count})
	}
}

// show notes that a record needs no explaining.
func (a *account) show(ref record.Ref) {
	if place, asked := a.places[ref]; asked {
		a.explained[place].Reason = ""
	}
}

// close lists what was asked about, then what missed the budget, then the rest.
func (a *account) close() (omitted []Omission, counts map[string]int) {
	omitted, counts = []Omission{}, map[string]int{}
	for _, t := range a.tallies {
		counts[t.reason] += t.count
	}
	for _, o := range a.explained {
		if o.Reason != "" {
			omitted = append(omitted, o)
		}
	}
	for _, overBudget := range []bool{true, false} {
		for _, o := range a.listed {
			if (o.Reason == reasonBudget) == overBudget {
				omitted = append(omitted, o)
			}
		}
	}
	return omitted, counts
}
