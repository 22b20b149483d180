package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

type cardCommands struct {
	Cards struct {
		List    listCardsCommand   `cmd:"" help:"List cards."`
		Show    showCardCommand    `cmd:"" help:"Show a card, its reviews and the cards like it."`
		Propose proposeCardCommand `cmd:"" help:"Propose a card."`
		Approve approveCardCommand `cmd:"" help:"Let bundles show a card's latest version."`
		Reject  rejectCardCommand  `cmd:"" help:"Turn down a card's latest version."`
		Retire  retireCardCommand  `cmd:"" help:"Take a card out of every bundle."`
		Export  exportCardsCommand `cmd:"" help:"Write cards to a folder, for review in git."`
		Import  importCardsCommand `cmd:"" help:"Read a folder of cards. They are candidates unless you approve them."`
	} `cmd:"" help:"List, propose and review golden cards."`
}

// cardFlags are what every command on cards takes.
type cardFlags struct{ placeFlags }

// run opens the folder and prints what a command gives. None needs the embedder, and no stored text reaches the terminal raw.
func (f cardFlags) run(c *console, command func(*dossier.Service) (reply any, text string, err error)) error {
	f.Embed = "none"
	safe := *c
	safe.out = inert{c.out}
	err := f.with(c, func(s *dossier.Service) error {
		reply, text, err := command(s)
		if err != nil {
			return err
		}
		return f.print(&safe, reply, text)
	})
	if err != nil {
		return inertError{err}
	}
	return nil
}

type listCardsCommand struct {
	State   record.State `help:"candidate, approved, rejected or retired."`
	Flagged bool         `help:"Only the cards that need another review."`
	cardFlags
}

func (cmd *listCardsCommand) Run(c *console) error {
	return cmd.run(c, func(s *dossier.Service) (any, string, error) {
		var all dossier.CardPage
		req := dossier.ListCardsRequest{Place: cmd.place(), State: cmd.State, Flagged: dossier.Switch(cmd.Flagged), Page: dossier.Page{Limit: 1000}}
		for more := true; more; more = req.Cursor != "" {
			page, err := s.Cards(c.ctx, req)
			if err != nil {
				return nil, "", err
			}
			all.Cards, req.Cursor = append(all.Cards, page.Cards...), page.Cursor
		}
		if len(all.Cards) == 0 {
			c.say("no card matches")
			return all, "", nil
		}
		return all, cardTable(all.Cards), nil
	})
}

func cardTable(cards []record.StoredCard) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "ID\tSTATE\tKIND\tSCOPE\tBUNDLES\tOK\tFAILED\tTITLE") // memory takes every write
	for _, c := range cards {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t%s\n",
			c.ID, standing(c), c.Kind, reach(c), c.Usage.Bundles, c.Usage.OK, c.Usage.Failed, headline(c.Card))
	}
	_ = table.Flush()
	return text.String()
}

// cardArgument names the card that a command is about.
type cardArgument struct {
	ID string `arg:"" help:"The card's id, from cards list."`
	cardFlags
}

func (a cardArgument) request() dossier.IDRequest {
	return dossier.IDRequest{Place: a.place(), ID: a.ID}
}

type showCardCommand struct{ cardArgument }

func (cmd *showCardCommand) Run(c *console) error {
	return cmd.run(c, func(s *dossier.Service) (any, string, error) {
		card, err := s.Card(c.ctx, cmd.request())
		if err != nil {
			return nil, "", err
		}
		text, err := describeCard(c, s, card)
		return card, text, err
	})
}

type proposeCardCommand struct {
	Kind record.CardKind `arg:"" help:"positive, counterexample or pattern."`
	Text []string        `arg:"" help:"The lesson. A lone - reads it from standard input."`

	Title    string            `help:"A few words to know it by."`
	When     string            `placeholder:"TEXT" help:"The situation that it applies to."`
	Step     []string          `placeholder:"NAME" sep:"none" help:"A step that it serves. May be repeated; defaults to all."`
	Consumer []record.Consumer `help:"production or diagnosis. Defaults to both."`
	Source   []record.Ref      `placeholder:"REF" help:"The evidence behind it."`
	Expires  record.Time       `placeholder:"TIME" help:"When it stops serving."`
	cardFlags
}

func (cmd *proposeCardCommand) Run(c *console) error {
	text, err := c.text(cmd.Text)
	if err != nil {
		return err
	}
	return cmd.run(c, func(s *dossier.Service) (any, string, error) {
		card, err := s.Propose(c.ctx, dossier.ProposeRequest{Place: cmd.place(), Card: record.Card{
			Kind: cmd.Kind, Title: cmd.Title, When: cmd.When, Text: text, Steps: cmd.Step, Consumers: cmd.Consumer, Sources: cmd.Source, Expires: cmd.Expires,
		}})
		if err != nil {
			return nil, "", err
		}
		c.say("It is a candidate, and serves once a reviewer runs `dossier cards approve %s`.", card.ID)
		return card, card.ID.String() + "\n", nil
	})
}
