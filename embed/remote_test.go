package embed

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const secretKey = "sk-test-0123456789"

// An answer is a status and, for 200, vectors.
type answer func(ctx context.Context, texts []string) (int, [][]float32)

// byLength gives each text a vector from which its length can be read.
func byLength(_ context.Context, texts []string) (status int, vectors [][]float32) {
	for _, text := range texts {
		vectors = append(vectors, []float32{float32(len(text)), 1})
	}
	return http.StatusOK, vectors
}

func lengths(vectors [][]float32) []int {
	found := make([]int, len(vectors))
	for i, v := range vectors {
		if v != nil {
			found[i] = int(v[0]/v[1] + 0.5)
		}
	}
	return found
}

// eachRemote runs a test against both protocols.
func eachRemote(t *testing.T, respond answer, test func(*testing.T, Model)) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		status, vectors := respond(r.Context(), request.Input)
		if r.URL.Path != "/api/embed" && (r.URL.Path != "/v1/embeddings" || r.Header.Get("Authorization") != "Bearer "+secretKey) {
			status = http.StatusNotFound
		}
		var data []object
		for i, vector := range slices.Backward(vectors) {
			data = append(data, object{"index": i, "embedding": vector})
		}
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(object{"embeddings": vectors, "data": data, "error": "no, " + r.Header.Get("Authorization")})
	}))
	defer server.Close()
	t.Setenv("OLLAMA_HOST", server.URL)
	t.Setenv("OPENAI_BASE_URL", server.URL+"/v1/")
	t.Setenv("OPENAI_API_KEY", secretKey+"\n")
	for _, kind := range []string{"ollama", "openai"} {
		t.Run(kind, func(t *testing.T) {
			m := open(t, kind+":some-model", Options{})
			_ = m.Wait(t.Context())
			test(t, m)
		})
	}
}

func TestRemoteKeepsOrder(t *testing.T) {
	eachRemote(t, byLength, func(t *testing.T, m Model) {
		texts, want := []string{" \n", strings.Repeat("x ", 1<<17), "a " + strings.Repeat("f0", 5000) + " b"}, []int{0, maxTextBytes, 204}
		for n := range 3 * remoteBatch {
			texts, want = append(texts, strings.Repeat("x", n)), append(want, n)
		}
		vectors := passages(t, m, texts...)
		if got := lengths(vectors); !slices.Equal(got, want) || dot(vectors[5], vectors[5]) > 1.001 {
			t.Errorf("got %v, want %v, each of length 1", got, want)
		}
	})
}

func TestRefusedTextDoesNotBlockItsBatch(t *testing.T) {
	eachRemote(t, func(ctx context.Context, texts []string) (int, [][]float32) {
		switch {
		case slices.Contains(texts, "poison"):
			return http.StatusInternalServerError, nil
		case slices.ContainsFunc(texts, func(text string) bool { return len(text) > 300 }):
			return http.StatusBadRequest, nil
		}
		return byLength(ctx, texts)
	}, func(t *testing.T, m Model) {
		if got := lengths(passages(t, m, "a", "poison", "abc", strings.Repeat("a,", 500))); !slices.Equal(got, []int{1, 0, 3, 250}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestServerTroubleIsNotBlamedOnTexts(t *testing.T) {
	override(t, &shortestPause, time.Millisecond)
	var status atomic.Int32
	eachRemote(t, func(ctx context.Context, texts []string) (int, [][]float32) {
		if code := status.Load(); code != 0 {
			return int(code), nil
		}
		return byLength(ctx, texts)
	}, func(t *testing.T, m Model) {
		for _, code := range []int32{400, 401, 404, 429, 500, 503} {
			status.Store(code)
			_, err := m.Passages(t.Context(), []string{"a", "b"})
			wantError(t, err, m.Name())
			if message := fmt.Sprint(err, m.Ready()); strings.Contains(message, secretKey) {
				t.Errorf("the key is in %q", message)
			}
			eventually(t, func() bool { return m.Ready() != nil })
			status.Store(0)
			eventually(t, func() bool { return m.Ready() == nil })
		}
	})
}

func TestRemoteRepliesAreChecked(t *testing.T) {
	for want, vectors := range map[string][][]float32{
		"0 vectors for 2": nil, "1 vectors for 2": {{1, 2}}, "no vector": {{1, 2}, {}}, "3 numbers after one of 2": {{1, 2, 3}, {1, 2, 3}},
	} {
		eachRemote(t, func(ctx context.Context, texts []string) (int, [][]float32) {
			if len(texts) == 1 {
				return byLength(ctx, texts)
			}
			return http.StatusOK, vectors
		}, func(t *testing.T, m Model) {
			_, err := m.Passages(t.Context(), []string{"a", "b"})
			wantError(t, err, want)
		})
	}
}

func TestRemoteHasADeadline(t *testing.T) {
	override(t, &remoteTimeout, 10*time.Millisecond)
	eachRemote(t, func(ctx context.Context, _ []string) (int, [][]float32) {
		<-ctx.Done()
		return http.StatusOK, nil
	}, func(t *testing.T, m Model) {
		_, err := m.Query(t.Context(), "a")
		wantError(t, err, "deadline exceeded")
	})
}

func TestSlowBatchIsSplit(t *testing.T) {
	override(t, &remoteTimeout, 500*time.Millisecond)
	eachRemote(t, func(ctx context.Context, texts []string) (int, [][]float32) {
		if len(texts) > 1 {
			<-ctx.Done()
		}
		return byLength(ctx, texts)
	}, func(t *testing.T, m Model) {
		if got := lengths(passages(t, m, "a", "abc")); !slices.Equal(got, []int{1, 3}) {
			t.Errorf("got %v", got)
		}
	})
}

func TestOpenAISettingsAreChecked(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	for base, want := range map[string]string{"": "set OPENAI_API_KEY", "localhost:8080": "must be a URL"} {
		t.Setenv("OPENAI_BASE_URL", base)
		_, err := Open("openai:some-model", Options{})
		wantError(t, err, want)
	}
}
