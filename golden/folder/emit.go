package folder

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// These files are written by hand, as goccy's encoder does not read back every text the same.
var (
	plainForm = regexp.MustCompile(`^\pL([^:#]|:[^ :#])*$`)
	keyword   = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
	// A block's first line sets its indent, and editors strip the spaces that end a line.
	blockForm = regexp.MustCompile(`^\S(.*\S)?(\n+.*\S)*\n?$`)
)

type document struct{ strings.Builder }

// field writes nothing for an absent value.
func (d *document) field(name, value string) {
	if value != "" {
		fmt.Fprintf(d, "%s: %s\n", name, inline(value))
	}
}

// prose writes a block where it can: that needs no escapes, and a diff of it goes by line.
func (d *document) prose(name, text string) {
	if inline(text) == text || !blockForm.MatchString(text) || !visible(strings.ReplaceAll(text, "\n", "")) {
		d.field(name, text)
		return
	}
	header := "|-"
	if strings.HasSuffix(text, "\n") {
		header = "|"
	}
	fmt.Fprintf(d, "%s: %s\n", name, header)
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\n"), "\n") {
		fmt.Fprintln(d, strings.TrimRight("  "+line, " "))
	}
}

func writeList[T any](d *document, name string, values []T) {
	if len(values) > 0 {
		fmt.Fprintf(d, "%s:\n", name)
	}
	for _, value := range values {
		fmt.Fprintf(d, "  - %s\n", inline(fmt.Sprint(value)))
	}
}

// inline quotes all but the plainest text. Go's escapes are YAML's too.
func inline(text string) string {
	if plainForm.MatchString(text) && visible(text) && !keyword.MatchString(text) && !strings.HasSuffix(text, " ") {
		return text
	}
	return strconv.Quote(text)
}

func visible(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}

func (f *file) emit() string {
	var d document
	d.field("key", f.key)
	d.field("scope", f.scope)
	if f.appWide {
		d.WriteString("app_wide: true\n")
	}
	d.field("kind", string(f.Kind))
	d.field("title", f.Title)
	d.prose("when", f.When)
	d.prose("text", f.Text)
	writeList(&d, "steps", f.Steps)
	writeList(&d, "consumers", f.Consumers)
	writeList(&d, "sources", f.Sources)
	if !f.Expires.IsZero() {
		d.field("expires", f.Expires.String())
	}
	return d.String()
}

func (c contents) emitIndex() string {
	var d document
	d.WriteString("# Written by `dossier cards export`. An import reads every card file, listed here or not.\n")
	d.field("app", c.App)
	d.field("scope", c.Scope)
	d.field("origin", c.origin)
	d.WriteString("cards:\n")
	for _, f := range c.files {
		d.field("  - file", f.path)
		d.field("    title", f.Title[:len(strings.ToValidUTF8(f.Title[:min(len(f.Title), 200)], ""))])
		d.field("    digest", f.digest())
	}
	return d.String()
}
