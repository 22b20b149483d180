package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/record"
)

// originTag holds the path of a unit's file, and marks the unit as an import's.
const originTag = "imported_from"

// aliases lists the names that each field of a unit goes by, the likeliest first.
var aliases = map[string][]string{
	"text":       {"text", "content", "memory", "body", "pagecontent", "message", "answer", "description", "note", "notes", "comment"},
	"id":         {"id", "uuid", "messageid"},
	"title":      {"title", "subject", "question", "summary"},
	"author":     {"author", "authors", "speaker", "sender", "actorid", "from", "user", "username"},
	"time":       {"time", "timestamp", "datetime", "date", "updatedat", "updated", "createdat", "created", "createtime"},
	"group":      {"group", "conversationid", "conversation", "threadid", "thread", "sessionid", "session", "chatid"},
	"seq":        {"seq"},
	"source":     {"source"},
	"pinned":     {"pinned"},
	"supersedes": {"supersedes"},
	"expires":    {"expires", "expiresat", "expirationdate"},
}

var fieldNames = slices.Sorted(maps.Keys(aliases))

// A row is a record as any format gives it: an object, a line of a table, or front matter.
type row struct {
	line     int
	cells    []cell
	messages []*row  // not nil for a conversation
	list     *string // the group of the messages in its list or table, once one has named it
}

// A cell has a JSON value, or else the text of a table's cell, whose type is yet to be told.
type cell struct {
	name, key string
	value     jsontext.Value
	raw       string
	used      bool
}

// keyOf makes "Created At" and created_at one name.
func keyOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-:*", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// text gives a string without its quotes and outer space, and any other value as it is written.
func (c *cell) text() string {
	switch {
	case c == nil || c.value.Kind() == 'n':
		return ""
	case c.value == nil:
		return strings.TrimSpace(c.raw)
	case c.value.Kind() == '"':
		text, _ := jsontext.AppendUnquote(nil, c.value) // the decoder has checked it
		return strings.TrimSpace(string(text))
	}
	return string(c.value)
}

// list gives the members of a list, or the parts of a text between commas or semicolons.
func (c *cell) list() (members []string) {
	var values []jsontext.Value
	if json.Unmarshal([]byte(c.text()), &values) != nil {
		for _, part := range strings.FieldsFunc(c.text(), func(r rune) bool { return r == ',' || r == ';' }) {
			members = append(members, strings.TrimSpace(part))
		}
	}
	for _, value := range values {
		members = append(members, (&cell{value: value}).text())
	}
	return slices.DeleteFunc(members, func(member string) bool { return member == "" })
}

// find gives the first of the named cells that is not blank, else the first that is there.
func (r *row) find(names ...string) (found *cell) {
	for _, name := range names {
		for i := range r.cells {
			if c := &r.cells[i]; c.key == name && !c.used {
				if found = cmp.Or(found, c); c.text() != "" {
					return c
				}
			}
		}
	}
	return found
}

// use finds a cell, and keeps it from becoming a tag.
func (r *row) use(names ...string) *cell {
	c := r.find(names...)
	if c != nil {
		c.used = true
	}
	return c
}

// names gives the keys of the cells that may give a field.
func (o Options) names(field string) []string {
	if column, chosen := o.Field[field]; chosen {
		return []string{keyOf(column)}
	}
	if field == "text" && len(o.Text) > 0 {
		return []string{keyOf(o.Text[0])}
	}
	return aliases[field]
}

// A draft is a unit whose id, group and tags are still those of its file.
type draft struct {
	record.Unit
	tags map[string]jsontext.Value
}

func (d draft) encodeTags(origin string) (record.JSON, error) {
	tags := make(map[string]jsontext.Value, len(d.tags)+1)
	maps.Copy(tags, d.tags)
	tags[originTag] = quote(origin)
	return json.Marshal(tags, json.Deterministic(true))
}

func quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // texts are checked as they are read
	return quoted
}

// describe fills in all but the text, over what the draft has from its conversation or file.
func (r *reading) describe(row *row, d *draft) error {
	field := func(name string) *cell { return row.use(r.names(name)...) }
	d.ID, d.Title, d.Group = wholeOf(field("id")), cmp.Or(field("title").text(), d.Title), cmp.Or(d.Group, wholeOf(field("group")))
	d.Author, d.Supersedes = cmp.Or(personOf(field("author")), d.Author), field("supersedes").list()
	// A source is as often a URL, which makes a tag.
	if c := row.find(r.names("source")...); slices.Contains(record.Sources, record.Source(strings.ToLower(c.text()))) {
		d.Source, c.used = record.Source(strings.ToLower(c.text())), true
	}
	err := record.First(r.readTime(row, d), r.readExpiry(field("expires"), d), readSeq(field("seq"), d), readPinned(field("pinned"), d), r.readTags(row, d))
	if err != nil {
		return lineError{row.line, err}
	}
	return nil
}

// wholeOf drops the ".0" that a data frame gives to whole numbers.
func wholeOf(c *cell) string {
	if whole, ok := strings.CutSuffix(c.text(), ".0"); ok && whole != "" && strings.Trim(whole, "-0123456789") == "" {
		return whole
	}
	return c.text()
}

// personOf reads a name, a list of names, or an object that has one.
func personOf(c *cell) string {
	var person struct{ Name, Username, Login, Role string }
	switch {
	case c != nil && c.value.Kind() == '[':
		return strings.Join(c.list(), ", ")
	case c != nil && c.value.Kind() == '{' && json.Unmarshal(c.value, &person, json.MatchCaseInsensitiveNames(true)) == nil:
		return cmp.Or(person.Name, person.Username, person.Login, person.Role)
	}
	return c.text()
}

func readSeq(c *cell, d *draft) error {
	if c.text() == "" {
		return nil
	}
	seq, err := strconv.ParseInt(wholeOf(c), 10, 64)
	if d.Seq = &seq; err != nil {
		return fmt.Errorf("%s is not a whole number; write one, or take none with --field seq=", c.name)
	}
	return nil
}

func readPinned(c *cell, d *draft) error {
	switch strings.ToLower(c.text()) {
	case "true", "yes", "y", "1", "x":
		d.Pinned = true
	case "false", "no", "n", "0", "":
	default:
		return errors.New(c.name + " is neither true nor false; write one of those, or take none with --field pinned=")
	}
	return nil
}
