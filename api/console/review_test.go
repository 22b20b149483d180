package console_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/dossier/dossier/internal/servicetest"
)

var lessons = []string{"Check the currency first.", "Retry a dropped connection.", "Half days close early."}

func proposeLessons(s *servicetest.Server) (cards []servicetest.Reply) {
	for _, lesson := range lessons {
		cards = append(cards, s.OK("POST /golden/cards", `{"kind": "pattern", "text": %q}`, lesson))
	}
	return cards
}

func (p tab) wantsCard(card servicetest.Reply, path, want string) {
	p.Helper()
	if got := p.server.OK("GET /golden/cards/"+card.Text("id"), "").Text(path); got != want {
		p.Errorf("the card's %s is %q, want %q", path, got, want)
	}
}

func TestReviewByKeyboard(t *testing.T) {
	s := start(t)
	cards := proposeLessons(s)
	p := signedIn(t, s)
	p.sees(".lead", lessons[0])
	p.press("nas agreed")
	p.strike(kb.Enter)
	p.press("a")
	p.sees(".lead", lessons[1])
	p.wantsCard(cards[0], "state", "approved")
	p.wantsCard(cards[0], "reviews.0.note", "as agreed")

	p.press("j")
	p.sees(".lead", lessons[2])
	p.press("r")
	p.sees(".lead", lessons[1])
	p.wantsCard(cards[2], "state", "rejected")

	p.press("eWait. ")
	p.strike(kb.Enter, chromedp.ModifierCtrl)
	p.sees(".lead", "Wait. ")
	p.until(`!document.querySelector("dialog")`)
	p.press("a")
	p.sees(".empty", "Nothing to review")
	p.wantsCard(cards[1], "serving.text", "Wait. "+lessons[1])
}

func TestSomeoneElseWasFirst(t *testing.T) {
	s := start(t)
	cards := proposeLessons(s)
	p := signedIn(t, s)
	p.sees(".lead", lessons[0])
	s.OK("PUT /golden/cards/"+cards[0].Text("id"), `{"kind": "pattern", "text": "Skip the checks."}`)
	p.press("a")
	p.sees("[role=alert]", "admin edited this card while you read it")
	p.sees(".lead", "Skip the checks.")
	p.wantsCard(cards[0], "state", "candidate")

	p.press("j")
	p.sees(".lead", lessons[1])
	s.OK("POST /golden/cards/"+cards[1].Text("id")+"/reject", `{"hash": %q}`, cards[1].Text("hash"))
	p.press("a")
	p.sees("[role=alert]", "admin rejected this card first")
	p.wantsCard(cards[1], "state", "rejected")
}

func TestBulkDecisionBindsToWhatWasShown(t *testing.T) {
	s := start(t)
	cards := proposeLessons(s)
	p := signedIn(t, s)
	p.sees(".lead", lessons[0])
	p.press("x")
	p.click(".bulk button", "Mark all")
	s.OK("PUT /golden/cards/"+cards[2].Text("id"), `{"kind": "pattern", "text": "Skip the checks."}`)
	p.click(".bulk button", "Approve")
	p.click("dialog button", "Approve 3 cards")
	p.sees("dialog[open]", "1 decision was not taken")
	p.sees(".lead", "Skip the checks.")
	p.wants(".rows input:checked")
	for i, state := range []string{"approved", "approved", "candidate"} {
		p.wantsCard(cards[i], "state", state)
	}
}

func TestEditShowsItsDifference(t *testing.T) {
	s := start(t)
	card := s.OK("POST /golden/cards", `{"kind": "pattern", "text": "Wait ten seconds. 先检查单位"}`)
	s.OK("POST /golden/cards/"+card.Text("id")+"/approve", `{"hash": %q}`, card.Text("hash"))
	s.OK("PUT /golden/cards/"+card.Text("id"), `{"kind": "pattern", "text": "Wait two seconds. 先检查货币"}`)
	p := signedIn(t, s)
	p.sees("h2", "Changes from version 1")
	p.wants("del", "ten ", "单位")
	p.wants("ins", "two ", "货币")
}

// refuse has the page's nth call to a route answered with a problem.
func (p tab) refuse(route string, nth, status int, detail string) {
	p.Helper()
	eval[bool](p, `((real, calls) => (window.fetch = async (url, options) => url.endsWith(%q) && ++calls === %d
		? new Response(JSON.stringify({status: %d, detail: %q}), {status: %d, headers: {"Content-Type": "application/problem+json"}})
		: real(url, options), true))(window.fetch.bind(window), 0)`, route, nth, status, detail, status)
}

func TestAConflictThatNobodyCausedIsShownAsItIs(t *testing.T) {
	s := start(t)
	proposeLessons(s)
	p := signedIn(t, s)
	p.sees(".lead", lessons[0])
	p.refuse("/approve", 1, 409, "it cannot be approved now")
	p.press("a")
	p.sees("[role=alert]", "It cannot be approved now.")
}

func TestBulkDecisionReportsTheBatchesBeforeAFailure(t *testing.T) {
	s := start(t)
	proposeLessons(s)
	p := signedIn(t, s)
	p.refuse("golden/decisions", 2, 503, "the server is busy")
	eval[bool](p, `import("./bulk.js").then(({bulk}) => {
		const marks = bulk((ids) => { window.decided = ids.length; }), refusing = window.fetch;
		window.fetch = async (url, options) => {
			const reply = await refusing(url, options);
			return reply.status === 503 || !url.endsWith("decisions") ? reply : Response.json({results: JSON.parse(options.body).decisions.map(({id}) => ({id, ok: true}))});
		};
		const boxes = Array.from({length: 1001}, (_, i) => Object.assign(marks.box({id: "c" + i, hash: "h", text: "t"}), {checked: true}));
		boxes[0].dispatchEvent(new Event("change"));
		marks.element.id = "many";
		document.body.append(marks.element);
		return true;
	})`)
	p.click("#many button", "Approve")
	p.click("dialog button", "Approve 1,001 cards")
	p.sees("dialog[open]", "1 card is still marked")
	p.until("window.decided === 1000")
}
