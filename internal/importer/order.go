package importer

import "sort"

// gap is left between neighbours, so that what is inserted later finds a place between them.
const gap = 1 << 20

// arrange gives each grouped entry that has no seq one, and keeps as many of the stored ones as it can.
func arrange(entries []entry) {
	groups := map[string][]*entry{}
	for i := range entries {
		if e := &entries[i]; e.group != "" && e.seq == nil {
			groups[e.group] = append(groups[e.group], e)
		}
	}
	for _, group := range groups {
		keepLongestRun(group)
		fill(group)
	}
}

// keepLongestRun gives their stored seq to the most entries that are still in their stored order.
func keepLongestRun(group []*entry) {
	var tails []int // of the best run of each length
	before := make([]int, len(group))
	for i, e := range group {
		if e.old == nil || e.old.seq == nil {
			continue
		}
		length := sort.Search(len(tails), func(n int) bool { return *group[tails[n]].old.seq >= *e.old.seq })
		if length > 0 {
			before[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	for n := len(tails) - 1; n >= 0; n-- {
		group[tails[n]].seq = group[tails[n]].old.seq
		if n > 0 {
			tails[n-1] = before[tails[n]]
		}
	}
}

// fill spreads the entries with no seq between their neighbours. Where there is no room, the next ones move too.
func fill(group []*entry) {
	for start := 0; start < len(group); start++ {
		if group[start].seq != nil {
			continue
		}
		end := start
		for end < len(group) && (group[end].seq == nil || start > 0 && *group[end].seq-*group[start-1].seq <= int64(end-start)) {
			end++
		}
		low, step, places := int64(0), int64(gap), int64(end-start+1)
		switch {
		case start > 0 && end < len(group):
			low = *group[start-1].seq
			step = (*group[end].seq - low) / places
		case start > 0:
			low = *group[start-1].seq
		case end < len(group):
			low = *group[end].seq - places*gap
		}
		for i, e := range group[start:end] {
			e.seq = new(low + int64(i+1)*step)
		}
	}
}
