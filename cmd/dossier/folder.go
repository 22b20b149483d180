package main

import (
	"errors"
	"path/filepath"

	"github.com/adrg/xdg"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/llm"
	"github.com/dossier/dossier/record"
)

// A command that is not the server embeds a backlog up to this size, and leaves a longer one to it.
const smallBacklog = 2000

// folderFlags say which data folder to open.
type folderFlags struct {
	Data  string `env:"DOSSIER_DATA" placeholder:"DIR" help:"The data folder. Defaults to dossier in your data directory."`
	Embed string `env:"DOSSIER_EMBED" placeholder:"MODEL" help:"builtin, builtin:NAME, builtin:FOLDER, ollama:MODEL, openai:MODEL or none. Defaults to the folder's model, at first builtin."`

	SelectorModel string `env:"DOSSIER_SELECTOR_MODEL" placeholder:"MODEL" help:"ollama:MODEL or openai:MODEL, to reorder the cards of bundles."`
}

// placeFlags say where in the folder a command works.
type placeFlags struct {
	folderFlags
	App   string `placeholder:"NAME" help:"The tenant."`
	Scope string `env:"DOSSIER_SCOPE" placeholder:"NAME" help:"The user, repository or other partition of the app."`
	outputFlags
}

func (f placeFlags) place() record.Place { return record.Place{App: f.App, Scope: f.Scope} }

func (f folderFlags) options(c *console) dossier.Options {
	if f.Data == "" {
		f.Data = filepath.Join(xdg.DataHome, "dossier")
	}
	options := dossier.Options{Data: f.Data, Embed: f.Embed, Progress: c.err}
	if f.SelectorModel != "" {
		options.SelectorModel = new(llm.ProfileOf(f.SelectorModel))
	}
	return options
}

// with opens the folder for one command.
func (f folderFlags) with(c *console, command func(*dossier.Service) error) error {
	options := f.options(c)
	options.Manual = true
	service, err := dossier.Open(c.ctx, options)
	if err != nil {
		return err
	}
	return errors.Join(command(service), service.Close())
}

// settle does the background work that no server may be there to do. Where the embedder
// fails, nothing is lost: it says so, and keywords answer.
func (c *console) settle(service *dossier.Service) error {
	status, err := service.Status(c.ctx, record.Place{})
	if err != nil {
		return err
	}
	if status.Pending > smallBacklog {
		c.say("%d units wait for vectors; `dossier serve` or `dossier reindex` will make them", status.Pending)
		return nil
	}
	if err := c.embed(service, status.Pending); err != nil && c.ctx.Err() == nil {
		c.say("vectors will follow later, and keywords answer until then: %v", err)
	}
	return c.ctx.Err()
}

func (c *console) embed(service *dossier.Service, pending int64) error {
	progress, finish := c.track("embedding")
	defer finish()
	var done int64
	return service.Settle(c.ctx, func(units int) {
		done += int64(units)
		progress(done, max(done, pending))
	})
}
