package client_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api/client"
	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/record"
)

var place = record.Place{App: "a&b", Scope: "猫 +%\"\n"}

func connect(t *testing.T) (*servicetest.Server, *client.Client) {
	t.Parallel()
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	return s, &client.Client{URL: s.URL + "/", Token: s.Token + "\n"}
}

// must stops the test with a panic, since a function of two results can take no *testing.T beside them.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestARun(t *testing.T) {
	s, c := connect(t)
	ctx, trace := t.Context(), dossier.TraceRequest{Place: place, Trace: "t"}
	fact := must(c.Record(ctx, dossier.FactsRequest{Place: place, Trace: "t", Facts: []record.Fact{
		{Kind: record.Outcome, Step: "sum", Status: record.Failed, Text: "overflow", Data: record.JSON("12345678901234567890.10")},
	}})).Refs[0]
	request := dossier.RefRequest{Ref: fact.String()}
	if remote, local := must(c.Lookup(ctx, request)), must(s.Lookup(ctx, request)); !reflect.DeepEqual(remote, local) {
		t.Errorf("the client read %+v, and the service %+v", remote, local)
	}
	if d := must(c.Diagnose(ctx, trace)); d.FailedStep != "sum" || must(c.NextCycle(ctx, trace)).Cycle != 2 {
		t.Errorf("diagnosis %+v, or no second cycle", d)
	}
	b := must(c.Bundle(ctx, dossier.BundleRequest{Place: place, Trace: "t"}))
	if again := must(c.Lookup(ctx, dossier.RefRequest{Ref: b.ID.String()})).(*dossier.Bundle); again.Text != b.Text || !strings.Contains(b.Text, "overflow") {
		t.Errorf("bundle %q, read back as %q", b.Text, again.Text)
	}

	tight := dossier.BundleRequest{Place: place, Trace: "t", Budget: 1}
	_, remote := c.Bundle(ctx, tight)
	if _, local := s.Bundle(ctx, tight); remote == nil || !reflect.DeepEqual(remote, local) {
		t.Errorf("the client was refused with %#v, and the service with %#v", remote, local)
	}
	if must(c.EraseTrace(ctx, trace)).Facts == 0 {
		t.Error("no fact was erased")
	}
}

func TestMemory(t *testing.T) {
	_, c := connect(t)
	ctx := t.Context()
	refs := must(c.Remember(ctx, dossier.UnitsRequest{Place: place, Units: []record.Unit{{ID: "a/b", Text: "pence"}, {Text: "pounds"}, {Text: "euros"}}})).Refs
	search := dossier.SearchRequest{Place: place}
	search.Query = "pence"
	if hits := must(c.Search(ctx, search)).Hits; len(hits) != 1 || hits[0].Ref != refs[0] {
		t.Errorf("hits %+v", hits)
	}
	if page := must(c.Units(ctx, dossier.ListUnitsRequest{Place: place, Page: dossier.Page{Limit: 2}})); len(page.Units) != 2 || page.Cursor == "" {
		t.Errorf("page %+v", page)
	}
	for _, erased := range []dossier.Erased{
		must(c.EraseUnit(ctx, dossier.EraseUnitRequest{Place: place, ID: "a/b"})),
		must(c.EraseRef(ctx, dossier.RefRequest{Ref: refs[1].String()})),
		must(c.EraseScope(ctx, place)),
	} {
		if erased.Units != 1 {
			t.Errorf("erased %+v, want one unit", erased)
		}
	}
}

func TestAReplyThatIsNotDossiers(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	_, err := client.Call[dossier.Status](t.Context(), &client.Client{URL: other.URL}, http.MethodGet, "/status", nil)
	if _, isProblem := errors.AsType[*record.Problem](err); err == nil || isProblem || !strings.Contains(err.Error(), "404") {
		t.Errorf("got %v", err)
	}
}

func TestAPathMayHaveAQuery(t *testing.T) {
	_, c := connect(t)
	must(c.Remember(t.Context(), dossier.UnitsRequest{Place: record.Place{Scope: "ann"}, Units: []record.Unit{{Text: "pence"}, {Text: "pounds"}}}))
	for want, request := range map[int]any{2: nil, 1: map[string]any{"limit": 1, "app": nil}} {
		if page := must(client.Call[dossier.UnitPage](t.Context(), c, http.MethodGet, "/memory/units?scope=ann", request)); len(page.Units) != want {
			t.Errorf("%v gave %+v", request, page)
		}
	}
}
