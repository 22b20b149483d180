package embed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

const maxReplyBytes = 16 << 20

// openAI speaks the embeddings call that OpenAI and many other servers offer.
type openAI struct {
	model, key string
	endpoint   *url.URL
}

func openOpenAI(model string) (Model, error) {
	base, err := url.Parse(cmp.Or(strings.TrimSpace(os.Getenv("OPENAI_BASE_URL")), "https://api.openai.com/v1"))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("OPENAI_BASE_URL must be a URL such as http://localhost:8080/v1")
	}
	o := openAI{model, strings.TrimSpace(os.Getenv("OPENAI_API_KEY")), base.JoinPath("embeddings")}
	if o.key == "" && base.Host == "api.openai.com" {
		return nil, fmt.Errorf("embedder openai:%s: set OPENAI_API_KEY, or OPENAI_BASE_URL for another server", model)
	}
	return openRemote("openai:"+model, "check the model's name, OPENAI_BASE_URL and OPENAI_API_KEY", o.send), nil
}

func (o openAI) send(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := o.post(ctx, map[string]any{"model": o.model, "input": texts})
	if err != nil {
		return nil, err
	}
	type item struct {
		Index     int
		Embedding []float32
	}
	var reply struct{ Data []item }
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("the reply is not a list of embeddings: %w", err)
	}
	// Some servers reorder the items; some leave out the index.
	slices.SortStableFunc(reply.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	vectors := make([][]float32, len(reply.Data))
	for i, item := range reply.Data {
		vectors[i] = item.Embedding
	}
	return vectors, nil
}

func (o openAI) post(ctx context.Context, payload any) ([]byte, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, o.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if o.key != "" {
		request.Header.Set("Authorization", "Bearer "+o.key)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		// The outer error quotes the URL, which may hold a key.
		return nil, fmt.Errorf("%s: %w", o.endpoint.Host, errors.Unwrap(err))
	}
	defer func() { _ = reply.Body.Close() }()
	body, err = io.ReadAll(io.LimitReader(reply.Body, maxReplyBytes))
	if reply.StatusCode != http.StatusOK {
		return nil, statusError{reply.StatusCode, o.complaint(reply.StatusCode, body)}
	}
	return body, err
}

// complaint is what the server said, less the key, which some quote whole or in part.
func (o openAI) complaint(status int, body []byte) string {
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return "the key was not accepted"
	}
	message := string(body)
	var reply struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &reply) == nil {
		message = cmp.Or(reply.Error.Message, message)
	}
	if o.key != "" {
		message = strings.ReplaceAll(message, o.key, "[key]")
	}
	return message
}
