package vectorstore

import (
	"math"

	"github.com/viterin/vek/vek32"
)

// Probe compares one query with a store's vectors, as they are and as seen from a centre.
type Probe struct {
	store         *Store
	query, centre []float32
	centreSquared float32
	aim           direction
}

// direction is a vector of length 1 from the centre.
type direction struct {
	vector   []float32
	toCentre float32 // its dot product with the centre
}

// Probe takes a query of length 1, and a centre as long as Sum gives.
// It gives nil if the store holds nothing that the query can be compared with.
func (s *Store) Probe(query, centre []float32) *Probe {
	if s.units == 0 || len(query) != s.dimensions || !(vek32.Norm(query) < 2) {
		return nil
	}
	p := &Probe{store: s, query: query, centre: centre, centreSquared: vek32.Dot(centre, centre)}
	p.aim = p.directionOf(vek32.Sub(query, centre))
	return p
}

func (p *Probe) directionOf(v []float32) direction {
	vek32.MulNumber_Inplace(v, 1/root(vek32.Dot(v, v)))
	return direction{v, vek32.Dot(v, p.centre)}
}

func root(x float32) float32 { return float32(math.Sqrt(float64(max(x, 1e-6)))) }

// point is a stored vector, and its distance from the centre.
type point struct {
	vector   []float32
	distance float32
}

func (d direction) cosine(p point) float32 {
	return (vek32.Dot(d.vector, p.vector) - d.toCentre) / p.distance
}

// Likeness is how near a unit is to a query.
type Likeness struct {
	Known bool    // the unit has a vector
	Place int     // of its nearest passage
	Plain float32 // the highest cosine of a passage
	// Best and Mean are of its passages' cosines as seen from the centre.
	Best, Mean float32

	nearest point
}

// Compare measures one unit.
func (p *Probe) Compare(num int32) (l Likeness) {
	var count float32
	for place := range p.store.Passages(num) {
		v := p.store.vector(passage{num, int32(place)})
		if v == nil {
			continue
		}
		at := point{v, root(1 - 2*vek32.Dot(p.centre, v) + p.centreSquared)}
		centred := p.aim.cosine(at)
		if !l.Known || centred > l.Best {
			l.Known, l.Place, l.Best, l.nearest = true, place, centred, at
		}
		l.Plain, l.Mean, count = max(l.Plain, vek32.Dot(p.query, v)), l.Mean+centred, count+1
	}
	l.Mean /= max(count, 1)
	return l
}

// Theme is what some units have in common, as seen from the centre.
type Theme struct{ direction }

// Theme blends the nearest passages of units. The earlier ones weigh more.
func (p *Probe) Theme(units []*Likeness) Theme {
	sum := make([]float32, len(p.query))
	for i, l := range units {
		if l.Known {
			weight := 1 / (float32(i+3) * l.nearest.distance)
			vek32.Add_Inplace(sum, vek32.MulNumber(vek32.Sub(l.nearest.vector, p.centre), weight))
		}
	}
	return Theme{p.directionOf(sum)}
}

// Cosine compares the theme with the nearest passage of a unit that is Known.
func (t Theme) Cosine(l *Likeness) float32 { return t.cosine(l.nearest) }
