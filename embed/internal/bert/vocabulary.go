package bert

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/dossier/dossier/embed/internal/wordpiece"
)

type tokenizerJSON struct {
	Added []struct {
		Content string
		Special bool
	} `json:"added_tokens"`
	Normalizer struct {
		Type         string
		Lowercase    bool
		StripAccents *bool `json:"strip_accents"`
		SplitHan     bool  `json:"handle_chinese_chars"`
	}
	Model struct {
		Prefix string `json:"continuing_subword_prefix"`
		Vocab  any    // a list in other kinds of tokenizer
	}
}

func (c *config) readTokenizer(f Folder) ([]string, error) {
	var file tokenizerJSON
	if err := f.require(tokenizerFile, &file); err != nil {
		return nil, err
	}
	vocabulary, err := file.vocabulary(c.Words)
	if err != nil {
		return nil, err
	}
	c.Rules = wordpiece.Rules{SplitHan: file.Normalizer.SplitHan, Scripts: wordpiece.ScriptsOf(vocabulary)}
	for token, id := range map[string]*int32{"[CLS]": &c.Rules.Start, "[SEP]": &c.Rules.End, "[UNK]": &c.Rules.Other} {
		if *id = int32(slices.Index(vocabulary, token)); *id < 0 {
			return nil, unsupported("its vocabulary has no %s", token)
		}
	}
	return vocabulary, c.readTextSettings(f, file.Normalizer.Lowercase, file.Normalizer.StripAccents)
}

func (t *tokenizerJSON) vocabulary(words int) ([]string, error) {
	ids, ok := t.Model.Vocab.(map[string]any)
	if !ok || t.Model.Prefix != "##" || t.Normalizer.Type != "BertNormalizer" {
		return nil, unsupported("its tokenizer is not BERT's WordPiece")
	}
	for _, added := range t.Added {
		if !added.Special {
			return nil, unsupported("its tokenizer adds the token %q", added.Content)
		}
	}
	vocabulary := make([]string, len(ids))
	for token, value := range ids {
		id, ok := value.(float64)
		if !ok || id < 0 || id >= float64(words) {
			return nil, unsupported("its token %q has no weights", token)
		}
		vocabulary = append(vocabulary, make([]string, max(0, int(id)+1-len(vocabulary)))...)
		if !strings.ContainsAny(token, "\n\x00") { // these match no text, and are the packed file's separators
			vocabulary[int(id)] = token
		}
	}
	return vocabulary, nil
}

// readTextSettings applies the two files that overrule tokenizer.json.
func (c *config) readTextSettings(f Folder, lowercase bool, stripAccents *bool) error {
	settings := struct {
		Lowercase    bool    `json:"do_lower_case"`
		StripAccents *bool   `json:"strip_accents"`
		Window       float64 `json:"model_max_length"` // 1e30 for no limit
	}{lowercase, stripAccents, float64(c.Window)}
	var sentence struct {
		Lowercase bool    `json:"do_lower_case"`
		Window    float64 `json:"max_seq_length"`
	}
	if err := errors.Join(f.optional(tokenizerSettingsFile, &settings), f.optional(sentenceFile, &sentence)); err != nil {
		return err
	}
	c.Rules.Lowercase = settings.Lowercase || sentence.Lowercase
	c.Rules.StripAccents = *cmp.Or(settings.StripAccents, &settings.Lowercase)
	if c.Window = int(min(float64(c.Window), cmp.Or(sentence.Window, settings.Window))); c.Window < 3 {
		return unsupported("its window of %d tokens holds no text", c.Window)
	}
	return nil
}
