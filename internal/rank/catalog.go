package rank

import (
	"cmp"
	"hash/maphash"
	"slices"

	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/internal/rank/words"
	"github.com/dossier/dossier/record"
)

// catalog is what ranking knows of a scope's units, apart from their text.
type catalog struct {
	units          []unit // by number
	live, embedded int
	latest         int64 // no unit is dated later

	authors, groups, traces, tags names
	members                       [][]int32     // of each group, in order
	parsedTags                    []record.Tags // of each name in tags
	authorsByWord                 map[string][]namesake

	pinned     map[int32]bool
	expires    map[int32]record.Time
	supersedes map[int32][]uint64 // hashes of ids
	byID       map[uint64]int32
}

type unit struct {
	revision, time, seq        int64
	id                         uint64
	author, group, trace, tags int32
	live, embedded             bool
}

// namesake is an author whose name holds some word.
type namesake struct {
	author int32
	starts bool // the name starts with it
}

// names numbers strings from 1. The empty one is 0.
type names map[string]int32

func (n names) number(name string) (number int32, isNew bool) {
	if number = n[name]; number == 0 && name != "" {
		number = int32(len(n) + 1)
		n[name] = number
		return number, true
	}
	return number, false
}

var idSeed = maphash.MakeSeed()

func newCatalog(s *db.Scope) catalog {
	return catalog{
		units: make([]unit, 1, s.LastUnit+1), members: make([][]int32, 1), parsedTags: make([]record.Tags, 1),
		authors: names{}, groups: names{}, traces: names{}, tags: names{}, authorsByWord: map[string][]namesake{},
		pinned: map[int32]bool{}, expires: map[int32]record.Time{}, supersedes: map[int32][]uint64{}, byID: make(map[uint64]int32, s.LiveUnits),
	}
}

// put follows a write or an erasure.
func (c *catalog) put(u *record.StoredUnit) {
	num := int32(u.Ref.Num)
	if missing := int(num) + 1 - len(c.units); missing > 0 {
		c.units = append(c.units, make([]unit, missing)...)
	}
	if c.units[num].live {
		c.remove(num)
	}
	if !u.Erased() {
		c.add(num, u)
	}
}

func (c *catalog) add(num int32, u *record.StoredUnit) {
	entry := &c.units[num]
	*entry = unit{revision: u.Revision, time: u.Time.Micros(), seq: u.Ref.Num, id: maphash.String(idSeed, u.ID), live: true}
	entry.author, entry.tags = c.author(u.Author), c.tagSet(u.Tags)
	entry.trace, _ = c.traces.number(u.Trace)
	if u.Seq != nil {
		entry.seq = *u.Seq
	}
	if u.Group != "" {
		c.join(num, u.Group)
	}
	if u.Pinned {
		c.pinned[num] = true
	}
	if !u.Expires.IsZero() {
		c.expires[num] = u.Expires
	}
	for _, id := range u.Supersedes {
		c.supersedes[num] = append(c.supersedes[num], maphash.String(idSeed, id))
	}
	c.byID[entry.id] = num
	c.latest = max(c.latest, entry.time)
	c.live++
}

func (c *catalog) remove(num int32) {
	entry := c.units[num]
	if entry.group != 0 {
		i := c.placeInGroup(num)
		c.members[entry.group] = slices.Delete(c.members[entry.group], i, i+1)
	}
	if entry.embedded {
		c.embedded--
	}
	if c.byID[entry.id] == num {
		delete(c.byID, entry.id)
	}
	delete(c.pinned, num)
	delete(c.expires, num)
	delete(c.supersedes, num)
	c.units[num] = unit{}
	c.live--
}

func (c *catalog) join(num int32, name string) {
	group, isNew := c.groups.number(name)
	if isNew {
		c.members = append(c.members, nil)
	}
	c.units[num].group = group
	c.members[group] = slices.Insert(c.members[group], c.placeInGroup(num), num)
}

func (c *catalog) placeInGroup(num int32) int {
	i, _ := slices.BinarySearchFunc(c.members[c.units[num].group], num, func(a, b int32) int {
		return cmp.Or(cmp.Compare(c.units[a].seq, c.units[b].seq), cmp.Compare(a, b))
	})
	return i
}

func (c *catalog) author(name string) int32 {
	author, isNew := c.authors.number(name)
	if isNew {
		for i, t := range words.Append(nil, name) {
			if t.Kind != words.Stop && t.Kind != words.Character {
				c.authorsByWord[t.Text] = append(c.authorsByWord[t.Text], namesake{author, i == 0})
			}
		}
	}
	return author
}

func (c *catalog) tagSet(raw record.JSON) int32 {
	set, isNew := c.tags.number(string(raw))
	if isNew {
		c.parsedTags = append(c.parsedTags, record.ParseTags(raw))
	}
	return set
}

func (c *catalog) markEmbedded(num int32) {
	if !c.units[num].embedded {
		c.units[num].embedded = true
		c.embedded++
	}
}

func (c *catalog) forgetVectors() {
	for i := range c.units {
		c.units[i].embedded = false
	}
	c.embedded = 0
}

func (c *catalog) bytes() int {
	const perUnit, perName, perTagSet = 130, 100, 600 // a unit's share of the views is included
	return cap(c.units)*perUnit + (len(c.authors)+len(c.groups)+len(c.traces))*perName + len(c.tags)*perTagSet
}
