package main

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/record"
)

type questionsCommand struct {
	appFlags
	Cursor string `help:"Goes on from an earlier list."`
}

func (cmd *questionsCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.withApp(c, func(s *dossier.Service, a *app.App) error {
		page, err := s.Questions(c.ctx, dossier.QuestionsRequest{Place: cmd.placeOf(a), Page: dossier.Page{Cursor: cmd.Cursor}})
		if err != nil {
			return err
		}
		var parts []string
		for _, q := range page.Questions {
			parts = append(parts, describeQuestion(q))
		}
		if len(parts) == 0 {
			c.say("No question waits.")
		} else if page.Cursor != "" {
			c.say("There are more; list them with --cursor %s", page.Cursor)
		}
		return cmd.print(c, page, escaped(strings.Join(parts, "\n")))
	})
}

// describeQuestion shows the subject whole, as that is what an answer binds to.
func describeQuestion(q dossier.Question) string {
	indented := func(label string, value record.JSON) string {
		if shown := jsontext.Value(string(value)); shown.Indent(jsontext.WithIndentPrefix("  "), jsontext.WithIndent("  ")) == nil {
			return "  " + label + " " + string(shown) + "\n"
		}
		return ""
	}
	asker, how := "asks", "--yes or --no"
	if q.Claim {
		asker = "has a model that asks"
	}
	if q.Kind == dossier.AskValue {
		how = "--value VALUE or --no"
	}
	return fmt.Sprintf("Step %s of run %s %s:\n  %s\n%s%s  To answer: dossier answer %s %s\n", oneLine(q.Step, 256), oneLine(q.Trace, 256), asker,
		oneLine(q.Text, len(q.Text)+1), indented("about", q.Subject), indented("schema", q.Schema), q.Ref, how)
}

type answerCommand struct {
	Ref   string  `arg:"" help:"The question, as dossier questions names it. It stands for exactly what was shown."`
	Yes   bool    `xor:"answer" required:"" help:"Approve, confirm, or say that an action took effect."`
	No    bool    `xor:"answer" required:"" help:"Refuse."`
	Value *string `xor:"answer" required:"" help:"The value that is asked for: JSON, or else text."`
	Note  string  `placeholder:"TEXT" help:"Why."`
	reviewerFlags
	folderFlags
	outputFlags
}

func (cmd *answerCommand) Run(c *console) error {
	cmd.Embed = "none"
	return cmd.with(c, func(s *dossier.Service) (err error) {
		if s, err = cmd.reviewer(c, s); err != nil {
			return err
		}
		req := dossier.AnswerRequest{RefRequest: dossier.RefRequest{Ref: cmd.Ref}, Yes: new(!cmd.No), Note: cmd.Note}
		q, err := s.Question(c.ctx, req.RefRequest)
		if err == nil && cmd.Value != nil {
			req.Value, err = valueOf(*cmd.Value, q.Schema)
		}
		if err == nil {
			q, err = engines.Answer(c.ctx, s, req)
		}
		if err != nil {
			return err
		}
		return cmd.print(c, q, escaped(fmt.Sprintf("Answered. Run %s goes on with `dossier resume`, or when its agent calls again.\n", oneLine(q.Trace, 256))))
	})
}

// valueOf lets a schema say whether 2027 is a number or text.
func valueOf(typed string, schema record.JSON) (record.JSON, error) {
	if jsontext.Value(typed).IsValid() && gjson.GetBytes(schema, "type").Str != "string" {
		return record.JSON(typed), nil
	}
	quoted, _ := jsontext.AppendQuote(nil, typed)
	return quoted, record.CheckText("--value", typed)
}
