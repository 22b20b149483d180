package embed

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/dossier/dossier/embed/internal/bert"
)

// The default model is pinned, so that its vectors are the same everywhere.
const (
	defaultModel       = "sentence-transformers/all-MiniLM-L6-v2"
	defaultRevision    = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
	defaultFingerprint = "57ce214ff730b351"
)

var defaultChecksums = map[string]string{
	"1_Pooling/config.json":             "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23",
	"config.json":                       "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
	"config_sentence_transformers.json": "061ca9d39661d6c6d6de5ba27f79a1cd5770ea247f8d46412a68a498dc5ac9f3",
	"model.safetensors":                 "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
	"modules.json":                      "84e40c8e006c9b1d6c122e02cba9b02458120b5fb0c87b746c41e0207cf642cf",
	"sentence_bert_config.json":         "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7",
	"tokenizer.json":                    "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
	"tokenizer_config.json":             "acb92769e8195aabd29b7b2137a9e6d6e25c476a4f15aa4355c233426c61576b",
}

var repoPattern = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)

// A source is where a built-in model comes from: a folder, or else a repository on the hub.
type source struct {
	id     string // the repository, or "folder@" and a fingerprint
	folder bert.Folder
}

func findSource(name string) (source, error) {
	path := name
	// Shells leave a tilde after a colon alone.
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		path = filepath.Join(home, name[2:])
	}
	switch info, err := os.Stat(path); {
	case name == defaultModel:
		return source{id: name}, nil
	case err == nil && info.IsDir():
		return folderSource(path)
	case repoPattern.MatchString(name):
		return source{id: name, folder: bert.Folder{Prompts: undeclaredPrompts(name)}}, nil
	}
	return source{}, errors.New("that is neither a folder nor a Hugging Face OWNER/NAME")
}

// folderSource names a folder by its contents: it may move, but not change.
func folderSource(path string) (source, error) {
	folder := bert.Folder{Path: path}
	fingerprint, err := folder.Fingerprint()
	if fingerprint == defaultFingerprint {
		return source{defaultModel, folder}, nil
	}
	return source{"folder@" + fingerprint, folder}, err
}

// E5 models need prompts, but say so only in their model cards.
func undeclaredPrompts(repo string) [2]string {
	if strings.HasPrefix(repo, "intfloat/e5-") {
		return [2]string{bert.Query: "query: ", bert.Passage: "passage: "}
	}
	return [2]string{}
}

func (s source) isLocal() bool { return s.folder.Path != "" }

// packedPath is where the converted model is kept.
func (s source) packedPath(cache string) (string, error) {
	if cache == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("there is no cache folder for the embedding model: %w", err)
		}
		cache = filepath.Join(user, "dossier", "models")
	}
	return filepath.Join(cache, filepath.FromSlash(s.id)+bert.Extension), nil
}

// install converts a model, and renames it into place so that no reader sees a part of it.
func install(folder bert.Folder, path string) error {
	data, err := bert.Convert(folder)
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.tmp")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err := errors.Join(err, file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// check refuses a folder that cannot work, unless it is known to have worked.
func (s source) check(cache string) error {
	path, _ := s.packedPath(cache)
	if _, err := os.Stat(path); err == nil || !s.isLocal() {
		return nil
	}
	return bert.Check(s.folder)
}
