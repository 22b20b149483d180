package embed

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dossier/dossier/embed/internal/bert"
)

// ErrNotCached says that Open would have to download a built-in model.
var ErrNotCached = errors.New("it is not in the cache")

// Inspect gives the name of the model that spec names, and what keeps it from working. It downloads and writes nothing.
func Inspect(ctx context.Context, spec string, o Options) (name string, err error) {
	if spec == "builtin" {
		spec += ":" + defaultModel
	}
	if name, ok := strings.CutPrefix(spec, "builtin:"); ok && name != "" {
		return inspectBuiltin(name, o)
	}
	model, err := Open(spec, o)
	if model == nil || err != nil {
		return "", err
	}
	return model.Name(), errors.Join(model.Wait(ctx), model.Close())
}

func inspectBuiltin(name string, o Options) (string, error) {
	s, err := findSource(name)
	if err != nil {
		return "", err
	}
	name = "builtin:" + s.id
	path, err := s.packedPath(o.Cache)
	if err != nil {
		return name, err
	}
	if transformer, err := bert.Open(path); err == nil {
		return name, transformer.Close()
	}
	if s.isLocal() {
		return name, bert.Check(s.folder)
	}
	return name, fmt.Errorf("%w, at %s", ErrNotCached, path)
}
