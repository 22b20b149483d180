package api_test

import (
	"testing"

	"github.com/dossier/dossier/internal/servicetest"
)

func TestTheDocumentAndTheServerAgreeOnWhatIsAbsent(t *testing.T) {
	t.Parallel()
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	document := s.OK("GET /openapi.json", "")
	for field, want := range map[string]string{"Fact.properties.status.type.*": "string null", "Fact.properties.kind.type": "string", "Hits.properties.hits.type": "array"} {
		if got := document.Text("components.schemas." + field); got != want {
			t.Errorf("%s is %q, want %q", field, got, want)
		}
	}
	for _, field := range []string{"status", "source", "step"} {
		for value, want := range map[string]int{`null`: 200, `""`: 422} {
			if r := s.Call("POST /evidence/facts", `{"trace": "t", "facts": [{"kind": "call", %q: %s}]}`, field, value); r.Status != want {
				t.Errorf("%s of %s gave %d, want %d", field, value, r.Status, want)
			}
		}
	}
}
