package dossier

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// noSecret refuses a secret in a name that identifies something. Masking it would
// make two such names one.
func noSecret(field, name string) error {
	if redact.Text(name) != name {
		return record.Invalid(field, "holds what looks like a secret, and is stored as it is; use a name without it")
	}
	return nil
}

func noSecrets(field string, names []string) error {
	for i, name := range names {
		if err := noSecret("", name); err != nil {
			return record.At(field, i, err)
		}
	}
	return nil
}

// cleanEach gives a redacted copy of a checked batch.
func cleanEach[T any](field string, batch []T, clean func(*T) error) ([]T, error) {
	cleaned := make([]T, len(batch))
	for i := range batch {
		cleaned[i] = batch[i]
		if err := clean(&cleaned[i]); err != nil {
			return nil, record.At(field, i, err)
		}
	}
	return cleaned, nil
}

func cleanFact(f *record.Fact) error {
	mask(&f.Text, &f.Name, &f.Step)
	f.Needs = masked(f.Needs)
	return record.First(maskJSON(&f.Data), noSecret("id", f.ID))
}

func cleanUnit(u *record.Unit) error {
	mask(&u.Text, &u.Title, &u.Author)
	return record.First(maskJSON(&u.Tags), noSecret("id", u.ID), noSecret("group", u.Group), noSecrets("supersedes", u.Supersedes))
}

func cleanCard(c *record.Card) {
	mask(&c.Title, &c.When, &c.Text)
	c.Steps = masked(c.Steps)
}

func cleanRecall(r *bucket.Recall) error {
	r.Query = strings.TrimSpace(redact.Text(r.Query))
	return record.First(noSecretIn(r.Filter), noSecrets("also_scopes", r.AlsoScopes))
}

// noSecretIn refuses a filter on a secret. Tags are stored redacted, so its answer would be wrong.
func noSecretIn(conditions record.JSON) error {
	filter, err := record.ParseFilter(conditions)
	for tag, value := range filter.Texts() {
		stated, _ := json.Marshal(map[string]string{tag: value}) // checked text always encodes
		if stored, _ := redact.JSON(stated); !bytes.Equal(stated, stored) {
			return record.Invalid("filter", "tests what looks like a secret, and tags are stored with those redacted; use another tag")
		}
	}
	return err
}

func cleanBundleRequest(r *bucket.Request) (err error) {
	mask(&r.Step)
	r.Needs, r.Explain = masked(r.Needs), masked(r.Explain)
	r.Reads, err = cleanEach("reads", r.Reads, func(read *bucket.Read) error { mask(&read.Name); return nil })
	return record.First(err, cleanRecall(&r.Recall), noSecret("trace", r.Trace))
}

func mask(texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = redact.Text(*text)
		}
	}
}

func masked(texts []string) (copies []string) {
	for _, text := range texts {
		copies = append(copies, redact.Text(text))
	}
	return copies
}

func maskJSON(value *record.JSON) (err error) {
	if len(*value) > 0 {
		*value, err = redact.JSON(*value)
	}
	return err
}
