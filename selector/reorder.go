package selector

import (
	"cmp"
	"context"
	_ "embed" // the prompt
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// Deadline is how long a bundle waits for a model whose profile gives no timeout.
const Deadline = 5 * time.Second

// These bound the prompt, and what a reply adds to a bundle's account.
const (
	offered     = maxCount
	partTokens  = 150
	reasonRunes = 200
)

//go:embed prompt.txt
var prompt string

// replySchema admits the offered ids and reasons, and no other key at any depth.
const replySchema = `{"type": "object", "required": ["order"], "additionalProperties": false, "properties": {
	"order": {"type": "array", "minItems": 1, "maxItems": %d, "items": {
		"type": "object", "required": ["id"], "additionalProperties": false, "properties": {"id": {"type": "string", "enum": %s}, "reason": {"type": "string"}}}}}}`

type question struct {
	Steps    []string        `json:"steps,omitempty"`
	Consumer record.Consumer `json:"consumer"`
	Facing   []string        `json:"facing"`
	Goal     string          `json:"goal,omitempty"`
	Cases    []offer         `json:"cases"`
}

type offer struct {
	ID    record.Ref      `json:"id"`
	Kind  record.CardKind `json:"kind"`
	Title string          `json:"title,omitempty"`
	When  string          `json:"when,omitempty"`
	Text  string          `json:"text"`
}

type answer struct {
	Order []struct {
		ID     record.Ref `json:"id"`
		Reason string     `json:"reason"`
	} `json:"order"`
}

// Offered lists the cards that a model would be shown. It is empty where there is nothing to order.
func (s *Selection) Offered() (ids []record.Ref) {
	for i := 0; len(s.ranked) > 1 && i < min(len(s.ranked), offered); i++ {
		ids = append(ids, s.ranked[i].Card.ID)
	}
	return ids
}

// Reorder lets a model put the offered cards in order. Those that it does not name follow as they
// were. It can add no card and remove none, and after any error the plain order stands.
func (s *Selection) Reorder(ctx context.Context, model *llm.Client) error {
	ids := s.Offered()
	req, err := s.request(ids)
	if err != nil {
		return err
	}
	reply, err := model.Chat(ctx, req)
	if s.Usage = reply.Usage; err != nil {
		return err
	}
	var a answer
	if len(reply.Calls) > 0 || json.Unmarshal([]byte(reply.Text), &a) != nil {
		return errors.New("the reply is not an order of cards")
	}
	return s.follow(a)
}

func (s *Selection) request(ids []record.Ref) (llm.Request, error) {
	q := question{Steps: s.situation.Steps, Consumer: s.situation.Consumer, Goal: s.Profile.Goal}
	for _, p := range s.situation.Probes {
		q.Facing = append(q.Facing, brief(p.Text))
	}
	for _, choice := range s.ranked[:len(ids)] {
		c := choice.Card
		q.Cases = append(q.Cases, offer{c.ID, c.Kind, brief(c.Title), brief(c.When), brief(c.Text)})
	}
	asked, err := json.Marshal(q)
	allowed, idsErr := json.Marshal(ids)
	return llm.Request{
		Messages: []llm.Message{{Role: llm.System, Text: prompt}, {Role: llm.User, Text: string(asked)}},
		Schema:   fmt.Appendf(nil, replySchema, len(ids), allowed),
	}, errors.Join(err, idsErr)
}

func brief(text string) string {
	text, _ = excerpt.Text(text, partTokens, "")
	return text
}

func (s *Selection) follow(a answer) error {
	var first []Choice
	rest := slices.Clone(s.ranked)
	for _, named := range a.Order {
		i := slices.IndexFunc(rest, func(c Choice) bool { return c.Card.ID == named.ID })
		if i < 0 {
			return errors.New("the reply names a card twice")
		}
		reason := []rune(cmp.Or(strings.Join(strings.Fields(redact.Text(named.Reason)), " "), "no reason"))
		first = append(first, Choice{rest[i].Card, rest[i].Why + "; a model says: " + string(reason[:min(len(reason), reasonRunes)])})
		rest = slices.Delete(rest, i, i+1)
	}
	s.ranked = append(first, rest...)
	return nil
}
