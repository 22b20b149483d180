package app

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// SchemaCheck is the name of the validation that applies a step's schema.
const SchemaCheck = "schema"

// script matches the argument after an interpreter that must be a file.
var script = regexp.MustCompile(`^[^-\s]\S*\.(py|sh|bash|js|mjs|ts|rb|pl|php|R|lua|ps1|awk|jq)$`)

func (l loader) checkSteps() {
	if len(l.Steps) == 0 {
		l.report("steps", "is empty; declare at least one, as in steps: {hello: {command: [echo, hello]}}")
	}
	l.steps = map[string]*Step{}
	declared := l.flatten(l.Steps, nil)
	for _, s := range declared {
		l.checkStep(s)
	}
	l.Steps = l.order(declared)
}

func (l loader) checkStep(s *Step) {
	l.note(s.path, record.First(checkName(s.Name), s.check()))
	known := names{"inputs": append([]string{}, s.Needs...), "params": keys(l.Params), "cycle": nil}
	l.compile(s.path+".when", &s.When, known)
	l.compile(s.path+".for_each", &s.ForEach, known)
	forLeaf, forChecks := maps.Clone(known), maps.Clone(known)
	if forChecks["product"] = nil; !s.ForEach.IsZero() {
		forLeaf["item"] = nil
	}
	for i := range s.Checks {
		check, path := &s.Checks[i], join(s.path+".checks", s.Checks[i].Name)
		if check.Name == SchemaCheck {
			l.report(path, "has the name of the schema's own check; use another")
		}
		l.note(path, record.First(checkName(check.Name), record.Require("", check.That.Source)))
		l.compile(path, &check.That, forChecks)
	}
	forLeaf["bundle"] = nil
	l.compile(s.path+".input", &s.Input, forLeaf)
	l.checkLeaf(s, forLeaf)
	if (s.Tool != "" || s.Model != nil && len(s.Model.Tools) > 0) && s.Limits != l.Settings.Limits {
		l.report(s.path+".limits", "would not reach the step's tools; put them on each tool")
	}
	s.Schema = l.loadSchema(s.path, s.SchemaFile)
	s.Definition = definition(*s)
	l.placeStep(s)
}

// placeStep comes after the definition, which must not change when the app's folder is moved.
func (l loader) placeStep(s *Step) {
	switch {
	case s.Folder == "" && !s.Scratch:
	case !s.Local():
		l.report(s.path, "has a folder or scratch, and starts no command; remove that key")
	case s.Folder != "" && s.Scratch:
		l.report(s.path, "has both folder and scratch; keep one")
	default:
		l.anchor(s.Target)
	}
	s.Folder = l.folder(s.path+".folder", s.Folder)
}

func (l loader) checkLeaf(s *Step, known names) {
	switch leaves := s.kinds() + count(s.Tool != "", s.Model != nil, s.Human != nil, len(s.Steps) > 0); {
	case leaves != 1:
		l.report(s.path, "has %d of command, http, mcp, tool, model, human and steps; give it exactly one", leaves)
	case s.kinds() > 0:
		l.checkTarget(s.path, &s.Target, known)
	case s.Tool != "":
		l.knownTool(s.path+".tool", s.Tool)
	case s.Model != nil:
		l.checkModel(s.path+".model", s.Model)
	case s.Human != nil:
		l.checkHuman(s.path+".human", s)
	case !s.ForEach.IsZero() || !s.Input.IsZero():
		l.report(s.path, "has nested steps, which take no for_each or input as a whole; put it on each of them")
	}
}

func (l loader) checkCommand(path string, argv []string) {
	for i, argument := range argv {
		if redact.Text(argument) != argument {
			l.report(element(path, i), "holds what looks like a secret; put it in an environment variable, and name that under env")
		}
	}
	if len(argv) > 1 && script.MatchString(argv[1]) {
		l.exists(element(path, 1), argv[1])
	}
	program := argv[0]
	if strings.ContainsAny(program, `/\`) && !filepath.IsAbs(program) {
		if !l.exists(path, program) {
			return
		}
		program = filepath.Join(l.Dir, program)
	}
	if _, err := exec.LookPath(program); err != nil && strings.Contains(argv[0], " ") {
		l.report(path, "starts with %q as one word; no shell splits it, so write the words apart, as in [python3, fetch.py]", argv[0])
	} else if err != nil {
		l.report(path, "starts with %q, which cannot be run (%v); install it, make it executable, or put its interpreter first", argv[0], errors.Unwrap(err))
	}
}

func (l loader) checkAddress(path string, h Address) {
	if u, err := url.Parse(h.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		l.report(path+".url", "is not a web address; write it as https://example.com/path")
	} else if redact.Text(h.URL) != h.URL {
		l.report(path+".url", "holds what looks like a secret; send it in a header, by headers_env")
	}
	for _, name := range keys(h.Headers) {
		if line := name + ": " + h.Headers[name]; redact.Text(line) != line {
			l.report(join(path+".headers", name), "holds what looks like a secret; name its environment variable under headers_env")
		}
	}
	for _, name := range keys(h.HeadersEnv) {
		l.note(join(path+".headers_env", name), checkVariable(h.HeadersEnv[name]))
	}
}

func (l loader) checkHTTP(path string, h *HTTP, known names) {
	l.checkAddress(path, h.Address)
	h.Method = cmp.Or(strings.ToUpper(h.Method), http.MethodPost)
	l.note(path, record.CheckOneOf("method", h.Method, []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}))
	for _, name := range keys(h.Query) {
		if h.Query[name] == nil || h.Query[name].IsZero() {
			l.report(join(path+".query", name), "is empty; give it an expression")
		} else {
			l.compile(join(path+".query", name), h.Query[name], known)
		}
	}
}

func (l loader) loadSchema(path, file string) (schema *Schema) {
	if file == "" {
		return nil
	}
	source, ok := l.read(path+".schema", file)
	if !ok {
		return nil
	}
	var value jsontext.Value
	err := json.Unmarshal(source, &value)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		l.in(file, lineAt(source, syntax.ByteOffset), fmt.Sprintf("this is not JSON: %v; correct it", syntax.Err))
	} else if schema, err = CompileSchema(source); err != nil {
		l.in(file, 1, fmt.Sprintf("this is not a JSON Schema that stands alone: %v; correct it", err))
	}
	return schema
}

func definition(s Step) string {
	parts := []any{s.Conditions}
	if s.Schema != nil {
		parts = append(parts, s.Schema.Source)
	}
	if s.Model != nil {
		parts = append(parts, s.Model.Prompt)
	}
	s.Settings, s.Steps = Settings{}, nil
	return digest(append(parts, s)...)
}

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts, json.Deterministic(true)) // all of it was read as valid text
	hash := sha256.Sum256(encoded)
	return fmt.Sprintf("%x", hash[:8])
}
