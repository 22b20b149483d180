package main

import (
	"errors"
	"fmt"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/record"
)

type engineCommands struct {
	Init   initCommand   `cmd:"" help:"Make an app's folder from an example."`
	Lint   lintCommand   `cmd:"" help:"Check an app's folder."`
	Start  runCommand    `cmd:"" name:"run" help:"Run an app, and go back to the cause of any failure."`
	Resume resumeCommand `cmd:"" help:"Take up a run that was interrupted, halted or waiting."`
	Cancel cancelCommand `cmd:"" help:"Stop a run that is running, waiting or interrupted."`
	Runs   runsCommand   `cmd:"" help:"List an app's runs."`
	Report reportCommand `cmd:"" help:"Say what failed in a run, what caused it, and what fixed it before."`
	Replay replayCommand `cmd:"" help:"Make a run's decisions again from its facts, and show any difference."`

	Questions questionsCommand `cmd:"" help:"List the questions and approvals that wait for a person."`
	Answer    answerCommand    `cmd:"" help:"Answer a question, or give or refuse an approval."`
	Actions   actionsCommand   `cmd:"" help:"List a run's actions, and save their signed evidence packages."`
	Verify    verifyCommand    `cmd:"" help:"Check an evidence package."`
}

// appFlags say which app a command works on, and where its records are.
type appFlags struct {
	App   string `env:"DOSSIER_APP" default:"." placeholder:"DIR" help:"The app's folder. Defaults to this one."`
	Scope string `env:"DOSSIER_SCOPE" placeholder:"NAME" help:"The user, repository or other partition of the app."`
	folderFlags
	outputFlags
}

// withApp loads the app, and opens the data folder.
func (f appFlags) withApp(c *console, command func(*dossier.Service, *app.App) error) error {
	apps, err := loadApps(c, f.App)
	if err != nil {
		return err
	}
	return f.with(c, func(s *dossier.Service) error { return command(s, apps[0]) })
}

func (f appFlags) placeOf(a *app.App) record.Place { return record.Place{App: a.Name, Scope: f.Scope} }

// loadApps says each problem on a line of its own, as editors expect.
func loadApps(c *console, dirs ...string) (apps []*app.App, err error) {
	for _, dir := range dirs {
		a, err := app.Load(dir)
		if problems, ok := errors.AsType[app.Problems](err); ok {
			c.say("%s", escaped(problems.Error()))
			return nil, fmt.Errorf("the app in %s has %s", dir, count(len(problems), "problem"))
		} else if err != nil {
			return nil, err
		}
		apps = append(apps, a)
	}
	return apps, nil
}

// runArgument names one run of an app.
type runArgument struct {
	Trace string `arg:"" optional:"" help:"The run. Defaults to the latest."`
	appFlags
}

func (r runArgument) withRun(c *console, command func(*dossier.Service, *app.App, dossier.TraceRequest) error) error {
	return r.withApp(c, func(s *dossier.Service, a *app.App) error {
		req := dossier.TraceRequest{Place: r.placeOf(a), Trace: r.Trace}
		if req.Trace == "" {
			latest, err := s.Runs(c.ctx, dossier.ListRunsRequest{Place: req.Place, Page: dossier.Page{Limit: 1}})
			if len(latest.Runs) == 0 {
				return record.First(err, fmt.Errorf("%s has no run in this scope; start one with `dossier run`", a.Name))
			}
			req.Trace = latest.Runs[0].Name
		} else if _, err := s.Run(c.ctx, req); record.CodeOf(err) == record.CodeNotFound {
			return fmt.Errorf("%s has no run named %q in this scope; see `dossier runs`", a.Name, req.Trace)
		}
		return command(s, a, req)
	})
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
