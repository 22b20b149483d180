package vectorstore

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/viterin/vek/vek32"
)

// The scan keeps this many codes for each passage that is asked for.
const oversampling = 12

// Fewer codes than this are scanned before a second core could wake.
const worthHalving = 1 << 15

// Nearest lists the units of about the count passages that are nearest the
// query, among those that visible allows. A unit may come more than once. A store
// of up to ExactLimit vectors lists all its units.
func (p *Probe) Nearest(count int, visible func(num int32) bool) []int32 {
	c := &p.store.codes
	if c.centre == nil {
		return p.store.all(visible)
	}
	query := vek32.Sub(p.query, c.centre)
	rows := c.scan(appendSigns(nil, query), count*oversampling, visible)
	table := signTable(query, c.width)
	for i, row := range rows {
		rows[i].distance = table.against(c.code(int(row.row)))
	}
	slices.SortFunc(rows, func(a, b scanned) int {
		if a.distance != b.distance {
			return cmp.Compare(a.distance, b.distance)
		}
		return cmp.Compare(c.owners[b.row].num, c.owners[a.row].num)
	})
	nums := make([]int32, min(count, len(rows)))
	for i := range nums {
		nums[i] = c.owners[rows[i].row].num
	}
	return nums
}

func (s *Store) all(visible func(num int32) bool) (nums []int32) {
	for num, passages := range s.passages {
		if passages > 0 && visible(int32(num)) {
			nums = append(nums, int32(num))
		}
	}
	return nums
}

type scanned struct {
	row      int32
	distance float32
}

// scan finds the count nearest codes by Hamming distance, and all that tie with the last of them.
// Many codes are scanned in two halves at once, so visible must be safe to share.
func (c *codes) scan(query []block, count int, visible func(num int32) bool) []scanned {
	end := len(c.owners)
	if end < worthHalving {
		return c.scanRows(0, end, query, count, visible)
	}
	upper := make(chan []scanned)
	go func() { upper <- c.scanRows(end/2, end, query, count, visible) }()
	rows := append(c.scanRows(0, end/2, query, count, visible), <-upper...)
	at := make([]int, blockBits*c.width+1)
	for _, row := range rows {
		at[int(row.distance)]++
	}
	bound := 0
	for within := at[0]; within < count && bound < len(at)-1; within += at[bound] {
		bound++
	}
	return slices.DeleteFunc(rows, func(s scanned) bool { return s.distance > float32(bound) })
}

func (c *codes) scanRows(from, end int, query []block, count int, visible func(num int32) bool) []scanned {
	bound := blockBits * c.width
	at := make([]int, bound+1) // how many rows lie at each distance
	within := 0
	rows := make([]scanned, 0, 4*count)
	for row := from; ; row++ {
		skipped, distance := firstWithin(c.bits[row*c.width:end*c.width], query, bound)
		if row += skipped; row == end {
			return slices.DeleteFunc(rows, func(s scanned) bool { return s.distance > float32(bound) })
		}
		if visible(c.owners[row].num) {
			rows = append(rows, scanned{int32(row), float32(distance)})
			at[distance]++
			for within++; within-at[bound] >= count; bound-- {
				within -= at[bound]
			}
		}
	}
}

// firstWithin counts the codes before the first that is at most bound from the query.
//
//go:noinline
func firstWithin(codes, query []block, bound int) (skipped, distance int) {
	for ; len(codes) >= len(query); codes, skipped = codes[len(query):], skipped+1 {
		distance = 0
		for i := range query {
			q, c := &query[i], &codes[i]
			distance += bits.OnesCount64(q[0]^c[0]) + bits.OnesCount64(q[1]^c[1]) + bits.OnesCount64(q[2]^c[2]) +
				bits.OnesCount64(q[3]^c[3]) + bits.OnesCount64(q[4]^c[4]) + bits.OnesCount64(q[5]^c[5])
		}
		if distance <= bound {
			break
		}
	}
	return skipped, distance
}

// table gives, for each byte of a code, the sum of the query's dimensions where the code is negative.
type table [][256]float32

func signTable(query []float32, width int) table {
	t := make(table, width*blockBits/8)
	for i, x := range query {
		sums, bit := &t[i/8], 1<<(i%8)
		for lower := range bit {
			sums[bit|lower] = sums[lower] + x
		}
	}
	return t
}

// against is lowest for the code that agrees best with the query itself, not only with its signs.
func (t table) against(code []block) (sum float32) {
	for i := range code {
		for _, word := range &code[i] {
			s := (*[8][256]float32)(t)
			sum += s[0][byte(word)] + s[1][byte(word>>8)] + (s[2][byte(word>>16)] + s[3][byte(word>>24)]) +
				(s[4][byte(word>>32)] + s[5][byte(word>>40)] + (s[6][byte(word>>48)] + s[7][byte(word>>56)]))
			t = t[8:]
		}
	}
	return sum
}
