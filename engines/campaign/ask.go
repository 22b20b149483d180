package campaign

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

const (
	maxAsk    = 8 << 10
	askPrompt = "The next message is a person's request, as a JSON string. Name the steps below whose results it asks for. " +
		"What those need runs by itself. If no step fits, name none.\n"
)

// propose asks the app's model which goals a request in words means. The model chooses only among the askable steps.
func propose(ctx context.Context, a *app.App, req StartRequest) (goals []string, used llm.Usage, err error) {
	prompt, names := askPrompt, []string{}
	for _, s := range a.Askable() {
		prompt, names = prompt+fmt.Sprintf("\n%s: %s", s.Name, strings.TrimSpace(s.Description)), append(names, s.Name)
	}
	quoted, notText := jsontext.AppendQuote(nil, redact.Text(req.Ask))
	switch {
	case len(names) == 0:
		return nil, used, record.Invalid("ask", "has no step to choose from; mark some with askable: true in %s", app.File)
	case len(req.Goals) > 0:
		return nil, used, record.Invalid("ask", "chooses the goals, and some are named already; give one or the other")
	case len(req.Ask) > maxAsk || notText != nil || strings.TrimSpace(req.Ask) == "":
		return nil, used, record.Invalid("ask", "is blank, not UTF-8 or over %d KiB; say in a few sentences what you want", maxAsk>>10)
	}
	client, err := a.Client(a.Ask.Model)
	if err != nil {
		return nil, used, unread(err)
	}
	choices, _ := json.Marshal(names) // they are checked names
	reply, err := client.Chat(ctx, llm.Request{
		Messages: []llm.Message{{Role: llm.System, Text: prompt}, {Role: llm.User, Text: string(quoted)}},
		// The client refuses a reply that does not fit, so no other step can come back.
		Schema: fmt.Appendf(nil, `{"type":"object","properties":{"goals":{"type":"array","items":{"type":"string","enum":%s}}},"required":["goals"],"additionalProperties":false}`, choices),
	})
	var proposal struct {
		Goals []string `json:"goals"`
	}
	if err := record.First(err, json.Unmarshal([]byte(reply.Text), &proposal)); err != nil {
		return nil, used, unread(err)
	}
	if len(proposal.Goals) == 0 {
		return nil, used, record.Invalid("ask", "matches no step, so nothing ran; ask for what one of these does: %s", strings.Join(names, ", "))
	}
	return slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(proposal.Goals, name) }), reply.Usage, nil
}

func unread(err error) error {
	return record.Refuse(record.CodeUnavailable, "ask", "could not be turned into goals, so nothing ran (%v); try again, or name the goals", err)
}
