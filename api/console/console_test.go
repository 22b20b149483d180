package console_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/dossier/dossier/internal/servicetest"
)

func start(t *testing.T) *servicetest.Server { return servicetest.Start(t, servicetest.KeywordsOnly) }

func TestSignIn(t *testing.T) {
	s := start(t)
	p, address := openTab(t, s), link(t, s)
	p.do(chromedp.Navigate(address))
	p.sees(".empty", "Nothing to review")
	if at := eval[string](p, "location.href"); strings.Contains(at, "code=") {
		t.Errorf("the code stays in the address: %s", at)
	}

	p.click("button", "Sign out")
	p.sees(".signin", "dossier serve --link")
	eval[string](p, "location.href = %q", address)
	p.sees("[role=alert]", "used already")

	paste := func(token string) {
		eval[string](p, `document.querySelector("[name=token]").value = %q`, token)
		p.click("button", "Sign in")
	}
	paste("wrong")
	p.sees("[role=alert]", "unknown")
	s.OK("POST /golden/cards", `{"kind": "pattern", "text": "Check the units."}`)
	paste(" Bearer " + s.As(`{"role": "write"}`).Token + " ")
	p.sees("article", "Check the units.")
	p.wants(".decide")
}

func TestFollowCitation(t *testing.T) {
	s := start(t)
	s.OK("POST /memory/units", `{"units": [{"id": "runbook", "text": "ERR-7319 means the feed is late.\n[m9] is no citation.", "tags": {"ticket": 12345678901234567890}}]}`)
	p := signedIn(t, s)
	p.press("2")
	p.sees(".empty", "No bundles yet")
	p.press("b")
	p.sees("dialog[open]", "Query")
	p.press("ERR-7319")
	p.strike(kb.Enter, chromedp.ModifierCtrl)
	p.sees(".text", "the feed is late")
	p.wants(".text .cite", "[m1]")
	p.wants(".bucket h4 .key", "core", "engines", "aiskills", "memory", "golden")

	p.click(".text .cite", "[m1]")
	p.sees("dialog[open]", "runbook")
	p.sees("dialog[open]", "12345678901234567890")
	p.strike(kb.Escape)

	s.OK("POST /memory/units", `{"units": [{"text": "ERR-7319 clears by noon."}]}`)
	p.click("button", "Vary")
	p.click("dialog button", "Build and compare")
	p.sees(".text > ins", "clears by noon")
	p.sees(".text > div", "the feed is late")
}

func TestSearchAndErase(t *testing.T) {
	s := start(t)
	s.OK("POST /memory/units", `{"units": [{"id": "vpn", "text": "The VPN is renewed in March."}, {"id": "db", "text": "数据库连接超时"}]}`)
	p := signedIn(t, s)
	p.visit("memory")
	p.press("/超时")
	p.strike(kb.Enter)
	p.sees("article", "Found by")
	p.wants(".row .snippet", "数据库连接超时")
	p.click("button", "Erase")
	p.click("dialog button", "Erase the unit")
	p.sees(".empty", "Nothing matches")
	if left := s.OK("GET /memory/units", "").Text("units.*.id"); left != "vpn" {
		t.Errorf("the units left are %q", left)
	}
}

func TestTracePicture(t *testing.T) {
	s := start(t)
	s.OK("POST /evidence/facts", `{"trace": "night", "facts": [
		{"kind": "product", "step": "fetch", "text": "in pence"},
		{"kind": "validation", "step": "weigh", "needs": ["fetch"], "status": "failed", "text": "sum is 0.4"},
		{"kind": "diagnosis", "data": {"target_step": "fetch", "explanation": "The unit changed.", "control": "reroute"}},
		{"kind": "diagnosis", "data": {"target_step": {"not": "a name"}, "evidence": [1, "x", null], "control": 3}},
		{"kind": "control", "data": [1]},
		{"kind": "control", "data": {"control": "reroute", "target_step": "fetch"}},
		{"kind": "product", "step": "fetch", "cycle": 2, "text": "in pounds"}]}`)
	p := signedIn(t, s)
	p.visit("traces")
	p.sees(".panel", "The unit changed.")
	p.wants(".cell", "fetch, cycle 1: ✓ okcause", "fetch, cycle 2: ✓ ok", "weigh, cycle 1: ✕ failed")
	p.wants("g.blame, g.route", "", "")
	p.click(".cell", "failed")
	p.until(`document.querySelectorAll(".fact").length === 1`)
	p.sees(".fact", "sum is 0.4")
}

func TestListsGoOnPastAPage(t *testing.T) {
	s := start(t)
	units := make([]string, 150)
	for i := range units {
		units[i] = fmt.Sprintf(`{"text": "note %d."}`, i)
	}
	s.OK("POST /memory/units", `{"units": [%s]}`, strings.Join(units, ","))
	p := signedIn(t, s)
	p.visit("memory")
	p.click(".row", "note 99.")
	p.sees("article", "note 99.")
	p.press("j")
	p.sees("article", "note 100.")
}

func TestMarkupIsText(t *testing.T) {
	const markup = `"'><marquee onstart=x()>&amp;</marquee>#?/%`
	everywhere := func(body string) string { return strings.ReplaceAll(body, "$", servicetest.Format("%q", markup)) }
	s := start(t)
	fact := s.OK("POST /evidence/facts", everywhere(`{"app": $, "scope": $, "campaign": $, "trace": $, "facts": [
		{"kind": "validation", "status": "failed", "id": $, "step": $, "name": $, "needs": [$], "text": $, "data": {$: $}},
		{"kind": "task", "text": $},
		{"kind": "diagnosis", "data": {"target_step": $, "reason_code": $, "explanation": $, "evidence": [$], "control": $}}]}`)).Text("refs.0")
	unit := s.OK("POST /memory/units", everywhere(`{"app": $, "scope": $, "units": [
		{"id": $, "title": $, "author": $, "group": $, "tags": {$: $}, "text": $, "pinned": true}]}`)).Text("refs.0")
	wording := everywhere(`"kind": "pattern", "title": $, "when": $, "steps": [$], "sources": ["` + fact + `", "` + unit + `"], "text": `)
	card := s.OK("POST /golden/cards", everywhere(`{"app": $, "scope": $, `+wording+`$}`))
	s.OK("POST /golden/cards/"+card.Text("id")+"/approve", `{"hash": %q, "note": %q}`, card.Text("hash"), markup)
	s.OK("PUT /golden/cards/"+card.Text("id"), `{`+wording+`"Changed."}`)
	s.OK("POST /evidence/bundle", everywhere(`{"app": $, "scope": $, "trace": $, "step": $, "query": $, "explain": [$]}`))

	p := signedIn(t, s)
	plain := func(where string) {
		t.Helper()
		p.sees(where, markup)
		p.until(`!document.querySelector(".loading")`)
		p.wants("marquee, [onstart], [role=alert]")
	}
	place := "?" + url.Values{"app": {markup}, "scope": {markup}}.Encode()
	for _, view := range []struct{ page, shows, opens, label string }{
		{"review", "article .panel", ".decide button", "Edit"},
		{"bundles", ".text", ".text .cite", "[f1]"},
		{"traces", ".picture", ".fact .name", "validation"},
		{"memory", "article", ".picker", "Scope"},
	} {
		p.visit(view.page + place)
		plain(view.shows)
		plain(".row")
		p.click(view.opens, view.label)
		plain("dialog[open]")
	}
}
