package rank

import (
	"sync"

	"github.com/viterin/vek/vek32"

	"github.com/dossier/dossier/vectorstore"
)

// centre is the mean of a view's vectors: what they all have in common, and so says nothing.
type centre struct {
	mu             sync.Mutex
	model, version int64
	vector         []float32
}

const (
	centreSample = 256
	// centreDoubt draws the centre of a few vectors towards zero. The mean of one would erase it.
	centreDoubt = 16
)

func (c *centre) of(sc *scope, v *view) []float32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.model != sc.model || c.version != sc.vectorVersion {
		sum, count := sc.vectors.Sum(v.sample())
		if c.model, c.version, c.vector = sc.model, sc.vectorVersion, sum; count > 0 {
			vek32.MulNumber_Inplace(sum, 1/float32(count+centreDoubt))
		}
	}
	return c.vector
}

// likeness compares a unit with the query's vector, once.
func (s *search) likeness(num int32) vectorstore.Likeness {
	if s.probe == nil || num == 0 {
		return vectorstore.Likeness{}
	}
	if s.compared.sums[num] == 0 {
		s.likenesses = append(s.likenesses, s.probe.Compare(num))
		s.compared.add(num, float32(len(s.likenesses)))
	}
	return s.likenesses[int(s.compared.sums[num])-1]
}

func (s *search) aim(vector []float32) {
	s.probe, s.likenesses = nil, s.likenesses[:0]
	s.compared.reset(len(s.view.visible))
	if vector != nil && s.q.Model == s.model {
		s.probe = s.vectors.Probe(vector, s.view.centre.of(s.scope, s.view))
	}
}

// sample gives visible units from all through the scope. An odd stride takes both sides of a dialogue.
func (v *view) sample() (nums []int32) {
	stride, i := v.count/centreSample|1, 0
	for num := range v.all {
		if i++; i == stride {
			nums, i = append(nums, num), 0
		}
	}
	return nums
}
