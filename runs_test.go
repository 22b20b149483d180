package dossier_test

import (
	"testing"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/servicetest"
	"github.com/dossier/dossier/record"
)

func TestARunThatWasLeftForADayClosesLikeAnyTrace(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	lease, err := s.StartRun(t.Context(), dossier.TraceRequest{Trace: "left"}, record.Fact{Kind: record.Task, Text: "Sort the mail."})
	if err == nil {
		err = lease.Release()
	}
	if err != nil {
		t.Fatal(err)
	}
	s.Pass(25 * time.Hour)
	s.Settle()
	if status := s.OK("GET /memory/units", "").Text("units.*.tags.status"); status != "unknown" {
		t.Errorf("its summary says %q", status)
	}
}
