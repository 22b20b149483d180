package api_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
	"github.com/dossier/dossier/internal/servicetest"
)

func holding(s *servicetest.Server, token string) *servicetest.Server {
	other := *s
	other.Token = token
	return &other
}

func signInCode(t *testing.T, s *servicetest.Server) string {
	t.Helper()
	code, err := s.SignInCode(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return code
}

func openSession(t *testing.T, s *servicetest.Server) *servicetest.Server {
	t.Helper()
	return holding(s, holding(s, "").OK("POST /console/session", `{"code": %q}`, signInCode(t, s)).Text("token"))
}

func answers(t *testing.T, s *servicetest.Server, want int, request, body string, args ...any) {
	t.Helper()
	if r := s.Call(request, body, args...); r.Status != want {
		t.Errorf("%s gave %d, want %d: %s", request, r.Status, want, r.Body)
	}
}

func TestCodeWorksOnceAndBriefly(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	code, late := signInCode(t, s), signInCode(t, s)
	answers(t, holding(s, code), http.StatusUnauthorized, "GET /caller", "")
	session := s.OK("POST /console/session", `{"code": %q}`, code).Text("token")
	s.Pass(dossier.CodeLife)
	for _, spent := range []string{code, late, session, servicetest.AdminToken} {
		answers(t, s, http.StatusUnauthorized, "POST /console/session", `{"code": %q}`, spent)
	}
	fresh := signInCode(t, s)
	s.OK("POST /console/session", `{"code": %q}`, fresh)
	answers(t, s, http.StatusUnauthorized, "POST /console/session", `{"code": %q}`, fresh)
}

func TestSessionEnds(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	first, second := openSession(t, s), openSession(t, s)
	first.OK("DELETE /console/session", "")
	answers(t, first, http.StatusUnauthorized, "GET /caller", "")
	second.OK("GET /caller", "")
	s.Pass(dossier.SessionLife)
	answers(t, second, http.StatusUnauthorized, "GET /caller", "")
}

func TestSessionReviewsAndErasesAndNoMore(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	erase := "DELETE /evidence/refs/" + s.OK("POST /memory/units", `{"units": [{"text": "A note."}]}`).Text("refs.0")
	card := s.OK("POST /golden/cards", `{"kind": "pattern", "text": "A lesson."}`)
	answers(t, s.As(`{"role": "review"}`), http.StatusForbidden, erase, "")

	session := openSession(t, s)
	session.OK("POST /golden/cards/"+card.Text("id")+"/approve", `{"hash": %q}`, card.Text("hash"))
	session.OK(erase, "")
	answers(t, session, http.StatusForbidden, "POST /tokens", `{"role": "admin"}`)
	answers(t, session, http.StatusForbidden, "POST /memory/units", `{"units": [{"text": "A note."}]}`)
	answers(t, session, http.StatusForbidden, "DELETE /scopes?scope=default", "")
}

func TestLocalTokenIsNoWayToASession(t *testing.T) {
	s := servicetest.Start(t, servicetest.KeywordsOnly)
	if _, err := s.EnsureTokens(t.Context()); err != nil {
		t.Fatal(err)
	}
	saved, err := os.ReadFile(filepath.Join(s.Options.Data, dossier.TokenFile))
	if err != nil {
		t.Fatal(err)
	}
	local := holding(s, strings.TrimSpace(string(saved)))
	card := local.OK("POST /golden/cards", `{"kind": "pattern", "text": "A lesson."}`)
	answers(t, local, http.StatusUnauthorized, "POST /console/session", `{"code": %q}`, local.Token)
	answers(t, local, http.StatusForbidden, "POST /tokens", `{"role": "review"}`)
	answers(t, local, http.StatusForbidden, "POST /golden/cards/"+card.Text("id")+"/approve", `{"hash": %q}`, card.Text("hash"))
	answers(t, local, http.StatusForbidden, "POST /golden/decisions", `{"decisions": [{"id": %q, "hash": %q, "state": "approved"}]}`, card.Text("id"), card.Text("hash"))
	writer, err := s.Authenticate(t.Context(), local.Token)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := writer.SignInCode(t.Context()); err == nil {
		t.Error("a write token made a sign-in code")
	}
}

// The requests go straight to the handler, so their names are never resolved.
func TestOtherOriginsAndHostsGetNothing(t *testing.T) {
	handler := api.Handler(servicetest.Start(t, servicetest.KeywordsOnly).Service, "Dossier.example:8443")
	for _, c := range []struct {
		host   string
		header http.Header
		want   int
	}{
		{"127.0.0.1:7411", nil, http.StatusOK},
		{"[::1]:7411", nil, http.StatusOK},
		{"192.0.2.7", nil, http.StatusOK},
		{"dossier.example", nil, http.StatusOK},
		{"localhost:7411", http.Header{"Origin": {"http://localhost:7411"}}, http.StatusOK},
		{"localhost:7411", http.Header{"Sec-Fetch-Site": {"cross-site"}, "Sec-Fetch-Dest": {"document"}}, http.StatusOK},
		{"localhost:7411", http.Header{"Sec-Fetch-Site": {"cross-site"}, "Sec-Fetch-Dest": {"iframe"}}, http.StatusForbidden},
		{"localhost:7411", http.Header{"Sec-Fetch-Site": {"same-site"}}, http.StatusForbidden},
		{"localhost:7411", http.Header{"Origin": {"http://localhost:3000"}}, http.StatusForbidden},
		{"localhost:7411", http.Header{"Origin": {"null"}}, http.StatusForbidden},
		{"rebound.example:7411", http.Header{"Sec-Fetch-Site": {"same-origin"}}, http.StatusForbidden},
		{"localhost.rebound.example", nil, http.StatusForbidden},
		{"127.0.0.1.rebound.example", nil, http.StatusForbidden},
	} {
		for _, path := range []string{"/console/", "/console/main.js", "/healthz", "/status"} {
			r, w := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil), httptest.NewRecorder()
			r.Host = c.host
			maps.Copy(r.Header, c.header)
			r.Header.Set("Authorization", "Bearer "+servicetest.AdminToken)
			if handler.ServeHTTP(w, r); w.Code != c.want {
				t.Errorf("%s%s with %v gave %d, want %d", c.host, path, c.header, w.Code, c.want)
			}
		}
	}
}
