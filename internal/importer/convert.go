package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dossier/dossier/record"
)

// convert tells by a record's shape whether it is a conversation, a message, one of mem0's memories or a plain unit.
func (r *reading) convert(row *row) error {
	switch {
	case r.User != "" && wholeOf(row.find("userid")) != r.User:
		r.skip("records whose user_id is not that of --user", row.line)
		return nil
	case len(row.messages) > 0 || row.messages != nil && row.find(r.names("text")...) == nil:
		return r.conversation(row)
	case r.isMessage(row) || isToolItem(row):
		return r.message(row, draft{})
	case row.find("memory") != nil && row.find("hash", "userid", "agentid", "runid") != nil:
		return r.memory(row)
	}
	return r.plain(row, draft{})
}

func (r *reading) plain(row *row, d draft) error {
	text, err := r.textOf(row)
	if err != nil {
		return err
	}
	if text == "" && row.find(r.names("title")...).text() == "" {
		r.skip("records with no text", row.line)
		return nil
	}
	if err := r.describe(row, &d); err != nil {
		return err
	}
	d.Text = cmp.Or(text, d.Title)
	return r.emit(row.line, d)
}

// textOf labels each part, where the text is made of several.
func (r *reading) textOf(row *row) (string, error) {
	if len(r.Text) < 2 {
		c := row.use(r.names("text")...)
		if c == nil {
			return "", r.noText(row, r.names("text"))
		}
		if kind := c.value.Kind(); kind == '{' || kind == '[' {
			return "", lineError{row.line, errors.New(c.name + " is a list or an object; give text, or choose other keys with --text")}
		}
		return c.text(), nil
	}
	var parts []string
	for _, name := range r.Text {
		c := row.use(keyOf(name))
		if c == nil && r.format == "csv" {
			return "", r.noText(row, []string{name})
		} else if c.text() != "" {
			parts = append(parts, name+": "+c.text())
		}
	}
	return strings.Join(parts, "\n"), nil
}

func (r *reading) noText(row *row, wanted []string) error {
	var has []string
	for _, c := range row.cells[:min(len(row.cells), mostTagNames)] {
		has = append(has, c.name)
	}
	err := fmt.Errorf("there is no %s among %.300q; say which hold the text with --text", strings.Join(wanted[:min(len(wanted), 3)], " or "), has)
	if r.rows <= 1 {
		return foreign{"data files with no text", fmt.Sprintf("line %d: %v", row.line, err)}
	}
	return lineError{row.line, err}
}

// memory takes an item of mem0's get_all. A model wrote it, and it is one user's.
func (r *reading) memory(row *row) error {
	user := row.find("userid").text()
	if r.user = cmp.Or(r.user, user); user != "" && user != r.user {
		return lineError{row.line, errMixedUsers}
	}
	row.use("hash")
	row.use("score")
	return r.plain(row, draft{Unit: record.Unit{Author: user, Source: record.Model}})
}

var errMixedUsers = errors.New("this memory is another user's than those before, and one scope would show them to each other; import each with --user ID --scope ID")
