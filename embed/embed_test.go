package embed

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dossier/dossier/embed/embedtest"
)

var _ Model = (*embedtest.Model)(nil)

func TestMain(m *testing.M) {
	// Idle connections outlive the tests.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("net/http.(*http2ClientConn).readLoop"),
		goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

// override changes a duration until the models that the test opens later are closed.
func override(t *testing.T, setting *time.Duration, value time.Duration) {
	old := *setting
	*setting = value
	t.Cleanup(func() { *setting = old })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got the error %v, want one with %q", err, part)
	}
}

func open(t testing.TB, spec string, o Options) Model {
	t.Helper()
	m, err := Open(spec, o)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func query(t testing.TB, m Model, text string) []float32 {
	t.Helper()
	vector, err := m.Query(t.Context(), text)
	must(t, err)
	return vector
}

func passages(t testing.TB, m Model, texts ...string) [][]float32 {
	t.Helper()
	vectors, err := m.Passages(t.Context(), texts)
	must(t, err)
	return vectors
}

// eventually polls for a change that happens in the background.
func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for tick := time.Tick(time.Millisecond); !holds(); <-tick {
		must(t, ctx.Err())
	}
}

func cosine[A, B float32 | float64](a []A, b []B) float64 {
	return dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b))
}

func TestSpecs(t *testing.T) {
	if m, err := Open("none", Options{}); m != nil || err != nil {
		t.Errorf("none gave %v, %v", m, err)
	}
	for spec, want := range map[string]string{
		"": "use builtin", "bert": "use builtin", "ollama": "ollama:MODEL", "openai:": "openai:MODEL", "builtin:": "builtin:FOLDER",
		"builtin:./no/such": "neither a folder", "builtin:../up": "neither a folder", "builtin:" + t.TempDir(): "config.json",
	} {
		_, err := Open(spec, Options{Cache: t.TempDir()})
		wantError(t, err, want)
	}
}

func TestVectorsWithNoDirectionAreNil(t *testing.T) {
	for _, vector := range [][]float32{nil, {0, 0}, {1, float32(math.NaN())}, {1, float32(math.Inf(1))}} {
		if got := normalise(vector); got != nil {
			t.Errorf("%v became %v", vector, got)
		}
	}
}

func TestStandIn(t *testing.T) {
	m := embedtest.New("a")
	v := passages(t, m, "the disk is full", "Disk full!", "a quiet evening", "超时")
	if near, far := dot(v[0], v[1]), dot(v[0], v[2]); near < 0.6 || far > 0.2 || v[3] != nil {
		t.Errorf("near %v, far %v, Chinese %v", near, far, v[3])
	}
	m.Fail(errClosed)
	_, err := m.Query(t.Context(), "disk")
	wantError(t, err, "closed")
}
