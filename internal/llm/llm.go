// Package llm is the one client for language models, on Ollama or any
// OpenAI-compatible server. It owns profiles, credentials, usage, error classes,
// retry and the breaker. A reply that it gives is whole and fits its schema, and
// no error quotes a key. Only the operator may supply a Profile, never a request.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/dossier/dossier/record"
)

// Role says who speaks in a message.
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// Message is one turn of a chat.
type Message struct {
	Role Role
	Text string
	// Calls are those that an Assistant made, and Answers is the one that a ToolResult is for.
	Calls   []Call
	Answers Call
}

// Tool is something that the model may call.
type Tool struct {
	Name, Description string
	// Parameters is a JSON Schema. Ollama shows a model only its commonest keywords.
	Parameters record.JSON
}

// Call is a model's wish to run a tool. Arguments is a JSON object. Whether the tool
// exists and takes them is for the caller to check, since it can tell the model so.
type Call struct {
	ID, Name  string
	Arguments record.JSON
}

// Request is a chat to continue.
type Request struct {
	Messages []Message
	Tools    []Tool
	// Schema, if given, is a JSON Schema that a reply with no calls must fit.
	Schema record.JSON
}

// Reply is what the model said. With a Schema and no Calls, Text is one JSON value.
type Reply struct {
	Text  string
	Calls []Call
	Usage Usage
}

// Usage is what calls took. Cost is in the currency of the profile's prices.
type Usage struct {
	InputTokens  int     `json:"input_tokens"`
	OutputTokens int     `json:"output_tokens"`
	Cost         float64 `json:"cost"`
}

// Plus adds two usages.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.InputTokens + v.InputTokens, u.OutputTokens + v.OutputTokens, u.Cost + v.Cost}
}

const (
	attempts     = 3
	firstBackoff = 500 * time.Millisecond
)

// Client calls one profile's model. It is safe for concurrent use. Callers should share one, and so its breaker.
type Client struct {
	profile Profile
	send    func(context.Context, Request) (Reply, error)
	breaker breaker
}

// New checks a profile and reads its key. It makes no call.
func New(p Profile) (*Client, error) {
	base, key, err := p.endpoint()
	if err != nil {
		return nil, err
	}
	web := &http.Client{Transport: transport{key}}
	c := &Client{profile: p, breaker: breaker{now: time.Now}, send: openAI{p, base, web}.send}
	if p.Provider == Ollama {
		c.send = newOllama(p, base, web).send
	}
	return c, nil
}

// Name gives the provider and the model, as in ollama:qwen3.
func (c *Client) Name() string { return string(c.profile.Provider) + ":" + c.profile.Model }

// Chat asks for the next message, and tries again while the server is busy or down.
// A failure is an *Error unless ctx was cancelled. A reply that is refused still comes back, for its Usage and Text.
func (c *Client) Chat(ctx context.Context, req Request) (Reply, error) {
	reply, err := c.chat(ctx, req)
	prices, usage := c.profile.Prices, &reply.Usage
	usage.Cost = (float64(usage.InputTokens)*prices.Input + float64(usage.OutputTokens)*prices.Output) / 1e6
	if err != nil {
		return reply, fmt.Errorf("model %s: %w", c.Name(), err)
	}
	return reply, nil
}

func (c *Client) chat(ctx context.Context, req Request) (Reply, error) {
	schema, err := compile(req.Schema)
	if err := record.First(err, ctx.Err()); err != nil {
		return Reply{}, classify(err)
	}
	if err := c.breaker.admit(); err != nil {
		return Reply{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(c.profile.Timeout, defaultTimeout))
	defer cancel()
	reply, err := c.retry(ctx, req)
	if c.breaker.note(err); err != nil {
		return reply, err
	}
	return reply, reply.check(schema)
}

func (c *Client) retry(ctx context.Context, req Request) (Reply, error) {
	deadline, _ := ctx.Deadline()
	for attempt, backoff := 1, firstBackoff; ; attempt, backoff = attempt+1, 4*backoff {
		reply, err := c.send(ctx, req)
		if err == nil {
			return reply, nil
		}
		err = classify(cmp.Or(ctx.Err(), err))
		failure, ok := errors.AsType[*Error](err)
		if !ok || failure.Class != Unavailable && failure.Class != RateLimited || attempt == attempts {
			return reply, err
		}
		wait := *cmp.Or(failure.retryAfter, &backoff)
		if wait >= time.Until(deadline) {
			return reply, err
		}
		select {
		case <-ctx.Done():
			return reply, classify(ctx.Err())
		case <-time.After(wait):
		}
	}
}
