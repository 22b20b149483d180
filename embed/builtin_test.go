package embed

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/dossier/dossier/embed/internal/bert"
)

func (m *tiny) open(t *testing.T) Model {
	t.Helper()
	return open(t, "builtin:"+m.save(t), Options{Cache: t.TempDir()})
}

func wantVector(t *testing.T, got []float32, want []float64) {
	t.Helper()
	if len(got) != len(want) || math.Abs(dot(got, got)-1) > 1e-5 || cosine(got, want) < 0.998 {
		t.Fatalf("got %d numbers of length %v, at cosine %v to the reference", len(got), math.Sqrt(dot(got, got)), cosine(got, want))
	}
}

func TestBuiltinMatchesReference(t *testing.T) {
	model := newTiny(1)
	for _, text := range []string{"disk", "the deploy failed : the disk is full", strings.Repeat("the disk is full ", 25)} {
		want := sum(model.states(text)...)
		for _, model.dtype = range []safetensors.DType{safetensors.F32, safetensors.F16, safetensors.BF16} {
			wantVector(t, query(t, model.open(t), text), want)
		}
	}
}

func TestBuiltinHonoursSettings(t *testing.T) {
	mean := func(states [][]float64) []float64 { return sum(states...) }
	first := func(states [][]float64) []float64 { return states[0] }
	greatest := func(states [][]float64) []float64 {
		for _, state := range states {
			for i, v := range state {
				states[0][i] = max(states[0][i], v)
			}
		}
		return states[0]
	}
	for name, c := range map[string]struct {
		file, content, query, passage string
		pool                          func([][]float64) []float64
	}{
		"cls":     {"1_Pooling/config.json", `{"pooling_mode_cls_token": true}`, "disk is full", "disk is full", first},
		"max":     {"1_Pooling/config.json", `{"pooling_mode": "max"}`, "disk is full", "disk is full", greatest},
		"window":  {"sentence_bert_config.json", "\uFEFF{\"max_seq_length\": 4}\r\n", "disk is", "disk is", mean},
		"casing":  {"tokenizer_config.json", `{"do_lower_case": false, "model_max_length": 1e30}`, "Disk is full", "Disk is full", mean},
		"prompts": {"config_sentence_transformers.json", `{"prompts": {"query": "query: ", "document": "passage: "}}`, "query : disk is full", "passage : disk is full", mean},
	} {
		t.Run(name, func(t *testing.T) {
			model := newTiny(1)
			model.files[c.file] = c.content
			m := model.open(t)
			wantVector(t, query(t, m, "Disk is full"), c.pool(model.states(c.query)))
			wantVector(t, passages(t, m, "Disk is full")[0], c.pool(model.states(c.passage)))
			if v := query(t, m, " \n"); v != nil {
				t.Error("blank text has a vector")
			}
		})
	}
}

func TestBuiltinRefusesOtherModels(t *testing.T) {
	for want, change := range map[string]func(*tiny){
		`architecture is "mpnet"`: func(m *tiny) { m.files["config.json"].(object)["model_type"] = "mpnet" },
		"impossible sizes":        func(m *tiny) { m.files["config.json"].(object)["num_attention_heads"] = 0 },
		"has the shape":           func(m *tiny) { m.files["config.json"].(object)["num_hidden_layers"] = 1 << 40 },
		"has no weights":          func(m *tiny) { m.files["config.json"].(object)["vocab_size"] = 5 },
		"Dense module":            func(m *tiny) { m.files["modules.json"] = []object{{"type": "models.Dense"}} },
		"its pooling":             func(m *tiny) { m.files["1_Pooling/config.json"] = object{"pooling_mode_lasttoken": true} },
		"not BERT's WordPiece":    func(m *tiny) { m.files["tokenizer.json"] = `{"model": {"type": "Unigram", "vocab": [["a", 0]]}}` },
		"reading config.json":     func(m *tiny) { m.files["config.json"] = "{" },
		"Git LFS pointer":         func(m *tiny) { m.files["model.safetensors"] = "version 1\noid sha256:00\nsize 9\n" },
	} {
		model := newTiny(1)
		change(model)
		m, err := Open("builtin:"+model.save(t), Options{Cache: t.TempDir()})
		if err == nil {
			err = errors.Join(m.Wait(t.Context()), m.Close())
		}
		wantError(t, err, want)
	}
}

func TestVectorIgnoresBatchAndThreads(t *testing.T) {
	m := newTiny(1).open(t)
	var texts []string
	for _, n := range []int{40, 1, 7, 2, 29, 3} {
		texts = append(texts, strings.Repeat("the disk is full ", n))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		for i, vector := range passages(t, m, texts...) {
			if vector == nil || !slices.Equal(vector, query(t, m, texts[i])) {
				t.Errorf("text %d differs on %d threads", i, threads)
			}
		}
	}
}

func TestFolderIsNamedByItsContents(t *testing.T) {
	one, moved, other := newTiny(1).open(t).Name(), newTiny(1).open(t).Name(), newTiny(2).open(t).Name()
	if one != moved || one == other {
		t.Errorf("the same weights are %s and %s; others are %s", one, moved, other)
	}
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	spec, o := "builtin:"+newTiny(1).save(t), Options{Cache: t.TempDir()}
	embed := func() []float32 {
		m := open(t, spec, o)
		defer func() { must(t, m.Close()) }()
		return query(t, m, "disk")
	}
	want := embed()
	paths, _ := filepath.Glob(filepath.Join(o.Cache, "*"+bert.Extension))
	data, err := os.ReadFile(paths[0])
	must(t, err)
	flipped := slices.Clone(data)
	flipped[len(data)-100] ^= 0x40
	for _, damaged := range [][]byte{nil, data[:len(data)/2], flipped} {
		write(t, paths[0], damaged)
		if !slices.Equal(embed(), want) {
			t.Errorf("a damaged cache of %d bytes changed the vector", len(damaged))
		}
	}
}

func TestCancelAndCloseEndTheWork(t *testing.T) {
	m, backlog := newTiny(1).open(t), slices.Repeat([]string{"the disk is full"}, 1e6)
	must(t, m.Wait(t.Context()))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := m.Passages(ctx, backlog)
	wantError(t, err, "canceled")

	ended := make(chan error)
	go func() {
		_, err := m.Passages(t.Context(), backlog)
		ended <- err
	}()
	query(t, m, "disk")
	must(t, m.Close())
	wantError(t, <-ended, "closed")
	_, err = m.Query(t.Context(), "disk")
	wantError(t, err, "closed")
}
