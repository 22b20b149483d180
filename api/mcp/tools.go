package mcp

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

func addTools(s *sdk.Server) {
	reads := func() *sdk.ToolAnnotations { return &sdk.ToolAnnotations{ReadOnlyHint: true} }
	writes := func(erases bool) *sdk.ToolAnnotations {
		return &sdk.ToolAnnotations{IdempotentHint: true, DestructiveHint: &erases}
	}
	add(s, sdk.Tool{Name: "bundle", Annotations: reads(), Description: "Get what this project's memory knows: today's failures, " +
		"earlier errors and what ended them, notes, and reviewed lessons. Call it when you start a task, and before you debug an error."}, Desk.bundle)
	add(s, sdk.Tool{Name: "remember", Annotations: writes(false), Description: "Keep a note for later sessions: a decision and its reason, " +
		"a preference of the user, or an error's cause and fix. Skip what the code or git already shows."}, Desk.remember)
	add(s, sdk.Tool{Name: "record", Annotations: writes(false), Description: "Log today's work on this branch: the task that you begin, " +
		"or how a call went. Commands run with `dossier exec` are logged already. For what should last, use remember."}, Desk.record)
	add(s, sdk.Tool{Name: "expand", Annotations: reads(), Description: "Read the whole of an item that a bundle cut short, such as a command's output."}, Desk.expand)
	add(s, sdk.Tool{Name: "forget", Annotations: writes(true), Description: "Erase for good something that you wrote with remember or record, if it is wrong or the user asks."}, Desk.forget)
	add(s, sdk.Tool{Name: "propose_card", Annotations: writes(false), Description: "Propose a general lesson that has proved true more than once. " +
		"A person reviews it, and bundles show it only if they approve."}, Desk.propose)
}

// schemaOf describes arguments from the same tags as the OpenAPI document does.
func schemaOf[A any]() *huma.Schema {
	schema := huma.SchemaFromType(huma.NewMapRegistry("", huma.DefaultSchemaNamer), reflect.TypeFor[A]())
	for _, property := range schema.Properties {
		property.Nullable, property.Format = false, "" // some models' APIs refuse a list of types, or int64
	}
	return schema
}

type bundleArgs struct {
	Query  string `json:"query,omitempty" doc:"Your task, a question, or an error pasted as it is. Leave it out for the state of today's work."`
	Budget int    `json:"budget,omitempty" minimum:"1" doc:"In tokens. Defaults to 2000."`
}

func (d Desk) bundle(ctx context.Context, args bundleArgs) (string, error) {
	b, err := d.Bundle(ctx, d.Trace(ctx), args.Query, args.Budget)
	if err != nil {
		return "", err
	}
	return wordBundle(b), nil
}

type rememberArgs struct {
	Text string `json:"text" doc:"One point that makes sense alone. Quote errors and names exactly."`
	Key  string `json:"key,omitempty" doc:"A short name for a point that may change, such as test-command. The same key replaces the note."`
}

func (d Desk) remember(ctx context.Context, args rememberArgs) (string, error) {
	ref, err := d.Remember(ctx, args.Key, args.Text)
	return fmt.Sprintf("Remembered as %s.", ref), err
}

type recordArgs struct {
	Kind   record.Kind   `json:"kind" enum:"task,call,reference" doc:"task: your goal, in place of the last. call: a command or tool that you ran. reference: a finding for today."`
	Text   string        `json:"text" doc:"For a call that failed, its error. For one that then passed, what fixed it."`
	Name   string        `json:"name,omitempty" doc:"The command or tool. A call needs one; use the same when it passes."`
	Status record.Status `json:"status,omitempty" enum:"ok,failed" doc:"Of a call. Defaults to ok."`
}

func (d Desk) record(ctx context.Context, args recordArgs) (string, error) {
	ref, err := d.Record(ctx, d.Trace(ctx), dossier.Claim{Kind: args.Kind, Name: args.Name, Text: args.Text, Status: args.Status})
	return fmt.Sprintf("Recorded as %s.", ref), err
}

type expandArgs struct {
	Ref  string `json:"ref" doc:"A ref from a bundle, not a citation such as m1."`
	Page int    `json:"page,omitempty" minimum:"1" doc:"For a long item. Defaults to 1."`
}

func (d Desk) expand(ctx context.Context, args expandArgs) (string, error) {
	if err := checkRef(args.Ref); err != nil {
		return "", err
	}
	found, err := d.Lookup(ctx, args.Ref)
	if err != nil {
		return "", err
	}
	return wordRecord(found, max(args.Page, 1))
}

type forgetArgs struct {
	Ref string `json:"ref" doc:"The ref that remember, record or a bundle gave."`
}

func (d Desk) forget(ctx context.Context, args forgetArgs) (string, error) {
	if err := checkRef(args.Ref); err != nil {
		return "", err
	}
	err := d.Forget(ctx, args.Ref)
	if record.CodeOf(err) == record.CodeNotFound {
		return "Nothing here has that ref. If it was forgotten before, it is gone.", nil
	}
	return "Forgotten.", err
}

func checkRef(ref string) error {
	if _, ok := record.ParseRef(ref); !ok {
		return record.Invalid("ref", `is not a ref; use one from a bundle's "Refs" line, or from an item that was cut`)
	}
	return nil
}

type proposeArgs struct {
	Kind    record.CardKind `json:"kind,omitempty" enum:"pattern,positive,counterexample" doc:"A rule (the default), a case to follow, or one to avoid."`
	Title   string          `json:"title,omitempty"`
	When    string          `json:"when,omitempty" doc:"The situation or error that it applies to."`
	Text    string          `json:"text" doc:"What to do, and why."`
	Sources []record.Ref    `json:"sources,omitempty" doc:"Refs of the evidence, for the reviewer."`
}

func (d Desk) propose(ctx context.Context, args proposeArgs) (string, error) {
	card, err := d.Propose(ctx, record.Card{Kind: cmp.Or(args.Kind, record.Pattern), Title: args.Title, When: args.When, Text: args.Text, Sources: args.Sources})
	if err != nil {
		return "", err
	}
	if card.State != record.Candidate {
		return fmt.Sprintf("That is card %s, which a reviewer has %s.", card.ID, card.State), nil
	}
	return fmt.Sprintf("Proposed as %s. It waits for the user's review: see `dossier cards`.", card.ID), nil
}
