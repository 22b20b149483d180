package dossier

import (
	"context"
	"fmt"
	"testing"

	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/internal/db"
	"github.com/dossier/dossier/record"
)

// fillWithTraces writes 100,000 short traces, one in a thousand failed, and then one of 1,000 steps and 10,000 facts.
func fillWithTraces(ctx context.Context, s *Service) error {
	return s.inScope(ctx, record.Place{App: record.Default, Scope: record.Default}, func(tx *db.Tx, scope *db.Scope) error {
		for i := range 100_000 {
			outcome := record.Fact{Kind: record.Outcome}
			if i%1000 == 0 {
				outcome.Status = record.Failed
			}
			if _, err := ledger.Append(tx, scope, ledger.Batch{Trace: fmt.Sprint("run-", i), Facts: []record.Fact{outcome}}, s.now()); err != nil {
				return err
			}
		}
		long := ledger.Batch{Trace: "long"}
		for i := range 10_000 {
			long.Facts = append(long.Facts, record.Fact{Kind: record.Call, Step: fmt.Sprint("step-", i/10), Text: fmt.Sprint("GET /rows?page=", i)})
		}
		_, err := ledger.Append(tx, scope, long, s.now())
		return err
	})
}

func BenchmarkBrowse(b *testing.B) {
	ctx := b.Context()
	s, err := Open(ctx, Options{Data: b.TempDir(), Embed: noEmbedder, Manual: true})
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	if err := fillWithTraces(ctx, s); err != nil {
		b.Fatal(err)
	}
	measure := func(name string, read func() (any, error)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := read(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	traces := func(only ledger.TraceFilter) func() (any, error) {
		return func() (any, error) { return s.Traces(ctx, ListTracesRequest{TraceFilter: only}) }
	}
	measure("traces", traces(ledger.TraceFilter{}))
	measure("failed traces", traces(ledger.TraceFilter{Status: "failed"}))
	measure("traces with a name that none has", traces(ledger.TraceFilter{Contains: "absent"}))
	measure("outline", func() (any, error) { return s.Outline(ctx, TraceRequest{Trace: "long"}) })
	measure("facts", func() (any, error) { return s.Facts(ctx, ListFactsRequest{Trace: "long"}) })
}
