package orchestrator

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/leaf"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

// produce builds the bundle and runs the leaf with it. It adds the fact of the call.
func (a *attempt) produce(ctx context.Context) (record.Fact, error) {
	if len(a.step.Steps) > 0 {
		return a.gather()
	}
	bundle, err := a.bundle(ctx)
	if err != nil {
		return record.Fact{}, err
	}
	a.request.Bundle = bundle.Text
	l := a.cycle.Leaves(a.step)
	var result leaf.Result
	if a.step.ForEach.IsZero() {
		result, err = a.call(ctx, l, 0, nil)
		a.usage = UsageOf(result.Usage)
	} else {
		result, err = a.forEach(ctx, l)
	}
	if defers(err) {
		return record.Fact{}, err
	}
	call := record.Fact{Kind: record.Call, Name: l.Name, Text: result.Log}
	if own, failed := errors.AsType[failure](err); failed {
		call.Status, call.Text, err = record.Failed, strings.TrimSuffix(brief(own.text)+":\n"+result.Log, ":\n"), failure{}
		if own.refused {
			call.Status = record.Rejected
		}
	}
	a.add(call)
	return result.Product, err
}

// gather makes one product of those of the nested steps.
func (a *attempt) gather() (record.Fact, error) {
	products := map[string]record.JSON{}
	for _, inner := range a.step.Steps {
		products[inner.Name] = a.request.Inputs[inner.Name]
	}
	data, err := json.Marshal(products, json.Deterministic(true))
	return record.Fact{Data: data}, err
}

// call runs the leaf once, within its time and the run's budgets.
func (a *attempt) call(ctx context.Context, l leaf.Leaf, i int, item record.JSON) (leaf.Result, error) {
	a.cycle.slots <- struct{}{}
	defer func() { <-a.cycle.slots }()
	if err := record.First(ctx.Err(), fail(a.cycle.spend(Usage{}))); err != nil {
		return leaf.Result{}, err
	}
	timed, cancel := context.WithTimeout(ctx, a.settings.Timeout)
	defer cancel()
	call := leaf.Call{
		Request: a.request, App: a.cycle.App, Definition: a.step, Service: a.cycle.Service, Lease: a.cycle.Lease,
		Slot: dossier.Slot{Step: a.step.Name, Key: a.keys[i], Cycle: a.request.Cycle}, Refresh: a.refresh,
	}
	call.Item = item
	result, err := l.Run(timed, call)
	_ = a.cycle.spend(UsageOf(result.Usage)) // the next call asks again
	if err != nil && !defers(err) && errors.Is(timed.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("timed out after %v; raise its timeout, or make it faster", a.settings.Timeout)
	}
	return result, fail(err)
}

func (a *attempt) refresh(ctx context.Context, used llm.Usage) (*dossier.Bundle, error) {
	if err := a.cycle.foresee(UsageOf(used)); err != nil {
		return nil, err
	}
	return a.bundle(ctx)
}

// keysOf names items by their content, so that each keeps its actions and answers when the list changes around it.
func keysOf(items []record.JSON) map[int]string {
	keys, seen := map[int]string{}, map[[sha256.Size]byte]int{}
	for i, item := range items {
		sum := sha256.Sum256(item)
		seen[sum]++
		keys[i] = fmt.Sprintf("%x.%d", sum, seen[sum])
	}
	return keys
}

// forEach calls the leaf for each item, and checkpoints each. Its product lists theirs.
// A failure starts no more items, and lets those that are running finish. One that waits holds up no other.
func (a *attempt) forEach(ctx context.Context, l leaf.Leaf) (all leaf.Result, err error) {
	items, err := a.list()
	if err != nil {
		return all, fail(err)
	}
	products, first := make([]record.JSON, len(items)), len(items)
	a.keys = keysOf(items)
	var waits error
	var mu sync.Mutex
	group, admitting := errgroup.WithContext(ctx)
	group.SetLimit(a.cycle.App.Parallel)
	for i, item := range items {
		var done bool
		if products[i], done = a.items[i]; done {
			continue
		}
		group.Go(func() error {
			if admitting.Err() != nil {
				return admitting.Err()
			}
			result, fault := a.item(ctx, l, i, item)
			products[i] = app.ProductOf(result.Product)
			mu.Lock()
			defer mu.Unlock()
			if defers(fault) {
				a.usage, waits = a.usage.Plus(UsageOf(result.Usage)), fault
				return nil
			}
			if fault != nil {
				if a.usage = a.usage.Plus(UsageOf(result.Usage)); i < first {
					first, all.Log, err = i, result.Log, fault
				}
			}
			return fault
		})
	}
	if stopped := group.Wait(); stopped != nil || waits != nil {
		return all, record.First(waits, err, stopped)
	}
	if all.Log = fmt.Sprintf("%d items", len(items)); a.step.Model != nil {
		all.Product.Source = record.Model
	} else if a.step.Human != nil {
		all.Product.Source = record.User
	}
	all.Product.Data, err = json.Marshal(products)
	return all, fail(err)
}

func (a *attempt) list() (items []record.JSON, err error) {
	value, err := a.step.ForEach.Value(a.request.Vars())
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if err != nil || encoded[0] != '[' {
		return nil, fmt.Errorf("for_each %s does not give a list", a.step.ForEach.Source)
	}
	if err := json.Unmarshal(encoded, &items); err != nil || len(items) > record.MaxBatch {
		return nil, record.First(err, fmt.Errorf("for_each gives %d items, and the most is %d; work on them in batches", len(items), record.MaxBatch))
	}
	return items, nil
}

func (a *attempt) item(ctx context.Context, l leaf.Leaf, i int, item record.JSON) (leaf.Result, error) {
	result, err := a.call(ctx, l, i, item)
	product := app.ProductOf(result.Product)
	if err == nil && a.step.Schema != nil {
		err = fail(a.step.Schema.Check(product))
	}
	done := Checkpoint{Phase: ItemDone, Item: i, Product: product, Usage: UsageOf(result.Usage)}.Fact(a.step.Name, a.request.Cycle)
	if err == nil {
		err = fail(record.First(done.Check(), app.NoSecret("product", product)))
	}
	if err != nil {
		if own, failed := errors.AsType[failure](err); failed {
			err = failure{fmt.Sprintf("item %d: %s", i+1, own.text), own.refused}
		}
		return result, err
	}
	return result, a.cycle.Lease.Commit(ctx, done)
}
