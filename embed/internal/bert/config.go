package bert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dossier/dossier/embed/internal/wordpiece"
)

// config is all that a model needs beside its weights and vocabulary.
type config struct {
	Width, Heads, Inner, Layers, Words int
	Window                             int   // in tokens
	Outliers                           []int // dimensions of the state that are never rounded
	Epsilon                            float32
	Pooling                            string
	Prompts                            [2]string // by Role
	Rules                              wordpiece.Rules
}

const (
	poolMean  = "mean"
	poolFirst = "cls"
	poolMax   = "max"
)

// ErrUnsupported marks a model that no second try will make work.
var ErrUnsupported = errors.New("the built-in embedder runs sentence-transformers BERT models with WordPiece and safetensors weights; serve others as ollama:MODEL or openai:MODEL")

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), ErrUnsupported)
}

// readConfig reads everything but the weights, so that a model is refused before they are fetched.
func readConfig(f Folder) (c config, vocabulary []string, err error) {
	for _, read := range []func(Folder) error{c.readArchitecture, c.readModules, c.readPooling, c.readPrompts} {
		if err := read(f); err != nil {
			return c, nil, err
		}
	}
	vocabulary, err = c.readTokenizer(f)
	return c, vocabulary, err
}

func (c *config) readArchitecture(f Folder) error {
	file := struct {
		Type       string  `json:"model_type"`
		Activation string  `json:"hidden_act"`
		Position   string  `json:"position_embedding_type"`
		Width      int     `json:"hidden_size"`
		Heads      int     `json:"num_attention_heads"`
		Inner      int     `json:"intermediate_size"`
		Layers     int     `json:"num_hidden_layers"`
		Words      int     `json:"vocab_size"`
		Positions  int     `json:"max_position_embeddings"`
		Epsilon    float32 `json:"layer_norm_eps"`
	}{Activation: "gelu", Position: "absolute", Epsilon: 1e-12}
	switch err := f.require(architectureFile, &file); {
	case err != nil:
		return err
	case file.Type != "bert":
		return unsupported("its architecture is %q", file.Type)
	case file.Position != "absolute":
		return unsupported("its positions are %q", file.Position)
	case !strings.HasPrefix(file.Activation, "gelu"):
		return unsupported("its activation is %q", file.Activation)
	case min(file.Width, file.Heads, file.Inner, file.Layers, file.Words, file.Positions) < 1 || file.Width%file.Heads != 0:
		return unsupported("%s gives impossible sizes", architectureFile)
	}
	c.Width, c.Heads, c.Inner, c.Layers, c.Words = file.Width, file.Heads, file.Inner, file.Layers, file.Words
	c.Window, c.Epsilon = file.Positions, file.Epsilon
	return nil
}

func (c *config) readModules(f Folder) error {
	var modules []struct{ Type string }
	if err := f.require(modulesFile, &modules); err != nil {
		return err
	}
	for _, module := range modules {
		kind := module.Type[strings.LastIndex(module.Type, ".")+1:]
		if !slices.Contains([]string{"Transformer", "Pooling", "Normalize"}, kind) {
			return unsupported("it has a %s module", kind)
		}
	}
	return nil
}

// A root of the length is only a scale, which normalising removes.
var poolings = map[string]string{
	"mean": poolMean, "mean_tokens": poolMean, "mean_sqrt_len_tokens": poolMean,
	"cls": poolFirst, "cls_token": poolFirst,
	"max": poolMax, "max_tokens": poolMax,
}

func (c *config) readPooling(f Folder) error {
	var file map[string]any
	if err := f.require(poolingFile, &file); err != nil {
		return err
	}
	var modes []string
	for key, value := range file {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && value == true {
			modes = append(modes, mode)
		} else if key == "pooling_mode" {
			modes = append(modes, fmt.Sprint(value))
		}
	}
	if c.Pooling = poolings[strings.Join(modes, "+")]; c.Pooling == "" {
		return unsupported("its pooling is %q", modes)
	}
	if file["include_prompt"] == false && c.Pooling != poolFirst {
		return unsupported("its pooling leaves out the prompt")
	}
	return nil
}

func (c *config) readPrompts(f Folder) error {
	var file struct {
		Prompts map[string]string
		Default string `json:"default_prompt_name"`
	}
	err := f.optional(promptsFile, &file)
	p := file.Prompts
	c.Prompts[Query] = cmp.Or(p["query"], p[file.Default], f.Prompts[Query])
	c.Prompts[Passage] = cmp.Or(p["document"], p["passage"], p["corpus"], p[file.Default], f.Prompts[Passage])
	return err
}
