// Package llmtest is a scripted model server for tests. It speaks both providers' protocols.
package llmtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

// What every answer says that it took.
const (
	InputTokens  = 100
	OutputTokens = 10
)

// Request is what the server was sent.
type Request struct {
	Header http.Header
	Body   gjson.Result
}

// Prompt joins the text of the messages.
func (r Request) Prompt() string { return strings.Join(r.texts("messages.#.content"), "\n") }

// Tools names the tools on offer.
func (r Request) Tools() []string { return r.texts("tools.#.function.name") }

func (r Request) texts(path string) (texts []string) {
	for _, value := range r.Body.Get(path).Array() {
		texts = append(texts, value.Str)
	}
	return texts
}

// Turn is one answer.
type Turn struct {
	Text  string
	Calls []llm.Call
	// Status, if given, is sent with Text as the whole body. It asks for no wait before a retry.
	Status int
	// Cut ends the reply at its token limit, and Hang gives none until the caller leaves.
	Cut, Hang bool
	// From, if given, makes the answer from the request.
	From func(Request) Turn
}

// Say answers with text.
func Say(text string) Turn { return Turn{Text: text} }

// Call answers with one tool call.
func Call(name, arguments string) Turn {
	return Turn{Calls: []llm.Call{{Name: name, Arguments: record.JSON(arguments)}}}
}

// Server gives its turns in order. A request past the last fails the test.
type Server struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	script   []Turn
	requests []Request
}

// Start serves until the test ends.
func Start(t testing.TB, script ...Turn) *Server {
	s := &Server{t: t, script: script}
	web := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(web.Close)
	s.URL = web.URL
	return s
}

// Profile reaches the server by a provider's protocol.
func (s *Server) Profile(provider llm.Provider) llm.Profile {
	return llm.Profile{Provider: provider, Model: "scripted", BaseURL: s.URL}
}

// Then adds turns to the script.
func (s *Server) Then(turns ...Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, turns...)
}

// Requests lists what the server was sent so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) next(r Request) (turn Turn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requests = append(s.requests, r); len(s.script) == 0 {
		s.t.Errorf("the model's script has no answer for request %d: %.500s", len(s.requests), r.Prompt())
		return Turn{Status: http.StatusBadRequest, Text: "the script has ended"}
	}
	turn, s.script = s.script[0], s.script[1:]
	return turn
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a caller that has left sees no answer
	request := Request{r.Header, gjson.ParseBytes(body)}
	turn := s.next(request)
	if turn.From != nil {
		turn = turn.From(request)
	}
	switch {
	case turn.Hang:
		<-r.Context().Done()
	case turn.Status != 0:
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(turn.Status)
		_, _ = io.WriteString(w, turn.Text)
	default:
		_ = json.NewEncoder(w).Encode(turn.answer(strings.HasSuffix(r.URL.Path, "/api/chat")))
	}
}

type object = map[string]any

func (t Turn) answer(ollama bool) object {
	reason, calls := "stop", []object{}
	if t.Cut {
		reason = "length"
	}
	for _, call := range t.Calls {
		var arguments any = string(call.Arguments)
		if ollama {
			arguments = call.Arguments
		}
		calls = append(calls, object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": arguments}})
	}
	message := object{"role": "assistant", "content": t.Text, "tool_calls": calls}
	if ollama {
		return object{"message": message, "done": true, "done_reason": reason, "prompt_eval_count": InputTokens, "eval_count": OutputTokens}
	}
	return object{
		"choices": []object{{"message": message, "finish_reason": reason}},
		"usage":   object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens},
	}
}
