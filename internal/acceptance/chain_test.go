package acceptance

import (
	"bytes"
	"testing"

	"github.com/dossier/dossier/internal/chain"
	"github.com/dossier/dossier/internal/db"
)

func TestChainsStayWholeThroughAnErasure(t *testing.T) {
	s := startKeywordsOnly(t)
	refs := recordIn(s, "t", `{"kind": "task", "text": "one"}, {"kind": "call", "text": "two"}`)
	recordIn(s, "t", `{"kind": "outcome"}`)
	s.OK("DELETE /evidence/refs/"+refs[1], "")

	record, err := db.Open(t.Context(), s.Options.Data)
	if err != nil {
		t.Fatal(err)
	}
	defer record.Close()
	follow := func(links, head string) (bodies []string) {
		var salt, digest, stored, computed []byte
		var body string
		equal(t, record.Read(t.Context(), func(tx *db.Tx) error {
			for err := range tx.Each(links, nil, &salt, &digest, &body) {
				equal(t, err, nil)
				equal(t, body == "" && salt == nil || bytes.Equal(chain.Digest(salt, []byte(body)), digest), true)
				computed, bodies = chain.Extend(computed, digest), append(bodies, body)
			}
			_, err := tx.Get(head, nil, &stored)
			return err
		}), nil)
		equal(t, bytes.Equal(computed, stored), true)
		return bodies
	}
	facts := follow("SELECT salt, digest, body FROM facts ORDER BY num", "SELECT head FROM traces")
	events := follow("SELECT salt, digest, body FROM audit ORDER BY num", "SELECT audit_head FROM scopes WHERE name = 'default'")
	if len(facts) != 3 || facts[1] != "" || len(events) != 3 {
		t.Fatalf("facts %q, events %q", facts, events)
	}
	shows(t, events[2], `{"identity":{"actor":"admin","app":"default","scope":"default"},"event":"ref.erased","status":"ok","ok":true`, `"payload":{`)
}
