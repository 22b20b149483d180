package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier"
)

type outputFlags struct {
	JSON bool `help:"Print the API's reply."`
}

// print writes a reply as JSON, or else the text that a person would want of it.
func (f outputFlags) print(c *console, reply any, text string) error {
	if f.JSON {
		encoded, err := json.Marshal(reply, json.Deterministic(true), jsontext.WithIndent("  "))
		if err != nil {
			return err
		}
		text = string(encoded) + "\n"
	}
	_, err := io.WriteString(c.out, text)
	return err
}

func (f outputFlags) printRefs(c *console, written dossier.Written) error {
	var text strings.Builder
	for _, ref := range written.Refs {
		fmt.Fprintln(&text, ref)
	}
	return f.print(c, written, text.String())
}

func (c *console) warn(degraded []string) {
	for _, reason := range degraded {
		c.say("degraded: %s", reason)
	}
}

// oneLine shortens stored text for a terminal, which would obey its control characters.
func oneLine(text string, most int) string {
	words := strings.FieldsFunc(text[:min(len(text), 8*most)], func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > most {
		return string(line[:most-1]) + "…"
	}
	return string(line)
}
