// Command dossier serves evidence and memory, and works on a data folder from the shell.
// Results go to standard output, and talk goes to standard error.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/dossier/dossier/internal/heap"
)

type cli struct {
	Serve    serveCommand    `cmd:"" help:"Serve the HTTP API."`
	Demo     demoCommand     `cmd:"" help:"Load an example into a scratch folder, and print its bundles."`
	Record   recordCommand   `cmd:"" help:"Record a fact, or a file of facts."`
	Remember rememberCommand `cmd:"" help:"Write a unit to memory, or a file of units."`
	Search   searchCommand   `cmd:"" help:"Search memory."`
	Bundle   bundleCommand   `cmd:"" help:"Print a cited bundle inside a token budget."`
	Status   statusCommand   `cmd:"" help:"Say what a data folder holds."`
	Token    tokenCommand    `cmd:"" help:"Make a token for the HTTP API."`
	Reindex  reindexCommand  `cmd:"" help:"Rebuild the indexes, or change the embedding model."`

	cardCommands
	engineCommands
	agentCommands
	setupCommands
}

// console is what a command may touch beyond its flags.
type console struct {
	ctx      context.Context
	in       io.Reader
	out, err io.Writer
}

func main() {
	heap.Pace()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(&console{ctx, os.Stdin, os.Stdout, os.Stderr}, os.Args[1:]))
}

// run gives the exit code: 1 for a failure, and 2 for a command line that makes no sense.
func run(c *console, args []string) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	parser := kong.Must(&cli{}, kong.Name("dossier"), kong.Writers(c.out, c.err),
		kong.Description("Evidence and memory for LLM pipelines and agents."), kong.ConfigureHelp(kong.HelpOptions{NoExpandSubcommands: true}))
	command, err := parser.Parse(args)
	if err != nil {
		c.say("dossier: %v; see dossier --help", err)
		return 2
	}
	if err := command.Run(c); err != nil {
		c.say("dossier: %v", err)
		return 1
	}
	return 0
}

// say talks to the person. There is nowhere to report a failure to do so.
func (c *console) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c.err, format+"\n", args...)
}
