package llm_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/internal/llm/llmtest"
	"github.com/dossier/dossier/record"
)

const key = "not-a-real-key"

var (
	hello   = llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}
	counted = llm.Request{Messages: hello.Messages, Schema: record.JSON(`{"properties": {"n": {"type": "integer"}}, "required": ["n"], "additionalProperties": false}`)}
	down    = llmtest.Turn{Status: http.StatusServiceUnavailable}
)

func eachProvider(t *testing.T, test func(*testing.T, *llmtest.Server, *llm.Client)) {
	t.Setenv("TEST_KEY", key)
	for _, provider := range []llm.Provider{llm.Ollama, llm.OpenAI} {
		t.Run(string(provider), func(t *testing.T) {
			server := llmtest.Start(t)
			profile := server.Profile(provider)
			profile.KeyEnv, profile.Temperature, profile.Prices = "TEST_KEY", new(0.0), llm.Prices{Input: 2500, Output: 25000}
			test(t, server, open(t, profile))
		})
	}
}

func open(t *testing.T, p llm.Profile) *llm.Client {
	t.Helper()
	client, err := llm.New(p)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestAToolCallAndItsResultGoRound(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, client *llm.Client) {
		server.Then(llmtest.Call("add", `{"a":1}`), llmtest.Say("```json\n{\"n\": 2}\n```"))
		req := counted
		req.Tools = []llm.Tool{{Name: "add", Parameters: record.JSON(`{"type": "object", "properties": {"a": {"type": "integer"}}}`)}, {Name: "stop"}}
		first, err := client.Chat(t.Context(), req)
		if err != nil || len(first.Calls) != 1 || first.Calls[0].Name != "add" || string(first.Calls[0].Arguments) != `{"a":1}` {
			t.Fatalf("got %+v, %v", first, err)
		}
		req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Calls: first.Calls}, llm.Message{Role: llm.ToolResult, Text: "2", Answers: first.Calls[0]})
		second, err := client.Chat(t.Context(), req)
		if want := (llm.Usage{InputTokens: 200, OutputTokens: 20, Cost: 1}); err != nil || second.Text != `{"n": 2}` || first.Usage.Plus(second.Usage) != want {
			t.Fatalf("got %+v, %v", second, err)
		}
		sent := server.Requests()[1]
		if !slices.Equal(sent.Tools(), []string{"add", "stop"}) || sent.Header.Get("Authorization") != "Bearer "+key ||
			sent.Body.Get("messages.2.tool_call_id").Str != first.Calls[0].ID || !strings.Contains(sent.Body.Raw, `"temperature":0`) ||
			!strings.Contains(sent.Body.Raw, `"required":["n"]`) {
			t.Errorf("sent %s", sent.Body.Raw)
		}
	})
}

func TestFailuresHaveClassesAndQuoteNoKey(t *testing.T) {
	busy := llmtest.Turn{Status: http.StatusTooManyRequests}
	eachProvider(t, func(t *testing.T, server *llmtest.Server, client *llm.Client) {
		for i, c := range []struct {
			want  llm.Class
			turns []llmtest.Turn
		}{
			{"", []llmtest.Turn{down, busy, llmtest.Say(`{"n": 1}`)}},
			{llm.Unavailable, []llmtest.Turn{down, down, down}},
			{llm.RateLimited, []llmtest.Turn{busy, busy, busy}},
			{llm.Unauthorized, []llmtest.Turn{{Status: http.StatusUnauthorized, Text: key[:8]}}},
			{llm.Refused, []llmtest.Turn{{Status: http.StatusNotFound, Text: `{"error": "no model for ` + key + `"}`}}},
			{llm.Refused, []llmtest.Turn{{Status: http.StatusFound}}},
			{llm.BadReply, []llmtest.Turn{{Text: `{"n": 1}`, Cut: true}}},
			{llm.BadReply, []llmtest.Turn{llmtest.Say(" ")}},
			{llm.BadReply, []llmtest.Turn{llmtest.Say("one")}},
			{llm.BadReply, []llmtest.Turn{llmtest.Say(`{"n": 1, "m": 2}`)}},
			{llm.BadReply, []llmtest.Turn{llmtest.Say(`{"n": "x", "n": 1}`)}},
		} {
			before := len(server.Requests())
			server.Then(c.turns...)
			reply, err := client.Chat(t.Context(), counted)
			if llm.ClassOf(err) != c.want || len(server.Requests())-before != len(c.turns) || err != nil && strings.Contains(err.Error(), key[:8]) {
				t.Fatalf("case %d: got %q: %v", i, llm.ClassOf(err), err)
			}
			if c.want == llm.BadReply && reply.Usage.Cost == 0 {
				t.Errorf("case %d: a refused reply cost nothing", i)
			}
		}
	})
}

func TestAHangEndsWithTheCaller(t *testing.T) {
	eachProvider(t, func(t *testing.T, server *llmtest.Server, client *llm.Client) {
		ctx, cancel := context.WithCancel(t.Context())
		server.Then(llmtest.Turn{From: func(llmtest.Request) llmtest.Turn { cancel(); return llmtest.Turn{Hang: true} }})
		if _, err := client.Chat(ctx, hello); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
	profile := llmtest.Start(t, llmtest.Turn{Hang: true}).Profile(llm.Ollama)
	profile.Timeout = 20 * time.Millisecond
	if _, err := open(t, profile).Chat(t.Context(), hello); llm.ClassOf(err) != llm.Timeout {
		t.Errorf("got %v", err)
	}
}

func TestTheBreakerOpensAndCloses(t *testing.T) {
	server := llmtest.Start(t, append(slices.Repeat([]llmtest.Turn{down}, 9), llmtest.Say("back"), llmtest.Say("again"))...)
	client, now := open(t, server.Profile(llm.OpenAI)), time.Now()
	client.SetClock(func() time.Time { return now })
	for i, want := range []llm.Class{llm.Unavailable, llm.Unavailable, llm.Unavailable, llm.BreakerOpen, "", ""} {
		if _, err := client.Chat(t.Context(), hello); llm.ClassOf(err) != want {
			t.Fatalf("call %d: got %v, want %q", i, err, want)
		} else if want == llm.BreakerOpen {
			now = now.Add(time.Minute)
		}
	}
}

func TestOllamaNeitherTruncatesNorStopsSilently(t *testing.T) {
	unfinished := llmtest.Turn{Status: http.StatusOK, Text: `{"message": {"content": "half"}}`}
	server := llmtest.Start(t, unfinished)
	profile := server.Profile(llm.Ollama)
	profile.Timeout = 450 * time.Millisecond // too short for a retry
	if reply, err := open(t, profile).Chat(t.Context(), hello); err == nil {
		t.Errorf("got %+v", reply)
	}
	if sent := server.Requests()[0].Body; sent.Get("truncate").Raw != "false" {
		t.Errorf("sent %s", sent.Raw)
	}
}

func TestASchemaReadsNoFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(path, []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	req := llm.Request{Schema: record.JSON(`{"$ref": "file://` + filepath.ToSlash(path) + `"}`)}
	if _, err := open(t, llmtest.Start(t).Profile(llm.OpenAI)).Chat(t.Context(), req); llm.ClassOf(err) != llm.Refused {
		t.Errorf("got %v", err)
	}
}

func TestOpenAIsKeyGoesToNoOtherServerUnasked(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", key)
	server := llmtest.Start(t, llmtest.Say("hi"))
	if _, err := open(t, server.Profile(llm.OpenAI)).Chat(t.Context(), hello); err != nil || server.Requests()[0].Header.Get("Authorization") != "" {
		t.Errorf("got %v after %v", err, server.Requests())
	}
}

func TestABadProfileNamesItsField(t *testing.T) {
	for field, p := range map[string]llm.Profile{
		"provider":  llm.ProfileOf("qwen3"),
		"model":     llm.ProfileOf("ollama"),
		"base_url":  {BaseURL: "localhost:8080"},
		"key_env":   {KeyEnv: key},
		"UNSET_KEY": {Provider: llm.Ollama, Model: "m", KeyEnv: "UNSET_KEY"},
	} {
		if _, err := llm.New(p); err == nil || !strings.HasPrefix(err.Error(), field) || strings.Contains(err.Error(), key) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}
