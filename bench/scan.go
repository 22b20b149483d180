package main

import (
	"cmp"
	"context"
	"slices"

	"github.com/dossier/dossier/embed"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
	"github.com/dossier/dossier/vectorstore"
)

// shortlist is how many units the ranker asks the scan for.
const shortlist = 150

// scan measures how much of the exact top 10 the scan of 1-bit codes keeps, on the passages' real vectors.
func (b *bench) scan() {
	s := b.serve("passages", "builtin")
	s.write(b.passages(passageCount))
	s.settle()
	s.kill()
	store, nums := storedVectors(s.data)
	model := must(embed.Open("builtin", embed.Options{}))
	defer model.Close()

	var kept mean
	cosines := make([]float32, slices.Max(nums)+1)
	for _, q := range slices.Concat(b.claims()[:50], b.queries("longmemeval")[:50]) {
		query := must(model.Query(context.Background(), q.Text))
		probe := store.Probe(query, make([]float32, len(query)))
		for _, num := range nums {
			cosines[num] = probe.Compare(num).Plain
		}
		slices.SortFunc(nums, func(a, b int32) int { return cmp.Compare(cosines[b], cosines[a]) })
		nearest := probe.Nearest(shortlist, func(int32) bool { return true })
		for _, num := range nums[:10] {
			kept.add(one(slices.Contains(nearest, num)))
		}
	}
	report("%s of the exact top 10 among %d units", kept, len(nums))
}

func storedVectors(data string) (store *vectorstore.Store, nums []int32) {
	d := must(db.Open(context.Background(), data))
	defer d.Close()
	store = vectorstore.New()
	check(d.Read(context.Background(), func(tx *db.Tx) error {
		scope := must(tx.Scope(record.Place{App: record.Default, Scope: record.Default}))
		for v, err := range tx.VectorChanges(scope, must(tx.ActiveModel()).ID, 0) {
			if check(err); store.Put(int32(v.Num), v.Data) {
				nums = append(nums, int32(v.Num))
			}
		}
		return nil
	}))
	store.Settle()
	return store, nums
}
