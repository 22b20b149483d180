package golden_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dossier/dossier/internal/servicetest"
)

const batches = "Copy in smaller batches."

func failedCall(tool, message string) string {
	return servicetest.Format(`{"kind": "task", "text": "Do the nightly job."}, {"kind": "call", "step": "load", "name": %q, "status": "failed", "text": %q}`, tool, message)
}

func mend(s *server, scope, trace, tool, message, fix string) {
	s.OK("POST /evidence/facts", `{"scope": %q, "trace": %q, "facts": [%s, {"kind": "feedback", "step": "load", "text": %q},
		{"kind": "call", "step": "load", "name": %q}, {"kind": "outcome"}]}`, scope, trace, failedCall(tool, message), fix, tool)
}

// approvedDraft leaves a scope with two lessons of a failure, and the card that they drafted.
func approvedDraft(s *server, scope, tool, message string) reply {
	mend(s, scope, "a", tool, message, batches)
	mend(s, scope, "b", tool, message, batches)
	return decide(s, "approve", s.OK("GET /golden/cards/"+s.OK("GET /golden/cards?scope="+scope, "").Text("cards.0.id"), ""))
}

func facing(s *server, scope, tool, message string) func(more string) reply {
	s.OK("POST /evidence/facts", `{"scope": %q, "trace": "now", "facts": [%s]}`, scope, failedCall(tool, message))
	return func(more string) reply {
		return s.OK("POST /evidence/bundle", `{"scope": %q, "trace": "now", "step": "load", "consumer": "diagnosis" %s}`, scope, more)
	}
}

func TestOnlyALikeFailureBringsItsLessonAndCard(t *testing.T) {
	const timeout = "ERROR: statement timeout (table orders)"
	s := start(t)
	for i, c := range []struct {
		tool, then, toolNow, now string
		like                     bool
	}{
		{"psql", timeout, "psql", "ERROR: permission denied for table orders", false},
		{"psql", timeout, "psql", "ERROR: invalid page in block 7 of table orders", false},
		{"psql", timeout, "psql", "ERROR: division by zero", false},
		{"psql", timeout, "psql", "ERROR: canceling statement due to statement timeout", true},
		{"psql", timeout, "psql", "the query timed out after 30s", true},
		{"psql", timeout, "pgloader", "statement timeout on table invoices", true},
		{"psql", timeout, "psql", "", true},
		{"psql", "订单表查询超时", "psql", "订单表没有权限", false},
		{"psql", "订单表查询超时", "psql", "语句执行超时", true},
		{"gcc", "main.c:4:9: error: expected ';' before 'return'", "go vet", "main.go:9:2: fmt.Printf format %d has arg name of wrong type string", false},
		{"gcc", "main.c:4:9: error: expected ';' before 'return'", "gcc", "util.c:40:1: error: expected ';' before '}' token", true},
		{"gcc", "main.c:4:9: error: too few arguments to function 'area'", "gcc", "util.c:2:3: error: too few arguments to function 'scale'", true},
		{"python", "KeyError: 'close'", "python", "KeyError: 'currency'", true},
		{"python", "ModuleNotFoundError: No module named 'yaml'", "python", "ImportError: cannot import name 'load' from 'yaml'", true},
		{"curl", "x509: certificate signed by unknown authority", "curl", "SSL: unable to get local issuer certificate", true},
		{"curl", "upstream certificate has expired", "curl", "SSL problem: the certificate is expired or not yet valid", true},
	} {
		scope := fmt.Sprint("s", i)
		approvedDraft(s, scope, c.tool, c.then)
		ask := facing(s, scope, c.toolNow, c.now)
		card, lesson := ask(""), ask(`, "shares": {"golden": 0}`)
		if shown := card.Text("selector.chosen.*") != ""; shown != c.like || strings.Contains(lesson.Text("text"), batches) != c.like {
			t.Errorf("%q is like %q: want %v, in\n%s\n%s", c.now, c.then, c.like, card.Text("text"), lesson.Text("text"))
		}
	}
}

func TestAQueryStillFindsAnotherFailure(t *testing.T) {
	s := start(t)
	approvedDraft(s, "eu", "psql", "statement timeout (table orders)")
	mend(s, "eu", "c", "psql", "statement timeout (table orders)", "Vacuum first.")
	b := facing(s, "eu", "psql", "permission denied for table orders")(`, "query": "statement timeout"`)
	wantShown(t, b, batches)
	if !strings.Contains(b.Text("text"), "Vacuum first.") {
		t.Errorf("the lesson is not in %s", b.Text("text"))
	}
}

func TestACardStandsForTheLessonThatItRetells(t *testing.T) {
	const timeout = "statement timeout (table orders)"
	s := start(t)
	approvedDraft(s, "eu", "psql", timeout)
	mend(s, "eu", "c", "psql", timeout, "Copy in larger batches.")
	ask := facing(s, "eu", "psql", timeout)
	b := ask("")
	wantShown(t, b, batches)
	if text := b.Text("text"); strings.Count(text, batches) != 1 || !strings.Contains(text, "larger") {
		t.Errorf("each fix should show once in %s", text)
	}
	repeats := b.Text("omitted_counts.repeat")
	for budget := 80; budget <= 400; budget += 10 {
		if b := ask(fmt.Sprintf(`, "budget": %d`, budget)); b.Text("omitted_counts.repeat") == repeats {
			wantShown(t, b, batches) // a lesson gives way only to a card that finds room
		}
	}
}
