package vectorstore

import (
	"math"

	"github.com/viterin/vek/vek32"
)

// Probe compares one query with a store's vectors, as they are and as seen from a centre.
type Probe struct {
	store                  *Store
	query, centre          []float32
	queryCentre, centreSq  float32
	queryFromCentreSquared float32
}

// Probe takes a query of length 1. It gives nil if the store holds nothing to compare it with.
func (s *Store) Probe(query, centre []float32) *Probe {
	if s.units == 0 || len(query) != s.dimensions || !(vek32.Norm(query) < 2) {
		return nil
	}
	p := &Probe{store: s, query: query, centre: centre, queryCentre: vek32.Dot(query, centre), centreSq: vek32.Dot(centre, centre)}
	p.queryFromCentreSquared = 1 - 2*p.queryCentre + p.centreSq
	return p
}

// Likeness is how near a unit is to a query.
type Likeness struct {
	Known bool    // the unit has a vector
	Place int     // of its nearest passage
	Plain float32 // the highest cosine of a passage
	// Cosines seen from the centre: the highest, and the mean.
	Best, Mean float32
}

// Compare measures one unit.
func (p *Probe) Compare(num int32) Likeness {
	var l Likeness
	var count float32
	for place := range p.store.Passages(num) {
		v := p.store.vector(passage{num, int32(place)})
		if v == nil {
			continue
		}
		plain, centred := p.cosines(v)
		if !l.Known || centred > l.Best {
			l.Known, l.Place, l.Best = true, place, centred
		}
		l.Plain = max(l.Plain, plain)
		l.Mean += centred
		count++
	}
	l.Mean /= max(count, 1)
	return l
}

func (p *Probe) cosines(v []float32) (plain, centred float32) {
	plain, toCentre := vek32.Dot(p.query, v), vek32.Dot(p.centre, v)
	squares := p.queryFromCentreSquared * (1 - 2*toCentre + p.centreSq)
	return plain, (plain - toCentre - p.queryCentre + p.centreSq) / float32(math.Sqrt(float64(max(squares, 1e-6))))
}
