package dossier

import (
	"cmp"
	"strconv"

	"github.com/dossier/dossier/record"
)

const (
	defaultPage = 100
	maxPage     = 1000
	cursorBase  = 36
)

// Page asks for part of a list.
type Page struct {
	Cursor string `json:"cursor,omitempty" doc:"The cursor of the page before."`
	Limit  int    `json:"limit,omitzero" minimum:"1" maximum:"1000" doc:"Defaults to 100. A page of large records is shorter."`
}

// Next says where a list goes on.
type Next struct {
	Cursor string `json:"cursor,omitempty" doc:"Asks for the next page. Absent on the last."`
}

// pager fills one page of a list whose rows have numbers.
type pager struct {
	after       int64
	rows, bytes int
	next        Next
}

func (p Page) pager() (*pager, error) {
	after, err := strconv.ParseUint(cmp.Or(p.Cursor, "0"), cursorBase, 63)
	if err != nil {
		return nil, record.Invalid("cursor", "is not one that this list gave; leave it out to start again")
	}
	return &pager{after: int64(after), rows: cmp.Or(p.Limit, defaultPage), bytes: record.MaxRequest}, record.CheckCount("limit", p.Limit, maxPage)
}

// take reports whether the page has room for one more row. If not, it notes where the next starts.
func (p *pager) take(num int64, bytes int) bool {
	if p.rows == 0 || p.bytes <= 0 {
		p.next.Cursor = strconv.FormatInt(p.after, cursorBase)
		return false
	}
	p.after, p.rows, p.bytes = num, p.rows-1, p.bytes-bytes
	return true
}
