package compare

import (
	"math"
	"slices"
)

// presence judges whether the field under t with this label came or went.
func (t track) presence(l label) Change {
	if l.role != memberRole && l.role != dataRole && l.role != textRole {
		return Change{}
	}
	t, ok := t.where(func(f *field) bool { return f.types[objectType] > f.empty && (!f.partial || f.children[l] != nil) })
	if !ok {
		return Change{}
	}
	child := t.child(l)
	if len(child.past) == 0 {
		return added(child.now.field)
	}
	// A field that was added for good is judged from then on.
	all := len(t.past)
	for t.past[0].children[l] == nil {
		t.past = t.past[1:]
	}
	s := t.shift(func(f *field) share {
		missing := f.types[objectType]
		if c := f.children[l]; c != nil {
			missing = max(0, missing-c.count)
		}
		return share{missing, f.types[objectType]}
	})
	f := child.last().field
	change := s.flaw(f, FieldMissing, 0.95, "missing")
	if s.now.whole() && s.flipped() {
		change = f.say(FieldMissing, 0.95, "%s is missing")
	}
	if change.Weight >= telling {
		change.Weight = weigh(change.Weight, s.pooled.of >= min(all, 5) && !t.keyedByData())
	}
	return change
}

// added is no departure, since products gain fields for good, unless the field reports trouble.
func added(f *field) Change {
	if f == nil {
		return Change{}
	}
	blank := f.empty+f.types[nullType]+f.numbers.zeros+f.values.count(keyOf("false")) >= f.count
	weight := weigh(0.8, !blank && troubleName.MatchString(f.name))
	if f.count == 1 && f.sample != "" {
		return f.say(FieldAdded, weight, "%s is new (%s)", f.sample)
	}
	return f.say(FieldAdded, weight, "%s is new")
}

// keyedByData reports whether an object's names come and go, as tickers or cities do.
// Where the past is too short to tell, the present may, unless its values differ in type as a record's do.
func (t track) keyedByData() bool {
	runs := t.past
	if len(runs) < 3 && t.now.uniform() {
		runs = append(slices.Clone(runs), t.now)
	}
	gone, come, names := 0, 0, 0
	for i, run := range runs[1:] {
		kept := 0
		for l := range run.children {
			kept += one(runs[i].children[l] != nil)
		}
		gone, come, names = gone+len(runs[i].children)-kept, come+len(run.children)-kept, names+kept
	}
	return come > 0 && gone > 0 && come+gone > 2 && (come+gone)*10 > names
}

// uniform reports whether an object has many members, all of one type.
func (f *field) uniform() bool {
	types := map[valueType]bool{}
	for _, child := range f.children {
		types[child.mainType()] = true
	}
	return len(f.children) >= 5 && len(types) == 1
}

func (t track) valueType() (best Change) {
	for now := boolType; now < typeCount; now++ {
		if t.now.types[now] == 0 {
			continue
		}
		s := t.shift(func(f *field) share { return share{f.types[now], f.filled()} })
		switch back := s.inverse(); {
		case s.flipped():
			was, _ := t.where(func(f *field) bool { return f.filled() > 0 })
			return t.now.say(TypeChanged, 0.95, "%s went from %s to %s", typeNames[was.last().mainType()], typeNames[now])
		case s.novel() || s.rose() || back.rose():
			best = strongest(best, s.say(t.now.field, TypeChanged, weigh(0.85, s.pooled.of >= 20), typeNames[now]))
		}
	}
	return best
}

func (t track) nulls() Change {
	s := t.shift(func(f *field) share { return share{f.types[nullType], f.count} })
	if s.inverse().flipped() && t.now.count == 1 {
		trouble := troubleName.MatchString(t.now.name)
		return t.now.say(NullsChanged, weigh(0.9, trouble), "%s went from null to %s", t.now.shown())
	}
	return s.flaw(t.now.field, NullsChanged, 0.9, "null")
}

// shown is a lone value, or its type if it is a list or an object.
func (f *field) shown() string {
	if f.sample == "" {
		return typeNames[f.mainType()]
	}
	return f.sample
}

func (t track) emptiness() Change {
	s := t.shift(func(f *field) share { return share{f.empty, f.sized} })
	change := s.flaw(t.now.field, EmptyChanged, 0.9, "empty")
	switch {
	case s.inverse().flipped():
		change.Weight = weigh(0.9, s.runs >= 5 && (t.now.size >= 10 || troubleName.MatchString(t.now.name)))
	case s.flipped() && t.now.count == 1 && t.now.types[textType] == 0:
		change.Weight = weigh(0.9, t.now.role == dataRole || t.sizes().clearOfZero()) // a product with nothing in it needs no long history
	}
	return change
}

func (t track) sizes() series {
	return t.series(true, func(f *field) (float64, bool) { return float64(f.size) / float64(f.sized), f.sized > 0 })
}

// size judges the length of lists, maps and texts. The size of a record is a matter of its fields.
func (t track) size() Change {
	kind := t.now.mainType()
	t, ok := t.where(func(f *field) bool { return f.size > 0 && f.mainType() == kind })
	if !ok || kind == objectType && t.now.children[label{role: entryRole}] == nil && !t.keyedByData() {
		return Change{}
	}
	s, unit := t.sizes(), "items"
	if kind == textType {
		unit = "characters"
		if t.last().size < 60*t.last().sized {
			s.grain = 20 // a short text may be any of many words
		}
	}
	if t.now.sized > 1 {
		unit += " each"
	}
	weight := s.weight(0.75)
	if weight == 0 || kind == textType && weight < 0.15 { // any rewording moves a text's length a little
		return Change{}
	}
	return t.now.say(SizeChanged, weight, "%s went from %s to %s %s", s.reference().meanSize(), t.now.meanSize(), unit)
}

func (f *field) meanSize() string {
	return showAmount(math.Round(10*float64(f.size)/float64(f.sized))/10, 9)
}

func (t track) duplicates() Change {
	s := t.shift(func(f *field) share { return share{f.filled() - f.distinct, max(0, f.filled()-1)} })
	weight := 0.7 + 0.05*float64(one(t.now.mainType() == objectType)) // whole rows say more than their columns
	switch {
	case s.high < 0.5 && s.rose() && (s.high == 0 || t.sameVolume()):
	case s.gone() && s.low > 0.1:
		weight = weigh(weight, false)
	default:
		return Change{}
	}
	return t.now.say(Duplicates, weight, "%s has %d duplicates among %d values (was %d among %d)", s.now.hits, s.now.of+1, s.last.hits, s.last.of+1)
}

// sameVolume reports whether there are not far more values than ever, which alone would make more of them equal.
func (t track) sameVolume() bool {
	most := 0
	for _, run := range t.past {
		most = max(most, run.count)
	}
	return t.now.count <= most*5/2
}
