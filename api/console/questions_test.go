package console_test

import (
	"errors"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

func TestAnsweringQuestions(t *testing.T) {
	s := start(t)
	lease, err := s.StartRun(t.Context(), dossier.TraceRequest{Trace: "run"}, record.Fact{Kind: record.Task, Text: "Reprice."})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = lease.Release() })
	asks := []dossier.Ask{
		{Kind: dossier.AskApprove, Text: "Run set_price?", Subject: record.JSON(`{"sku":"<b>tea</b>"}`)},
		{Kind: dossier.AskValue, Text: "Which order?"},
		{Kind: dossier.AskVerify, Text: "Is this right?"},
	}
	ask := func(i int) (*dossier.Answer, error) {
		return lease.Ask(t.Context(), dossier.Slot{Step: "s", Cycle: 1}.Within(i), asks[i])
	}
	for i := range asks {
		if _, err := ask(i); !errors.As(err, new(dossier.WaitingError)) {
			t.Fatal(err)
		}
	}
	p := signedIn(t, s)
	p.sees(".empty", "Nothing to review")
	p.press("5")
	p.sees("pre.data", "<b>tea</b>")
	p.click(".actions button", "Approve")
	p.sees(".lead", asks[1].Text)
	p.until(`(document.querySelector("textarea").focus(), true)`)
	p.press("12345678901234567891")
	p.click(".actions button", "Send")
	p.sees(".lead", asks[2].Text)
	p.click(".actions button", "It is wrong")
	p.sees(".empty", "No question waits")
	for i, want := range []dossier.Answer{{Yes: true}, {Yes: true, Value: record.JSON("12345678901234567891")}, {}} {
		if got, err := ask(i); err != nil || got.Yes != want.Yes || string(got.Value) != string(want.Value) {
			t.Errorf("%s was answered with %+v, %v", asks[i].Text, got, err)
		}
	}
}
