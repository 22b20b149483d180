package leaf

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/toolloop"
	"github.com/dossier/dossier/record"
)

// runHuman asks about the step's input, or else its item or the products that it needs.
func runHuman(ctx context.Context, c Call) (r Result, err error) {
	h := c.Definition.Human
	ask := dossier.Ask{Kind: dossier.QuestionKind(h.Kind), Text: strings.TrimSpace(h.Ask)}
	if ask.Subject, err = c.given(); err == nil && len(ask.Subject) == 0 && len(c.Inputs) > 0 {
		ask.Subject, err = json.Marshal(c.Inputs, json.Deterministic(true))
	}
	if err == nil && len(ask.Subject) > 0 {
		err = toolloop.Storable("input", ask.Subject, maxShown)
	}
	if err != nil {
		return r, err
	}
	if ask.Kind == dossier.AskValue && c.Definition.Schema != nil {
		ask.Schema = c.Definition.Schema.Source
	}
	answer, err := c.Lease.Ask(ctx, c.Slot.Within("human"), ask)
	switch {
	case err != nil:
		return r, err
	case !answer.Yes && ask.Kind == dossier.AskVerify:
		return r, fmt.Errorf("%s did not confirm it%s", answer.By, strings.TrimSuffix(": "+answer.Note, ": "))
	case !answer.Yes:
		return r, toolloop.Refusal(answer)
	}
	r.Log, r.Product = "Answered by "+answer.By+".", record.Fact{Source: record.User, Data: answer.Value}
	if ask.Kind != dossier.AskValue {
		r.Product.Data, err = json.Marshal(map[string]any{"yes": true, "note": answer.Note}, json.Deterministic(true))
	}
	return r, err
}
