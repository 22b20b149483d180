package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// inert writes whole texts so that they cannot drive a terminal, or hide words from a reviewer.
type inert struct{ to io.Writer }

func (w inert) Write(text []byte) (int, error) {
	_, err := io.WriteString(w.to, escaped(string(text)))
	return len(text), err
}

type inertError struct{ error }

func (e inertError) Error() string { return escaped(e.error.Error()) }

// escaped spells out control and invisible characters as JSON would, so JSON keeps its meaning.
func escaped(text string) string {
	var out strings.Builder
	for _, r := range text {
		// Some scripts, and emoji, need the two joiners.
		if r == '\n' || r == '\t' || unicode.Is(unicode.Join_Control, r) || !unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

func standing(c record.StoredCard) string {
	parts := []string{string(c.State)}
	if c.Serving != nil && c.Serving.Hash != c.Hash {
		parts = append(parts, fmt.Sprintf("v%d serves", c.Serving.Version))
	}
	for _, flag := range c.Flags {
		parts = append(parts, string(flag))
	}
	return strings.Join(parts, ", ")
}

func reach(c record.StoredCard) string {
	if c.AppWide {
		return "(whole app)"
	}
	return oneLine(c.Scope, 40)
}

func headline(c record.Card) string { return oneLine(cmp.Or(c.Title, c.Text), 70) }

// sheet is labelled values. A value's further lines are indented, so that none can pass for a label.
type sheet struct{ strings.Builder }

func (s *sheet) row(label, format string, args ...any) {
	if value := strings.TrimSpace(strings.ReplaceAll(fmt.Sprintf(format, args...), "\r\n", "\n")); value != "" {
		fmt.Fprintf(s, "%-10s %s\n", label, strings.ReplaceAll(value, "\n", "\n           "))
	}
}

func (s *sheet) version(label string, v record.CardVersion) {
	s.WriteString("\n")
	s.row(label, "version %d, by %s on %s", v.Version, v.Author, v.Time.Date())
	s.row("hash", "%s", v.Hash)
	s.row("kind", "%s", v.Kind)
	s.row("title", "%s", v.Title)
	s.row("when", "%s", v.When)
	s.row("text", "%s", v.Text)
	s.row("steps", "%s", strings.Join(v.Steps, ", "))
	s.row("consumers", "%s", strings.Trim(fmt.Sprint(v.Consumers), "[]"))
	if !v.Expires.IsZero() {
		s.row("expires", "%s", v.Expires)
	}
}

// describeCard gives all that a reviewer needs: the wordings, the evidence and the cards like it.
func describeCard(c *console, service *dossier.Service, card *record.StoredCard) (string, error) {
	var s sheet
	u := card.Usage
	s.row("card", "%s: %s", card.ID, standing(*card))
	s.row("scope", "%s", reach(*card))
	s.row("usage", "bundles %d, traces %d (%d ok, %d failed), recurrences %d", u.Bundles, u.Traces, u.OK, u.Failed, u.Recurrences)
	if card.Serving != nil && card.Serving.Hash != card.Hash {
		s.version("serving", *card.Serving)
	}
	s.version("latest", card.CardVersion)
	for _, ref := range card.Sources {
		source, err := service.Lookup(c.ctx, dossier.RefRequest{Ref: ref.String()})
		if err != nil && record.CodeOf(err) != record.CodeNotFound {
			return "", err
		}
		s.row("source", "%s  %s", ref, oneLine(gist(source), 200))
	}
	for _, r := range card.Reviews {
		s.row("review", "version %d %s by %s on %s  %s", r.Version, r.State, r.Reviewer, r.Time.Date(), r.Note)
	}
	similar, err := service.SimilarCards(c.ctx, dossier.SimilarRequest{IDRequest: dossier.IDRequest{ID: card.ID.String()}})
	for _, other := range similar.Cards {
		s.row("similar", "%.2f  %s  %s  %s", other.Score, other.ID, other.State, headline(other.Card))
	}
	return s.String(), err
}

func gist(source dossier.Record) string {
	switch r := source.(type) {
	case *dossier.FactRecord:
		return fmt.Sprintf("%s %s: %s", r.Step, r.Kind, cmp.Or(r.Text, string(r.Data)))
	case *dossier.UnitRecord:
		return cmp.Or(r.Trace, r.Time.Date()) + ": " + r.Text
	case *dossier.TraceRecord:
		return "trace " + r.Name
	}
	return "(erased, or out of reach)"
}
