package wire_test

import (
	"errors"
	"testing"

	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{``, `null`, `{"facts": [{"kind": "call", "cycle": 1e400}]}`, `{"facts": [{"time": 5}]}`, `{"":`, `{} {}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, document []byte) {
		var request struct {
			record.Place
			Facts []record.Fact `json:"facts"`
			Cards []record.Card `json:"cards"`
		}
		if err := wire.Decode(document, &request); err != nil {
			if p, ok := errors.AsType[*record.Problem](err); !ok || p.Detail == "" {
				t.Errorf("%v is not a problem with a cure", err)
			}
		}
	})
}
