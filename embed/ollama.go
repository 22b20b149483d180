package embed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/envconfig"
)

func openOllama(model string) Model {
	client := api.NewClient(envconfig.Host(), http.DefaultClient)
	cure := fmt.Sprintf("check that Ollama runs at OLLAMA_HOST, and run `ollama pull %s`", model)
	return openRemote("ollama:"+strings.TrimSuffix(model, ":latest"), cure, func(ctx context.Context, texts []string) ([][]float32, error) {
		// Like the built-in model, read a long text's first window.
		reply, err := client.Embed(ctx, &api.EmbedRequest{Model: model, Input: texts, Truncate: new(true)})
		if status, ok := errors.AsType[api.StatusError](err); ok {
			return nil, statusError{status.StatusCode, status.ErrorMessage}
		} else if err != nil {
			return nil, err
		}
		return reply.Embeddings, nil
	})
}
