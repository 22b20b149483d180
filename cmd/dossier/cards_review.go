package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// reviewerFlags let a command decide. A script or an agent that can only run commands has no terminal.
type reviewerFlags struct {
	Token string `env:"DOSSIER_REVIEW_TOKEN" help:"A review or admin token. Away from a terminal, it defaults to DOSSIER_TOKEN."`
}

// reviewer gives the service as the token's holder may use it, or as it is to a person at a terminal.
func (f reviewerFlags) reviewer(c *console, s *dossier.Service) (*dossier.Service, error) {
	// DOSSIER_TOKEN is often a pipeline's, so it does not stand in the way of a person.
	token := strings.TrimSpace(f.Token)
	if token == "" && c.attended() {
		return s, nil
	}
	if token = cmp.Or(token, strings.TrimSpace(os.Getenv("DOSSIER_TOKEN"))); token == "" {
		return nil, errors.New("only a reviewer decides on cards and answers questions; run this at a terminal, or set DOSSIER_REVIEW_TOKEN to a review token")
	}
	s, err := s.Authenticate(c.ctx, token)
	if record.CodeOf(err) == record.CodeUnauthorized {
		return nil, errors.New("the token is not one of this data folder's; check it and --data, make one with `dossier token --role review`, or run this at a terminal")
	}
	return s, err
}

func (c *console) attended() bool { return isTerminal(c.in) && isTerminal(c.err) }

type decisionFlags struct {
	cardArgument
	reviewerFlags
	Hash string `help:"The hash of the version that you read. At a terminal, leave it out to be shown the card and asked."`
	Note string `placeholder:"TEXT" help:"Why."`
}

// decide runs a decision on the version that the reviewer has read.
func (f decisionFlags) decide(c *console, verb string, decide func(*dossier.Service, dossier.DecisionRequest) (any, string, error)) error {
	return f.run(c, func(s *dossier.Service) (_ any, _ string, err error) {
		if s, err = f.reviewer(c, s); err == nil && f.Hash == "" {
			f.Hash, err = f.ask(c, s, verb)
		}
		if err != nil {
			return nil, "", err
		}
		return decide(s, dossier.DecisionRequest{IDRequest: f.request(), Hash: f.Hash, Note: f.Note})
	})
}

// ask shows the card, and gives its hash if the person agrees.
func (f decisionFlags) ask(c *console, s *dossier.Service, verb string) (hash string, err error) {
	if !c.attended() {
		return "", errors.New("--hash is required away from a terminal; give the one that `dossier cards show` prints")
	}
	card, err := s.Card(c.ctx, f.request())
	if err != nil {
		return "", err
	}
	text, err := describeCard(c, s, card)
	if err != nil {
		return "", err
	}
	if _, err := io.WriteString(inert{c.err}, text+"\n"+verb+"? [y/N] "); err != nil {
		return "", err
	}
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.in).ReadString('\n') // an input that ends has said no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case said := <-answer:
		if said == "y" || said == "yes" {
			return card.Hash, nil
		}
	case <-c.ctx.Done():
	}
	return "", errors.New("nothing was decided")
}

func decided(card *record.StoredCard, err error) (any, string, error) {
	if err != nil {
		return nil, "", err
	}
	return card, fmt.Sprintf("%s: %s\n", card.ID, standing(*card)), nil
}

type approveCardCommand struct {
	decisionFlags
	AppWide *bool `negatable:"" help:"Let it serve every scope of the app. Defaults to what it does now."`
}

func (cmd *approveCardCommand) Run(c *console) error {
	verb := "Approve it"
	if *cmp.Or(cmd.AppWide, new(false)) {
		verb += " for every scope"
	}
	return cmd.decide(c, verb, func(s *dossier.Service, req dossier.DecisionRequest) (any, string, error) {
		return decided(s.Approve(c.ctx, dossier.ApproveRequest{DecisionRequest: req, AppWide: cmd.AppWide}))
	})
}

type rejectCardCommand struct{ decisionFlags }

func (cmd *rejectCardCommand) Run(c *console) error {
	return cmd.decide(c, "Reject it", func(s *dossier.Service, req dossier.DecisionRequest) (any, string, error) {
		return decided(s.Reject(c.ctx, req))
	})
}

type retireCardCommand struct{ decisionFlags }

func (cmd *retireCardCommand) Run(c *console) error {
	return cmd.decide(c, "Retire it", func(s *dossier.Service, req dossier.DecisionRequest) (any, string, error) {
		r, err := s.Retire(c.ctx, req)
		return r, fmt.Sprintf("%s: retired; stored bundles that used it: %d (--json lists them)\n", cmd.ID, len(r.Bundles)), err
	})
}
