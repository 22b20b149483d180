package ledger

import "slices"

// Lineage says which steps' products reached which. Where the trace records no
// needs, each step feeds the one that started after it.
type Lineage struct {
	needs, feeds map[string][]string
}

// Lineage reads the trace's graph.
func (v *View) Lineage() Lineage {
	needs, chain, last := map[string][]string{}, map[string][]string{}, ""
	for i := range v.Facts {
		f := &v.Facts[i]
		if len(f.Needs) > 0 {
			needs[f.Step] = f.Needs
		}
		if len(needs) > 0 || f.Step == "" || f.Step == last {
			continue
		}
		if _, seen := chain[f.Step]; !seen {
			if chain[f.Step] = nil; last != "" {
				chain[f.Step] = []string{last}
			}
			last = f.Step
		}
	}
	if len(needs) == 0 {
		needs = chain
	}
	return Lineage{needs, map[string][]string{}}
}

// Upstream gives the steps whose products reached the given ones, and those steps themselves.
func (v *View) Upstream(steps ...string) map[string]bool { return reach(v.Lineage().needs, steps) }

// Downstream gives the steps that a step's product reached, and that step itself.
func (l Lineage) Downstream(step string) map[string]bool {
	if len(l.feeds) == 0 {
		for fed, needs := range l.needs {
			for _, need := range needs {
				l.feeds[need] = append(l.feeds[need], fed)
			}
		}
	}
	return reach(l.feeds, []string{step})
}

func reach(edges map[string][]string, from []string) map[string]bool {
	reached := map[string]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if step := queue[0]; !reached[step] {
			reached[step], queue = true, append(queue, edges[step]...)
		}
	}
	return reached
}
