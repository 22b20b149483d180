package app

import (
	"slices"
	"strings"

	"github.com/dossier/dossier/record"
)

// flatten lists steps with those nested in them, and hands down their needs, conditions and settings.
// A step that nests others becomes one that needs them, so that they are checkpointed and blamed as any step is.
func (l loader) flatten(steps []*Step, outer *Step) (flat []*Step) {
	if outer == nil {
		outer = &Step{Settings: l.Settings.Over(defaults)}
	}
	for _, s := range steps {
		if l.steps[s.Name] != nil {
			l.report(s.path, "has the name of %s; names are unique at any depth, so rename one", l.steps[s.Name].path)
			continue
		}
		l.steps[s.Name] = s
		s.Needs, s.Settings = union(s.Needs, outer.Needs), s.Over(outer.Settings)
		if s.Conditions = slices.Clip(outer.Conditions); !s.When.IsZero() {
			s.Conditions = append(s.Conditions, &s.When)
		}
		flat = append(append(flat, l.flatten(s.Steps, s)...), s)
		for _, inner := range s.Steps {
			s.Needs = union(s.Needs, []string{inner.Name})
		}
	}
	return flat
}

func union(a, b []string) (both []string) {
	for _, name := range slices.Concat(a, b) {
		if !slices.Contains(both, name) {
			both = append(both, name)
		}
	}
	return both
}

// order puts each step after those that it needs, and else as declared.
func (l loader) order(declared []*Step) (ordered []*Step) {
	var trail []string
	entered, placed := map[string]bool{}, map[string]bool{}
	var visit func(*Step)
	visit = func(s *Step) {
		if entered[s.Name] {
			return
		}
		entered[s.Name], trail = true, append(trail, s.Name)
		for i, name := range s.mayNeed() {
			path := element(s.path+".needs", i)
			if i >= len(s.Needs) {
				path = element(s.path+".model.prerequisites", i-len(s.Needs))
			}
			switch {
			case l.steps[name] == nil:
				l.oneOf(path, name, "a step", keys(l.steps))
			case entered[name] && !placed[name]:
				cycle := slices.Concat(trail[slices.Index(trail, name):], []string{name})
				l.report(path, "closes a cycle: %s; remove one of these needs", strings.Join(cycle, " needs "))
			default:
				visit(l.steps[name])
			}
		}
		placed[s.Name], trail, ordered = true, trail[:len(trail)-1], append(ordered, s)
	}
	for _, s := range declared {
		visit(s)
	}
	return ordered
}

// Upstream gives the steps that the named ones need at any remove, and those themselves.
func (a *App) Upstream(names ...string) map[string]bool { return a.reach(names, (*Step).mayNeed) }

func (a *App) reach(names []string, needs func(*Step) []string) map[string]bool {
	upstream := set(names)
	for _, s := range slices.Backward(a.Steps) {
		if upstream[s.Name] {
			for _, need := range needs(s) {
				upstream[need] = true
			}
		}
	}
	return upstream
}

// Downstream lists, in order, what must run again if the named steps do: they, those nested in them, and all that need any of these.
func (a *App) Downstream(names ...string) (again []string) {
	invalid := set(names)
	for _, s := range slices.Backward(a.Steps) {
		for _, inner := range s.Steps {
			invalid[inner.Name] = invalid[inner.Name] || invalid[s.Name]
		}
	}
	for _, s := range a.Steps {
		if invalid[s.Name] || slices.ContainsFunc(s.mayNeed(), func(need string) bool { return invalid[need] }) {
			invalid[s.Name], again = true, append(again, s.Name)
		}
	}
	return again
}

// Plan lists, in order, the steps that reach the goals. No goal means every step but the prerequisites.
// asked holds the prerequisites that each step has asked for.
func (a *App) Plan(goals []string, asked map[string][]string) ([]*Step, error) {
	for i, goal := range goals {
		if a.steps[goal] == nil {
			return nil, record.At("goals", i, record.Invalid("", "names %s, which is not a step; %s", goal, suggest(goal, keys(a.steps))))
		}
	}
	if len(goals) == 0 {
		goals = a.unasked()
	}
	needed := a.reach(goals, func(s *Step) []string { return append(slices.Clip(s.Needs), asked[s.Name]...) })
	return slices.DeleteFunc(slices.Clone(a.Steps), func(s *Step) bool { return !needed[s.Name] }), nil
}

// unasked names the steps that run without being asked for.
func (a *App) unasked() (names []string) {
	waits := map[string]bool{}
	for _, s := range slices.Backward(a.Steps) {
		for _, name := range s.Prerequisites() {
			waits[name] = true
		}
		for _, inner := range s.Steps {
			waits[inner.Name] = waits[inner.Name] || waits[s.Name]
		}
		if !waits[s.Name] {
			names = append(names, s.Name)
		}
	}
	return names
}

func set(names []string) map[string]bool {
	members := make(map[string]bool, len(names))
	for _, name := range names {
		members[name] = true
	}
	return members
}
