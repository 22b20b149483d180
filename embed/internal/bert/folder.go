package bert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	architectureFile      = "config.json"
	modulesFile           = "modules.json"
	poolingFile           = "1_Pooling/config.json"
	promptsFile           = "config_sentence_transformers.json"
	sentenceFile          = "sentence_bert_config.json"
	tokenizerFile         = "tokenizer.json"
	tokenizerSettingsFile = "tokenizer_config.json"

	// WeightsFile is the one large file of a model.
	WeightsFile = "model.safetensors"
)

var allFiles = []string{architectureFile, modulesFile, poolingFile, promptsFile, sentenceFile, tokenizerFile, tokenizerSettingsFile, WeightsFile}

// A Folder is a model as sentence-transformers saves it.
type Folder struct {
	Path string
	// Fetch, if set, puts a file in the folder just before it is read.
	// Its error is fs.ErrNotExist if the model has no such file.
	Fetch func(name string) error
	// Prompts, by Role, serve when the model's files name none.
	Prompts [2]string
}

// Fingerprint sums every file that Convert reads. It tells models apart at the
// speed of memory, as a start needs; it is no defence against forgery.
func (f Folder) Fingerprint() (string, error) {
	first, second := crc32.NewIEEE(), crc32.New(crc32.MakeTable(crc32.Castagnoli))
	for _, name := range allFiles {
		if err := f.copyTo(io.MultiWriter(first, second), name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return fmt.Sprintf("%08x%08x", first.Sum32(), second.Sum32()), nil
}

func (f Folder) copyTo(w io.Writer, name string) error {
	file, err := os.Open(filepath.Join(f.Path, name))
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

// find returns the path of a file that the model must have.
func (f Folder) find(name string) (path string, err error) {
	path = filepath.Join(f.Path, name)
	if f.Fetch != nil {
		err = f.Fetch(name)
	} else {
		_, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: %w", err, ErrUnsupported)
	}
	return path, err
}

func (f Folder) require(name string, v any) error {
	path, err := f.find(name)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), v); err != nil {
		return fmt.Errorf("reading %s: %w", name, err)
	}
	return nil
}

func (f Folder) optional(name string, v any) error {
	if err := f.require(name, v); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
