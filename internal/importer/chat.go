package importer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// roles gives the usual name of each role.
var roles = map[string]string{
	"user": "user", "human": "user", "assistant": "assistant", "model": "assistant", "ai": "assistant", "gpt": "assistant", "bot": "assistant",
	"tool": "tool", "function": "tool", "system": "system", "developer": "system",
}

var sources = map[string]record.Source{"user": record.User, "assistant": record.Model, "tool": record.Observed}

// isMessage wants a known role and something said, as a table of staff has its developers and models too.
func (r *reading) isMessage(row *row) bool {
	role := strings.ToLower(row.find("role").text())
	if roles[role] == "" || row.find("memory") != nil || len(r.Text) > 1 {
		return false
	}
	return row.find("content", "parts", "text", "message", "toolcalls", "functioncall") != nil || len(r.Text) == 1 && role != "developer"
}

// isToolItem knows the calls and reasoning that OpenAI's Responses API lists between messages.
func isToolItem(row *row) bool {
	return slices.Contains([]string{"function_call", "function_call_output", "reasoning"}, row.find("type").text()) && row.find("role", "text") == nil
}

func (r *reading) said(message *row) *cell {
	return message.find(append([]string{"parts"}, r.names("text")...)...)
}

// conversation takes a list of messages, which inherit what is said of the whole.
func (r *reading) conversation(row *row) error {
	var whole draft
	if row.use("system").text() != "" {
		r.skip("system prompts", row.line)
	}
	row.use("tools")
	own, err := r.ownText(row)
	if err != nil {
		return err
	}
	if err := r.describe(row, &whole); err != nil {
		return err
	}
	if whole.Group = cmp.Or(whole.Group, whole.ID); whole.Group == "" {
		whole.Group = r.chatName(opening(row.messages))
	}
	if whole.Seq = nil; own != "" {
		opener := whole
		opener.Text = own
		if err := r.emit(row.line, opener); err != nil {
			return err
		}
	}
	whole.Author = ""
	for _, message := range row.messages {
		err := r.message(message, whole)
		if bad, ok := errors.AsType[lineError](err); ok {
			err = r.bad(bad)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ownText gives what a conversation says of itself, such as a ticket's description.
func (r *reading) ownText(row *row) (string, error) {
	if row.find(r.names("text")...) == nil {
		return "", nil
	}
	return r.textOf(row)
}

// chatName names a conversation with no id. Most files hold one; any others go by their opening, which stays when more is said.
func (r *reading) chatName(opening string) string {
	if r.nth("chat") == "chat" {
		return "chat"
	}
	return r.nth("chat-" + digest(redact.Text(opening)))
}

func opening(messages []*row) string {
	for _, m := range messages {
		if roles[strings.ToLower(m.find("role").text())] != "system" {
			said, _ := partsOf(m.find("parts", "content", "text")) // taking the message names any fault
			return said.text()
		}
	}
	return ""
}

func (r *reading) message(row *row, d draft) error {
	r.rows++ // so that a message with no text is a bad record, and not a file of another kind
	given := row.use("role").text()
	role := cmp.Or(roles[strings.ToLower(given)], given)
	if role == "system" {
		r.skip("system prompts", row.line)
		return nil
	} else if isToolItem(row) {
		r.skip(notText, row.line)
		return nil
	}
	calls := len(row.use("toolcalls", "functioncall").list()) > 0
	content := r.said(row)
	if content != nil {
		content.used = true
	} else if !calls {
		return r.noText(row, r.names("text"))
	}
	said, err := partsOf(content)
	if err != nil {
		return lineError{row.line, errors.New(content.name + " is neither text nor a list of parts; write it as one of those")}
	}
	if d.Text = said.text(); calls || said.others {
		r.skip(notText, row.line)
	} else if d.Text == "" {
		r.skip("records with no text", row.line)
	}
	if d.Text == "" {
		return nil
	}
	if said.fromTool {
		role = "tool"
	}
	d.Author, d.Source = cmp.Or(row.use("name").text(), role), cmp.Or(sources[role], d.Source)
	if err := r.describe(row, &d); err != nil {
		return err
	}
	if d.Group == "" && *row.list == "" {
		*row.list = r.chatName(d.Text)
	}
	if d.Group == "" {
		d.Group = *row.list
	}
	// Each conversation may number its messages from 1.
	if d.ID != "" {
		d.ID = d.Group + "/" + d.ID
	}
	return r.emit(row.line, d)
}

const notText = "tool calls, images and other parts that are not text"

type parts struct {
	texts            []string
	fromTool, others bool
}

func (p parts) text() string { return strings.Join(p.texts, "\n\n") }

func partsOf(content *cell) (p parts, err error) {
	if content == nil || content.value == nil {
		return parts{texts: []string{content.text()}}, nil
	}
	err = p.add(content.value)
	return p, err
}

func (p *parts) add(content jsontext.Value) error {
	switch content.Kind() {
	case '[':
		var list []jsontext.Value
		err := json.Unmarshal(content, &list)
		for i := 0; err == nil && i < len(list); i++ {
			err = p.add(list[i])
		}
		return err
	case '{':
		var part struct {
			Type    string         `json:"type"`
			Thought bool           `json:"thought"`
			Text    jsontext.Value `json:"text"`
			Content jsontext.Value `json:"content"`
		}
		if err := json.Unmarshal(content, &part); err != nil {
			return err
		}
		if part.Type == "tool_result" && part.Content.Kind() != '{' {
			p.fromTool = true
			return p.add(part.Content)
		}
		if part.Text.Kind() == '"' && part.Type != "reasoning" && !part.Thought {
			return p.add(part.Text)
		}
		p.others = true
	default:
		if text := (&cell{value: content}).text(); text != "" {
			p.texts = append(p.texts, text)
		}
	}
	return nil
}
