package ledger

import (
	"slices"

	"github.com/dossier/dossier/record"
)

// Private reports whether a fact concerns only its own step and those that need it: it is routine work that went well.
func (e *Entry) Private() bool {
	switch e.Kind {
	case record.Truth, record.Reference, record.Artifact, record.Audit, record.Control, record.Diagnosis:
		return false
	}
	return e.Step != "" && e.Status == record.OK && !e.Pinned
}

// slotIndex finds the facts that concern a few steps without a walk over the whole trace.
type slotIndex struct {
	entries [][]*Entry
	ofStep  map[string][]int
	// public lists the slots that have a fact which is not private.
	public   []int
	isPublic []bool
}

func (x *slotIndex) add(e *Entry) {
	if e.Slot == len(x.entries) {
		x.entries, x.isPublic = append(x.entries, nil), append(x.isPublic, false)
		x.ofStep[e.Step] = append(x.ofStep[e.Step], e.Slot)
	}
	x.entries[e.Slot] = append(x.entries[e.Slot], e)
	if !x.isPublic[e.Slot] && !e.Private() {
		x.isPublic[e.Slot], x.public = true, append(x.public, e.Slot)
	}
}

// concerning gives whole slots, up to a fact's number, so that what replaces or recovers a fact comes with it.
func (x *slotIndex) concerning(steps []string, last int64) (entries []*Entry) {
	slots := slices.Clone(x.public)
	for _, step := range slices.Compact(slices.Sorted(slices.Values(steps))) {
		slots = append(slots, x.ofStep[step]...)
	}
	slices.Sort(slots)
	for _, slot := range slices.Compact(slots) {
		for _, e := range x.entries[slot] {
			if e.Ref.Num <= last {
				entries = append(entries, e)
			}
		}
	}
	return entries
}
