package acceptance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/dossier/dossier"

// layers lists the packages from the top down. An entry covers the packages beneath
// its path too, unless they have their own.
var layers = [][]string{
	{"bench", "cmd", "internal/acceptance", "internal/servicetest"},
	{"api"},
	{"engines", "internal/doctor", "internal/importer"},
	{"."},
	{"bucket"},
	{"bucket/ledger", "bucket/memory", "selector"},
	{"golden"},
	{"internal/probe"},
	{"internal/rank", "internal/compare"},
	{"contentstore", "vectorstore", "embed"},
	{"internal", "fixtures"},
	{"record"},
}

func layerOf(path string) int {
	for path = strings.TrimPrefix(strings.TrimPrefix(path, module), "/"); ; path = path[:max(strings.LastIndex(path, "/"), 0)] {
		if path == "" {
			return slices.IndexFunc(layers, func(l []string) bool { return l[0] == "." })
		}
		if i := slices.IndexFunc(layers, func(l []string) bool { return slices.Contains(l, path) }); i >= 0 || !strings.Contains(path, "/") {
			return i
		}
	}
}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatal("go list:", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		if layerOf(paths[0]) < 0 {
			t.Errorf("%s has no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
		}
	}
}
