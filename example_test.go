package dossier_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// openExample opens a scratch folder, with keywords only and a clock that stands still.
func openExample() (service *dossier.Service, done func()) {
	folder, err := os.MkdirTemp("", "dossier")
	if err != nil {
		log.Fatal(err)
	}
	noon := func() time.Time { return time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC) }
	service, err = dossier.Open(context.Background(), dossier.Options{Data: folder, Embed: "none", Clock: noon})
	if err != nil {
		log.Fatal(err)
	}
	return service, func() { _, _ = service.Close(), os.RemoveAll(folder) }
}

// A failure's bundle recalls how the same failure ended in an earlier run.
func Example() {
	ctx := context.Background()
	service, done := openExample()
	defer done()

	for _, run := range []dossier.FactsRequest{
		{Trace: "monday", Facts: []record.Fact{
			{Kind: record.Call, Name: "deploy", Status: record.Failed, Text: "rsync: /srv/a41f: no space left on device"},
			{Kind: record.Feedback, Source: record.User, Text: "Cleared /var/cache."},
			{Kind: record.Call, Name: "deploy"},
			{Kind: record.Outcome},
		}},
		{Trace: "friday", Facts: []record.Fact{
			{Kind: record.Task, Text: "Deploy the site."},
			{Kind: record.Call, Name: "deploy", Status: record.Failed, Text: "rsync: /srv/9c07: no space left on device"},
		}},
	} {
		if _, err := service.Record(ctx, run); err != nil {
			log.Fatal(err)
		}
	}

	bundle, err := service.Bundle(ctx, dossier.BundleRequest{Trace: "friday", Budget: 500})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(bundle.Text)
	// Output:
	// # Current run (facts): trace friday, 2027-01-02
	// ## Task and outcomes
	// [c1] task: Deploy the site.
	// ## Unrecovered failures
	// [f1] call deploy failed: rsync: /srv/9c07: no space left on device
	// # History (recalled, may be out of date)
	// 2027-01-02, trace monday
	// [m1] call deploy failed: rsync: <path>: no space left on device. Feedback: "Cleared /var/cache." Passed later.
}

// Each scope has a memory of its own.
func ExampleService_Search() {
	ctx := context.Background()
	service, done := openExample()
	defer done()

	_, err := service.Remember(ctx, dossier.UnitsRequest{Place: record.Place{Scope: "eu"}, Units: []record.Unit{{Text: "The feed quotes in pence."}}})
	if err != nil {
		log.Fatal(err)
	}
	for _, scope := range []string{"eu", "us"} {
		request := dossier.SearchRequest{Place: record.Place{Scope: scope}}
		request.Query = "pence"
		found, err := service.Search(ctx, request)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(scope, len(found.Hits))
	}
	// Output:
	// eu 1
	// us 0
}

// A refusal names the field and the cure.
func ExampleService_Record_refused() {
	service, done := openExample()
	defer done()

	_, err := service.Record(context.Background(), dossier.FactsRequest{Trace: "monday", Facts: []record.Fact{{Text: "It rained."}}})
	fmt.Println(record.CodeOf(err))
	fmt.Println(err)
	// Output:
	// invalid
	// facts[0].kind is required; give it a value
}
