package compare

import (
	"cmp"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/record"
)

type valueType int

const (
	nullType valueType = iota
	boolType
	numberType
	textType
	listType
	objectType
	typeCount
)

var typeNames = [typeCount]string{"null", "true or false", "a number", "text", "a list", "an object"}

// role is how a field hangs from its parent.
type role int

const (
	dataRole   role = iota // the product's data
	textRole               // the product's text
	memberRole             // a named member of an object
	itemRole               // all items of a list
	entryRole              // all values of a map keyed by data
	keyRole                // all keys of such a map
	figureRole             // a number or date within a sentence
)

type label struct {
	role role
	name string
}

// field summarises all the values at one path of one product.
type field struct {
	label
	path     string
	depth    int
	children map[label]*field
	partial  bool // some children found no room

	count    int
	types    [typeCount]int
	sample   string // the first value, as it is shown
	digest   uint64
	hashes   []uint64 // until sealed
	distinct int
	detail   int // roughly how many digits would have to agree for these values to recur by chance

	sized, size, empty int // of texts, lists and objects
	numbers            numbers
	values, forms      tally
	latest             record.Time
}

func (f *field) adopt(l label) *field {
	if f.children == nil {
		f.children = map[label]*field{}
	}
	child := &field{label: l, path: l.below(f), depth: f.depth + 1}
	f.children[l] = child
	return child
}

func (l label) below(parent *field) string {
	within := parent.path + "."
	if parent.role == dataRole {
		within = ""
	}
	switch l.role {
	case dataRole:
		return "the data"
	case textRole:
		return "the text"
	case itemRole:
		return strings.TrimSuffix(within, ".") + "[]"
	case entryRole:
		return within + "*"
	case keyRole:
		return "the key of " + within + "*"
	case figureRole:
		return strconv.Quote(l.name) + " in " + parent.path
	default:
		return within + showName(l.name)
	}
}

func (f *field) add(t valueType, hash uint64) uint64 {
	f.count++
	f.types[t]++
	f.digest += hash
	if t != nullType {
		f.hashes = append(f.hashes, hash)
	}
	return hash
}

func (f *field) addSize(size int) {
	f.sized++
	f.size += size
	if size == 0 {
		f.empty++
	}
}

func (f *field) addBool(literal string) uint64 {
	f.sample = cmp.Or(f.sample, literal)
	f.values.add(literal, func() string { return literal })
	return f.add(boolType, maphash.String(seed, literal))
}

func (f *field) addNumber(literal string, at record.Time) uint64 {
	if f.sample == "" {
		f.sample = abridge(literal)
	}
	f.noteTime(epoch(f.addAmount(literal), at))
	return f.add(numberType, maphash.String(seed, literal))
}

func (f *field) addAmount(literal string) float64 {
	x, _ := strconv.ParseFloat(literal, 64)
	// These bounds keep every sum and ratio finite.
	if x = max(-1e100, min(x, 1e100)); math.Abs(x) < 1e-100 {
		x = 0
	}
	f.numbers.add(x)
	f.detail += len(strings.Trim(literal, "-0."))
	return x
}

func (f *field) addText(text string) uint64 {
	hash := maphash.String(seed, text)
	text = strings.TrimSpace(text)
	shown := func() string { return quote(text) }
	if f.sample == "" {
		f.sample = shown()
	}
	f.addSize(len([]rune(text)))
	if text == "" {
		return f.add(textType, hash)
	}
	form, at := formOf(text)
	f.forms.add(form, shown)
	if !f.values.open {
		f.values.add(wordingOf(text), shown)
	}
	f.noteTime(at)
	if form == numberForm {
		f.addAmount(strings.ReplaceAll(text, ",", ""))
	} else {
		f.detail += len(text)/16 + countDigits(text)
	}
	if f.role == figureRole && f.count == 0 {
		f.sample = abridge(text)
	}
	return f.add(textType, hash)
}

func (f *field) noteTime(t record.Time) {
	if f.latest.IsZero() || t.After(f.latest) {
		f.latest = t
	}
}

// epoch reads x as seconds or milliseconds since 1970, if that falls within a month of at.
func epoch(x float64, at record.Time) record.Time {
	const month = float64(31 * day / time.Microsecond)
	for _, micros := range [...]float64{x * 1e6, x * 1e3} {
		if x > 1e9 && math.Abs(micros-float64(at.Micros())) < month {
			return record.Micros(int64(micros))
		}
	}
	return record.Time{}
}

// seal drops what grows with the product.
func (f *field) seal() {
	slices.Sort(f.hashes)
	f.distinct, f.hashes = len(slices.Compact(f.hashes)), nil
	if f.count > 1 { // the figures of one sentence among many say nothing of the rest
		maps.DeleteFunc(f.children, func(l label, _ *field) bool { return l.role == figureRole })
	}
	for _, child := range f.children {
		child.seal()
		f.detail += child.detail
	}
}

// mainType is the type of most values. A null counts only where there is nothing else.
func (f *field) mainType() valueType {
	if f.filled() == 0 {
		return nullType
	}
	return valueType(1 + slices.Index(f.types[1:], slices.Max(f.types[1:])))
}

// filled counts the values that are not null.
func (f *field) filled() int { return f.count - f.types[nullType] }
