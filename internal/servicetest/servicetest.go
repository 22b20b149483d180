// Package servicetest runs a real service for tests, and calls it over HTTP as a
// client would. Only the embedder and the clock are stand-ins.
package servicetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
	"github.com/dossier/dossier/embed/embedtest"
)

// AdminToken is the token that a Server starts with.
const AdminToken = "admin-token-of-the-tests"

// Server is a service on a scratch folder. It does its background work only in Settle.
type Server struct {
	*dossier.Service
	Options dossier.Options
	Model   *embedtest.Model
	URL     string
	// Token goes with each call.
	Token string

	t     testing.TB
	http  *httptest.Server
	clock *atomic.Int64
}

// Start serves until the test ends. Its clock starts at noon on 2027-01-02, and each reading moves it a little.
func Start(t testing.TB, configure ...func(*dossier.Options)) *Server {
	t.Helper()
	s := &Server{t: t, Model: embedtest.New("stand-in"), Token: AdminToken, clock: new(atomic.Int64)}
	s.clock.Store(time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC).UnixMicro())
	s.Options = dossier.Options{
		Data: t.TempDir(), Model: s.Model, AdminToken: AdminToken, Manual: true,
		Clock: func() time.Time { return time.UnixMicro(s.clock.Add(1)) },
	}
	for _, change := range configure {
		change(&s.Options)
	}
	s.Open()
	t.Cleanup(s.Stop)
	return s
}

// KeywordsOnly configures a server with no embedder.
func KeywordsOnly(o *dossier.Options) { o.Model, o.Embed = nil, "none" }

// Open starts a server that was stopped.
func (s *Server) Open() {
	s.t.Helper()
	var err error
	if s.Service, err = dossier.Open(s.t.Context(), s.Options); err != nil {
		s.t.Fatal(err)
	}
	s.http = httptest.NewServer(api.Handler(s.Service))
	s.URL = s.http.URL
}

// Stop shuts the server down.
func (s *Server) Stop() {
	s.http.Close()
	if err := s.Close(); err != nil {
		s.t.Error(err)
	}
}

// Pass moves the clock on.
func (s *Server) Pass(d time.Duration) { s.clock.Add(d.Microseconds()) }

// Settle does the background work that is due.
func (s *Server) Settle() {
	s.t.Helper()
	if err := s.Service.Settle(s.t.Context(), nil); err != nil {
		s.t.Fatal(err)
	}
}

// As gives the server as the holder of a new token sees it. The grant is the body of POST /tokens.
func (s *Server) As(grant string) *Server {
	s.t.Helper()
	other := *s
	other.Token = s.OK("POST /tokens", grant).Text("token")
	return &other
}

// Call sends a request such as "GET /status". A body is a format, whose %q verbs write JSON strings.
func (s *Server) Call(request, body string, args ...any) Reply {
	s.t.Helper()
	if len(args) > 0 {
		body = Format(body, args...)
	}
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+s.Token)
	response, err := s.http.Client().Do(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	r := Reply{Status: response.StatusCode, Header: response.Header}
	if r.Body, err = io.ReadAll(response.Body); err != nil {
		s.t.Fatal(err)
	}
	return r
}

// OK is Call for a request that must succeed.
func (s *Server) OK(request, body string, args ...any) Reply {
	s.t.Helper()
	r := s.Call(request, body, args...)
	if r.Status != http.StatusOK {
		s.t.Fatalf("%s gave %d: %.500s", request, r.Status, r.Body)
	}
	return r
}

// Format is fmt.Sprintf, except that %q writes a JSON string.
func Format(format string, args ...any) string {
	quoted := make([]any, len(args))
	for i, arg := range args {
		quoted[i] = arg
		if text, ok := arg.(string); ok {
			quoted[i] = jsonString(text)
		}
	}
	return fmt.Sprintf(format, quoted...)
}

type jsonString string

func (s jsonString) Format(f fmt.State, verb rune) {
	if verb != 'q' {
		_, _ = io.WriteString(f, string(s))
		return
	}
	encoded, _ := json.Marshal(string(s))
	_, _ = f.Write(encoded)
}

// Reply is a response, read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// All gives the values at a path such as "hits.*.id" or "refs.0", as text.
func (r Reply) All(path string) []string {
	decoder := json.NewDecoder(bytes.NewReader(r.Body))
	decoder.UseNumber()
	var root any
	_ = decoder.Decode(&root) // a body that is not JSON has no values
	texts := []string{}
	for _, value := range descend(root, strings.Split(path, ".")) {
		texts = append(texts, fmt.Sprint(value))
	}
	return texts
}

// Text gives the values at a path, with spaces between them.
func (r Reply) Text(path string) string { return strings.Join(r.All(path), " ") }

func descend(value any, path []string) (found []any) {
	if len(path) == 0 && value != nil {
		return []any{value}
	}
	switch value := value.(type) {
	case map[string]any:
		return descend(value[path[0]], path[1:])
	case []any:
		for i, element := range value {
			if path[0] == "*" || path[0] == strconv.Itoa(i) {
				found = append(found, descend(element, path[1:])...)
			}
		}
	}
	return found
}
