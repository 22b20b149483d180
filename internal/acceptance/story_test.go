package acceptance

import (
	"testing"
	"time"

	"github.com/dossier/dossier/internal/servicetest"
)

func TestFromAFailureToAReviewedLessonAndBack(t *testing.T) {
	admin := start(t)
	pipeline, reviewer := admin.As(`{"role": "write"}`), admin.As(`{"role": "review"}`)

	// A trace fails, and is fixed in its second cycle.
	failure := recordIn(pipeline, "night-1", `
		{"kind": "task", "text": "Rebalance the EU book."},
		{"kind": "product", "step": "fetch", "data": {"unit": "pence", "close": 3544}},
		{"kind": "product", "step": "weights", "needs": ["fetch"], "data": {"sum": 0.41}},
		{"kind": "validation", "step": "weights", "name": "total", "status": "failed", "text": "sum(weights) = 0.41 in /runs/7f3a/w.json"},
		{"kind": "feedback", "source": "user", "text": "The vendor quoted pence."}`)[3]
	equal(t, pipeline.OK("POST /evidence/cycles", `{"trace": "night-1"}`).Text("cycle"), "2")
	recordIn(pipeline, "night-1", `
		{"kind": "product", "step": "fetch", "data": {"unit": "pounds", "close": 35.44}},
		{"kind": "product", "step": "weights", "needs": ["fetch"], "data": {"sum": 1}},
		{"kind": "validation", "step": "weights", "name": "total"},
		{"kind": "outcome"}`)

	// A later one fails alike, and recalls that fix under its own facts.
	admin.Pass(40 * 24 * time.Hour)
	recordIn(pipeline, "night-2", `
		{"kind": "task", "text": "Rebalance the EU book."},
		{"kind": "validation", "step": "weights", "name": "total", "status": "failed", "text": "sum(weights) = 0.37 in /runs/c04b/w.json"}`)
	ask := func() servicetest.Reply {
		admin.Settle()
		return bundle(pipeline, `"trace": "night-2", "step": "weights"`)
	}
	first := ask()
	shows(t, first.Text("text"), "# Current run", "sum(weights) = 0.37", "# History", "2027-01-02, trace night-1",
		"Passed after fetch ran again", `"pence" to "pounds"`, "The vendor quoted pence.")
	equal(t, first.Text("degraded.*"), "")

	// A card shows only while it is approved.
	card := pipeline.OK("POST /golden/cards", `{"kind": "counterexample", "when": "The weights validation failed on its total sum.",
		"text": "Rescaling the weights hides a unit error.", "sources": [%q]}`, failure)
	path, decision := "POST /golden/cards/"+card.Text("id"), servicetest.Format(`{"hash": %q}`, card.Text("hash"))
	equal(t, card.Text("state"), "candidate")
	hides(t, ask().Text("text"), "Rescaling")

	refused(t, pipeline.Call(path+"/approve", decision), 403, "")
	reviewer.OK(path+"/approve", decision)
	served := ask()
	shows(t, served.Text("text"), "# History", "# Reviewed cases", "[g1] counterexample", "Rescaling")
	equal(t, served.Text("selector.chosen.*"), card.Text("id"))

	equal(t, reviewer.OK(path+"/retire", decision).Text("bundles.*"), served.Text("id"))
	equal(t, ask().Text("text"), first.Text("text"))
}
