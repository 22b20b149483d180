package main

import (
	"fmt"
	"strings"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/record"
)

// recallFlags are what search and bundle share.
type recallFlags struct {
	Query []string `arg:"" optional:"" help:"What to recall. A lone - reads it from standard input."`

	Filter    string      `placeholder:"JSON" help:"Conditions on tags, such as {\"team\": \"eu\"}."`
	AsOf      record.Time `placeholder:"TIME" help:"Hide what is dated later."`
	Now       record.Time `placeholder:"TIME" help:"Say what \"last week\" means."`
	AlsoScope []string    `placeholder:"NAME" sep:"none" help:"Recall from this scope too."`
}

func (f recallFlags) recall(c *console) (bucket.Recall, error) {
	query, err := c.text(f.Query)
	return bucket.Recall{Query: query, Filter: jsonFlag(f.Filter), AsOf: f.AsOf, Now: f.Now, AlsoScopes: f.AlsoScope}, err
}

type searchCommand struct {
	recallFlags
	Limit int `short:"n" default:"10" help:"The most hits to give."`
	placeFlags
}

func (cmd *searchCommand) Run(c *console) error {
	recall, err := cmd.recall(c)
	if err := record.First(err, positive("--limit", cmd.Limit)); err != nil {
		return err
	}
	return cmd.with(c, func(s *dossier.Service) error {
		found, err := s.Search(c.ctx, dossier.SearchRequest{Place: cmd.place(), Recall: recall, Limit: cmd.Limit})
		if err != nil {
			return err
		}
		if c.warn(found.Degraded); len(found.Hits) == 0 {
			c.say("nothing matches")
		}
		var text strings.Builder
		for _, h := range found.Hits {
			fmt.Fprintf(&text, "%5.2f  %s  %s  %s\n", h.Score, h.Time.Date(), oneLine(h.ID, 40), oneLine(h.Title+" "+h.Text, 160))
		}
		return cmd.print(c, found, text.String())
	})
}

// positive refuses a zero, which the service would take for an absent count.
func positive(flag string, count int) error {
	if count < 1 {
		return record.Invalid(flag, "is %d; use 1 or more", count)
	}
	return nil
}
