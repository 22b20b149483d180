package acceptance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/embed/embedtest"
	"github.com/dossier/dossier/internal/servicetest"
)

// calibration is the number of texts that a new model is measured on.
const calibration = 7

// allergic fails on any batch that holds one word.
type allergic struct{ *embedtest.Model }

func (m allergic) Passages(ctx context.Context, texts []string) ([][]float32, error) {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "peanut") }) {
		return nil, errors.New("internal server error")
	}
	return m.Model.Passages(ctx, texts)
}

func TestOneUnitThatBreaksTheEmbedderHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t, func(o *dossier.Options) { o.Model = allergic{embedtest.New("allergic")} })
	remember(s, `{"id": "a", "text": "snack almond"}, {"id": "b", "text": "snack peanut"}, {"id": "c", "text": "snack cashew"}`)
	equal(t, found(s, `"query": "snack"`), "a b c")
	for range 2 {
		equal(t, s.Service.Settle(t.Context(), nil) != nil, true)
		equal(t, s.OK("GET /status", "").Text("pending"), "2")
	}
	s.Settle()
	equal(t, s.OK("GET /status", "").Text("pending"), "0")
	equal(t, bundle(s, `"query": "peanut"`).Text("degraded.*"), "")
}

func TestAnEmbedderThatIsDownCostsNoVectors(t *testing.T) {
	s := start(t)
	s.Model.Fail(errors.New("connection refused"))
	remember(s, `{"id": "a", "text": "snack almond"}`)
	for range 5 {
		equal(t, s.Service.Settle(t.Context(), nil) != nil, true)
	}
	b := bundle(s, `"query": "almond"`)
	shows(t, b.Text("text"), "almond")
	shows(t, b.Text("degraded.*"), "embedder_unavailable", "connection refused", "vectors_pending: 1")
	shows(t, s.OK("GET /status", "").Text("degraded.*"), "connection refused")

	s.Model.Fail(nil)
	s.Settle()
	equal(t, s.Model.Embedded(), calibration+1)
	equal(t, s.OK("GET /status", "").Text("degraded.*"), "")
}

func TestAnEmbedderThatHangsIsNotWaitedFor(t *testing.T) {
	s := start(t)
	remember(s, `{"text": "snack almond"}`)
	s.Settle()
	defer s.Model.Hang()()
	b := bundle(s, `"query": "almond"`)
	shows(t, b.Text("text"), "almond")
	shows(t, b.Text("degraded.*"), "embedder_unavailable", "no answer within")
}

func TestVectorsFollowInTheBackground(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t, func(o *dossier.Options) { o.Manual = false })
	remember(s, many(300, func(i int) string { return fmt.Sprintf(`{"text": "note %d"}`, i) }))
	for s.OK("GET /status", "").Text("pending") != "0" {
		equal(t, found(s, `"query": "note", "limit": 1`) != "", true)
	}
	equal(t, bundle(s, `"query": "note"`).Text("degraded.*"), "")
}

func TestModelsNeverMix(t *testing.T) {
	s := start(t)
	remember(s, many(600, func(i int) string { return fmt.Sprintf(`{"id": "n%d", "text": "note %[1]d"}`, i) }))
	s.Settle()
	next := embedtest.New("next")
	_, err := dossier.Open(t.Context(), dossier.Options{Data: s.Options.Data, Model: next})
	shows(t, fmt.Sprint(err), "stand-in", "dossier reindex --embed next")

	// A change that is cut short leaves the old model answering, and goes on where it stopped.
	ctx, cancel := context.WithCancel(t.Context())
	err = s.ChangeModel(ctx, "", next, func(done, _ int64) {
		if equal(t, bundle(s, `"query": "note 7"`).Text("degraded.*"), ""); done > 0 {
			cancel()
		}
	})
	equal(t, errors.Is(err, context.Canceled), true)
	equal(t, s.OK("GET /status", "").Text("embedder"), "stand-in")

	remember(s, `{"id": "late", "text": "a late arrival"}`)
	equal(t, s.ChangeModel(t.Context(), "", next, func(_, _ int64) {}), nil)
	equal(t, next.Embedded(), calibration+601)
	status := s.OK("GET /status", "")
	equal(t, status.Text("embedder")+" "+status.Text("pending"), "next 0")
	b := bundle(s, `"query": "late arrival"`)
	equal(t, b.Text("buckets.memory.items.0.id")+b.Text("degraded.*"), "late")
}

func TestADamagedIndexIsRebuiltWithTheSameAnswers(t *testing.T) {
	s := start(t)
	remember(s, many(300, func(i int) string { return fmt.Sprintf(`{"text": "note %d on topic%d"}`, i, i%7) }))
	s.Settle()
	want := bundle(s, `"query": "topic3 note", "budget": 300`).Text("text")
	s.Stop()
	eachFile(t, s, func(path string, content []byte) {
		if strings.Contains(strings.TrimPrefix(path, s.Options.Data), "index") {
			equal(t, os.WriteFile(path, content[:len(content)/2], 0o600), nil)
		}
	})
	s.Open()
	equal(t, bundle(s, `"query": "topic3 note", "budget": 300`).Text("text"), want)
}

func TestRewritesDoNotGrowTheFiles(t *testing.T) {
	s := start(t)
	size := func() (bytes int) {
		s.Stop()
		eachFile(t, s, func(_ string, content []byte) { bytes += len(content) })
		s.Open()
		return bytes
	}
	var early int
	for round := range 40 {
		remember(s, many(100, func(i int) string {
			return fmt.Sprintf(`{"id": "n%d", "text": "draft%d %s"}`, i, round, strings.Repeat("filler ", 40))
		}))
		s.Settle()
		if found(s, `"query": "filler"`); round == 9 {
			early = size()
		}
	}
	if late := size(); late > early*3/2 {
		t.Errorf("%d bytes after 10 rounds, and %d after 40", early, late)
	}
}

func TestAReplicaSeesEachChangeInItsNextRead(t *testing.T) {
	a := start(t)
	b := servicetest.Start(t, func(o *dossier.Options) { o.Data = a.Options.Data })
	for round := range 3 {
		word := fmt.Sprint("word", round)
		remember(a, `{"id": "u", "text": %q}`, word)
		fact := recordIn(a, "t", `{"kind": "task", "text": "task-%s"}`, word)[0]
		equal(t, found(b, `"query": %q`, word), "u")
		shows(t, bundle(b, `"trace": "t"`).Text("text"), "task-"+word)
		a.OK("DELETE /memory/units?id=u", "")
		a.OK("DELETE /evidence/refs/"+fact, "")
		equal(t, found(b, `"query": %q`, word)+bundle(b, `"trace": "t"`).Text("text"), "")
	}
}

func TestReindexSaysWhichIndexesItCouldNotReach(t *testing.T) {
	a := start(t)
	b := servicetest.Start(t, func(o *dossier.Options) { o.Data = a.Options.Data })
	remember(a, `{"id": "u", "text": "kiln"}`)
	for _, want := range []int{1, 0} {
		inUse, err := a.Reindex(t.Context(), func(_, _ int64) {})
		equal(t, fmt.Sprint(inUse, err, found(a, `"query": "kiln"`)), fmt.Sprint(want, nil, "u"))
		b.Stop()
	}
}
