// Package embed turns text into vectors, in process or on a server.
//
// Every vector has length 1. Opening a model never blocks, and a model that is
// missing says what to do about it, so the caller can carry on by keyword.
package embed

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
)

// Model is one vector space, safe for concurrent use.
//
// A nil vector with no error means that the model cannot read that text, now
// or later: it is blank, in a script outside the vocabulary, or refused for
// good by the server. An error means that a later try may succeed.
type Model interface {
	// Name identifies the vector space. It is known before any download.
	Name() string
	// Ready is nil once the model can embed; else it says what is missing and the cure.
	Ready() error
	// Wait blocks until the first attempt to load or download has ended, and reports as Ready does.
	Wait(ctx context.Context) error
	// Query embeds a search at once. It waits for a load from disk, never for a download.
	Query(ctx context.Context, text string) ([]float32, error)
	// Passages embeds texts to be searched, one vector each. It gives way to Query and Hold.
	Passages(ctx context.Context, texts []string) ([][]float32, error)
	// Hold says that a request is being served: Passages steps aside until release.
	Hold() (release func())
	// Close stops any download and frees the model.
	Close() error
}

// Options are the settings of the built-in embedder.
type Options struct {
	// Cache is the folder for models. The default is in the user's cache folder.
	Cache string
	// Progress, if set, is told how a download is going.
	Progress io.Writer
}

// Open returns at once with the model that spec names: builtin,
// builtin:OWNER/NAME, builtin:FOLDER, ollama:MODEL, openai:MODEL, or none,
// which gives a nil Model.
func Open(spec string, o Options) (Model, error) {
	kind, name, _ := strings.Cut(spec, ":")
	switch {
	case spec == "none":
		return nil, nil
	case spec == "builtin":
		return openBuiltin(defaultModel, o)
	case kind == "builtin" && name != "":
		return openBuiltin(name, o)
	case kind == "ollama" && name != "":
		return openOllama(name), nil
	case kind == "openai" && name != "":
		return openOpenAI(name)
	}
	return nil, fmt.Errorf("unknown embedder %q: use builtin, builtin:OWNER/NAME, builtin:FOLDER, ollama:MODEL, openai:MODEL or none", spec)
}

// normalise scales vector to length 1 in place, or returns nil if it has no direction.
func normalise(vector []float32) []float32 {
	var squares float64
	for _, v := range vector {
		squares += float64(v) * float64(v)
	}
	if squares == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return nil
	}
	length := math.Sqrt(squares)
	for i, v := range vector {
		vector[i] = float32(float64(v) / length)
	}
	return vector
}

// Portable gives a spec that opens the same model from any working folder.
func Portable(spec string) string {
	if folder, ok := strings.CutPrefix(spec, "builtin:"); ok {
		if info, err := os.Stat(folder); err == nil && info.IsDir() {
			if path, err := filepath.Abs(folder); err == nil {
				return "builtin:" + path
			}
		}
	}
	return spec
}
