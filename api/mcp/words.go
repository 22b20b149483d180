package mcp

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// pageBytes keeps a reply within what clients pass on to their model.
const pageBytes = 20_000

// wordBundle adds what the envelope holds beside its text: the refs of history, and what weakened it.
func wordBundle(b *dossier.Bundle) string {
	text := b.Text
	if text == "" {
		text = "Nothing in memory bears on that.\n"
	}
	var refs []string
	for _, item := range slices.Concat(b.Buckets.Memory.Items, b.Buckets.Golden.Items) {
		refs = append(refs, fmt.Sprintf("%s=%s", item.Cite, item.Ref))
	}
	if len(refs) > 0 {
		text += "Refs: " + strings.Join(refs, " ") + "\n"
	}
	for _, reason := range b.Degraded {
		if !strings.HasPrefix(reason, "trace_empty") { // as each day's is at first
			text += "Degraded: " + reason + "\n"
		}
	}
	return text
}

// wordRecord gives a page of a record: its fields as JSON, and then its text as it was written.
func wordRecord(r dossier.Record, page int) (string, error) {
	var text string
	switch r := r.(type) {
	case *dossier.FactRecord:
		text, r.Text = r.Text, ""
	case *dossier.UnitRecord:
		text, r.Text = r.Text, ""
	case *dossier.Bundle:
		return pageOf(r.Text, page)
	}
	fields, err := json.Marshal(r, json.Deterministic(true))
	if err != nil {
		return "", err
	}
	return pageOf(string(fields)+"\n"+text, page)
}

func pageOf(text string, page int) (string, error) {
	pages := max((len(text)+pageBytes-1)/pageBytes, 1)
	if err := record.CheckCount("page", page, pages); err != nil {
		return "", err
	}
	edge := func(page int) int {
		at := min(page*pageBytes, len(text))
		for at < len(text) && !utf8.RuneStart(text[at]) {
			at--
		}
		return at
	}
	if text = text[edge(page-1):edge(page)]; pages > 1 {
		text += fmt.Sprintf("\n(page %d of %d)", page, pages)
	}
	return text, nil
}
