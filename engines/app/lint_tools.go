package app

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/record"
)

var (
	// toolName is what both providers and MCP take as one.
	toolName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)
	// interpreted matches a command whose next word would be read as a program.
	interpreted = regexp.MustCompile(`(?i)(^|[ /\\])((ba|da|z|k)?sh|python[\d.]*|node|perl|ruby)( -\S+)* -[a-z]*[ce]$|(^|[ /\\])(cmd|powershell|pwsh)(\.exe)?( |$)|^\S+\.(bat|cmd)( |$)`)
)

const noArguments = `{"type":"object","properties":{},"additionalProperties":false}`

func (l loader) checkTools() {
	for _, name := range keys(l.Tools) {
		path := join("tools", name)
		if !toolName.MatchString(name) || slices.Contains([]string{FinishTool, FailTool, AskHumanTool, NeedTool}, name) {
			l.report(path, "is not a name that a tool can have; use up to 64 letters, digits, _ and -, and not that of a built-in tool")
		}
		l.Tools[name] = cmp.Or(l.Tools[name], &Tool{})
		l.Tools[name].Name = name
		l.checkTool(path, l.Tools[name])
	}
}

func (l loader) checkTool(path string, t *Tool) {
	settings := Settings{Timeout: t.Timeout, Env: t.Env, Limits: t.Limits}
	l.note(path, settings.check())
	settings = settings.Over(l.Settings.Over(defaults))
	t.Timeout, t.Env, t.Limits = settings.Timeout, settings.Env, settings.Limits
	known := names{"arguments": l.loadArguments(path, t), "action": nil}
	t.Definition = digest(t.Invocation, t.Folder, t.Probes, t.Undo, t.Env, t.ReadOnly)
	t.Folder = l.folder(path+".folder", t.Folder)
	l.checkInvocation(path, &t.Invocation, known)
	if t.Undo != nil {
		l.checkInvocation(path+".undo", t.Undo, known)
	}
	if t.Undo != nil && len(t.Probes) == 0 {
		l.report(path+".undo", "would never run, as the tool has no probes; add one")
	}
	for _, name := range keys(t.Probes) {
		t.Probes[name] = cmp.Or(t.Probes[name], &Probe{})
		l.checkProbe(join(path+".probes", name), t.Probes[name], known)
	}
}

// loadArguments gives the names of a tool's arguments, if its schema lists them.
func (l loader) loadArguments(path string, t *Tool) []string {
	if t.SchemaFile == "" {
		t.Schema, _ = CompileSchema([]byte(noArguments))
	} else if t.Schema = l.loadSchema(path, t.SchemaFile); t.Schema == nil {
		return nil
	}
	var schema struct {
		Type       string                 `json:"type"`
		Properties map[string]record.JSON `json:"properties"`
	}
	if err := json.Unmarshal(t.Schema.Source, &schema); err != nil || schema.Type != "object" {
		l.in(t.SchemaFile, 1, `a tool's arguments are an object; give its schema "type": "object"`)
	}
	if _, taken := schema.Properties[KeyArgument]; taken {
		l.in(t.SchemaFile, 1, KeyArgument+" is the gateway's own argument; remove it, as each action has a key already")
	}
	if schema.Properties == nil {
		return nil
	}
	return keys(schema.Properties)
}

// folder gives the absolute path of a working folder.
func (l loader) folder(path, named string) string {
	absolute := named
	if !filepath.IsAbs(named) {
		absolute = filepath.Join(l.Dir, named)
	}
	if info, err := os.Stat(absolute); err != nil || !info.IsDir() {
		l.report(path, "names %s, which is not a folder; make it, or correct the path", named)
	}
	return absolute
}

func (l loader) checkInvocation(path string, i *Invocation, known names) {
	if i.kinds() != 1 {
		l.report(path, "has %d of command, http and mcp; give it exactly one", i.kinds())
		return
	}
	switch l.checkTarget(path, &i.Target, known); {
	case len(i.Args) > 0 && len(i.Command) == 0:
		l.report(path+".args", "are words for a command, and there is none; remove them")
	case len(i.Args) > 0 && interpreted.MatchString(strings.Join(i.Command, " ")):
		l.report(path+".args", "would be read as a program by the command; put the program in a script, and pass it the values")
	}
	for n := range i.Args {
		l.note(element(path+".args", n), record.Require("", i.Args[n].Source))
		l.compile(element(path+".args", n), &i.Args[n], known)
	}
	l.anchor(i.Target)
}

// anchor lets a command find its program and its script from any working folder.
func (l loader) anchor(t Target) {
	argv := t.Command
	if t.MCP != nil {
		argv = t.MCP.Command
	}
	for i, word := range argv[:min(2, len(argv))] {
		if !filepath.IsAbs(word) && (i == 0 && strings.ContainsAny(word, `/\`) || i == 1 && script.MatchString(word)) {
			argv[i] = filepath.Join(l.Dir, word)
		}
	}
}

func (l loader) checkProbe(path string, p *Probe, known names) {
	usual, seen := "", []string{}
	switch {
	case p.sights() > 1 || !p.Looks() && p.That.IsZero():
		l.report(path, "has %d of file, process, command, http and mcp; give it one, or only a that", p.sights())
	case !p.File.IsZero():
		usual, seen = "after.sha256 != before.sha256", []string{"exists", "size", "sha256", "text"}
	case !p.Process.IsZero():
		usual, seen = "after.running", []string{"running"}
	case p.Looks():
		usual, seen = "after.ok", []string{"ok", "code", "output"}
		l.checkInvocation(path, &p.Invocation, known)
	}
	l.compile(path+".file", &p.File, known)
	l.compile(path+".process", &p.Process, known)
	judged := names{"arguments": known["arguments"], "action": nil, "exit_code": nil, "output": nil}
	if p.Looks() {
		before := slices.DeleteFunc(slices.Clone(seen), func(name string) bool { return name == "text" })
		judged = names{"arguments": known["arguments"], "action": nil, "before": before, "after": seen}
	}
	p.That.Source = cmp.Or(p.That.Source, usual)
	l.compile(path+".that", &p.That, judged)
}

func (l loader) checkTarget(path string, t *Target, known names) {
	switch {
	case t.HTTP != nil:
		l.checkHTTP(path+".http", t.HTTP, known)
	case t.MCP == nil:
		l.checkCommand(path+".command", t.Command)
	case t.MCP.Tool == "" || count(len(t.MCP.Command) > 0, t.MCP.URL != "") != 1:
		l.report(path+".mcp", "is not whole; name the tool, and give its server as either command or url")
	case t.MCP.URL != "":
		l.checkAddress(path+".mcp", t.MCP.Address)
	default:
		l.checkCommand(path+".mcp.command", t.MCP.Command)
	}
}
