package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dossier/dossier/record"
)

// Kind is the stable code of a kind of change.
type Kind string

// The kinds of change.
const (
	FieldMissing Kind = "field_missing"
	FieldAdded   Kind = "field_added"
	TypeChanged  Kind = "type_changed"
	NullsChanged Kind = "nulls_changed"
	EmptyChanged Kind = "empty_changed"
	ZerosChanged Kind = "zeros_changed"
	SignChanged  Kind = "sign_changed"
	ScaleChanged Kind = "scale_changed"
	SizeChanged  Kind = "size_changed"
	FormChanged  Kind = "form_changed"
	ValueChanged Kind = "value_changed"
	OrderChanged Kind = "order_changed"
	DateMoved    Kind = "date_moved"
	Duplicates   Kind = "duplicates"
	Stale        Kind = "stale"
)

// Change is one way in which a product differs from earlier ones.
type Change struct {
	// Path is like "rows[].close", with "*" for any key of a map. The two parts of a product are "the data" and "the text".
	Path string
	// Text is one short clause, which names the path.
	Text string
	Kind Kind
	// Weight is how telling the change is, up to 1. From 0.5 it is more than chance or drift would explain.
	Weight float64
}

const (
	telling    = 0.5
	maxHistory = 64
)

// Changes says how a product differs from another of the same step, most telling first.
// Ids and times that merely advance are left out, and small drift comes last. A nil shape gives no changes.
func Changes(before, after *Shape) []Change { return differences([]*Shape{before}, after) }

// Departures says how a product departs from the same step's products in earlier good runs, most telling first.
// The history is oldest first, and its last 64 count. The shorter it is, the more a value must move to depart from it.
func Departures(history []*Shape, now *Shape) []Change {
	return slices.DeleteFunc(differences(history, now), func(c Change) bool { return c.Weight < telling })
}

func differences(history []*Shape, now *Shape) []Change {
	if now == nil {
		return nil
	}
	top := track{now: sighting{now.root, now.at}}
	for _, shape := range history[max(0, len(history)-maxHistory):] {
		if shape != nil {
			top.past = append(top.past, sighting{shape.root, shape.at})
		}
	}
	changes := top.below(nil)
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Text, b.Text), cmp.Compare(a.Kind, b.Kind))
	})
	return changes
}

// sighting is a field in one run.
type sighting struct {
	*field
	at record.Time
}

// track is one path through the runs that have it.
type track struct {
	past     []sighting
	now      sighting
	repeated bool // a field above is already reported as a repeat
}

func (t track) last() sighting { return t.past[len(t.past)-1] }

// where keeps the past runs that pass, and reports whether any did and the present one does.
func (t track) where(keep func(*field) bool) (track, bool) {
	if !keep(t.now.field) {
		return t, false
	}
	t.past = slices.DeleteFunc(slices.Clone(t.past), func(s sighting) bool { return !keep(s.field) })
	return t, len(t.past) > 0
}

// child follows a label. The field of its present sighting is nil if the product lacks it.
func (t track) child(l label) track {
	child := track{now: sighting{t.now.children[l], t.now.at}, repeated: t.repeated}
	for _, s := range t.past {
		if f := s.children[l]; f != nil {
			child.past = append(child.past, sighting{f, s.at})
		}
	}
	return child
}

// below appends the most telling change of each field under t.
func (t track) below(changes []Change) []Change {
	if len(t.past) == 0 {
		return changes
	}
	for l := range t.last().children {
		if t.now.children[l] == nil {
			changes = keep(changes, t.presence(l))
		}
	}
	for l := range t.now.children {
		child := t.child(l)
		change := strongest(t.presence(l), child.change())
		if l.role == figureRole && change.Weight >= telling {
			change.Weight = weigh(change.Weight, t.keeps(child))
		}
		child.repeated = child.repeated || change.Kind == Stale
		changes = child.below(keep(changes, change))
	}
	return changes
}

func (t track) change() (best Change) {
	if len(t.past) == 0 {
		return best
	}
	for _, check := range []func(track) Change{
		track.valueType, track.nulls, track.emptiness, track.form, track.date, track.repeat, track.zeros, track.sign,
		track.scale, track.constant, track.category, track.size, track.duplicates, track.order, track.rounding,
	} {
		best = strongest(best, check(t))
	}
	return best
}

// say describes a change in f. The format's first operand is the path.
func (f *field) say(kind Kind, weight float64, format string, operands ...any) Change {
	return Change{f.path, fmt.Sprintf(format, append([]any{f.path}, operands...)...), kind, weight}
}

// weigh gives a weight of at least telling if the history rules out chance, and else less than that.
func weigh(weight float64, sure bool) float64 {
	if sure {
		return weight
	}
	return weight * 0.49
}

func strongest(a, b Change) Change {
	if b.Weight > a.Weight {
		return b
	}
	return a
}

func keep(changes []Change, c Change) []Change {
	if c.Weight == 0 {
		return changes
	}
	return append(changes, c)
}
