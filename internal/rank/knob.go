package rank

var Knobs = map[string]*float32{}

func knob(name string, value float32) *float32 { Knobs[name] = &value; return &value }

func (s *search) lab() {
	for i := range s.candidates {
		c := &s.candidates[i]
		l := s.likeness(c.num)
		c.G = [10]float32{c.score, l.Plain, l.Best, s.covered.sums[c.row], s.mass, s.known, s.nw, float32(s.view.count), s.codes.sums[c.row], s.am}
	}
}
