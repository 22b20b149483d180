package main

import (
	"io"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

// Each script asks `dossier complete` about the line in COMP_LINE, and offers files where that has no answer.
var completionScripts = map[string]string{
	"bash": "complete -o default -C 'dossier complete' dossier\n",
	"zsh": `#compdef dossier
_dossier() {
	local -a found=(${(f)"$(COMP_LINE="${words[1,CURRENT-1]} $PREFIX" dossier complete)"})
	compadd -a found || _files
}
if [[ $funcstack[1] == _dossier ]]; then _dossier; else compdef _dossier dossier; fi
`,
	"fish": `complete -c dossier -a '(COMP_LINE=(commandline -cp) dossier complete)'
complete -c dossier -n __fish_use_subcommand -f
`,
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (cmd *completionCommand) Help() string {
	return "Add `source <(dossier completion bash)` to ~/.bashrc, the same with zsh to ~/.zshrc after compinit, " +
		"or `dossier completion fish | source` to config.fish."
}

func (cmd *completionCommand) Run(c *console) error {
	_, err := io.WriteString(c.out, completionScripts[cmd.Shell])
	return err
}

type completeCommand struct {
	Words []string `arg:"" optional:""` // bash adds some, which COMP_LINE has too
}

func (*completeCommand) Run(parsed *kong.Context) (err error) {
	kongplete.Complete(parsed.Kong, kongplete.WithExitFunc(func(int) {}), kongplete.WithErrorHandler(func(e error) { err = e }))
	return err
}
