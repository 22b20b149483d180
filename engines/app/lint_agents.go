package app

import (
	"cmp"
	"strings"

	"github.com/dossier/dossier/record"
)

const (
	defaultTurns = 10
	// deepestPrerequisite bounds a chain of steps that ask for each other.
	deepestPrerequisite = 2
)

func (l loader) checkModel(path string, m *Model) {
	if err := record.First(record.Require("use", m.Use), record.Require("prompt", m.PromptFile)); err != nil {
		l.note(path, err)
		return
	}
	l.knownModel(path+".use", m.Use)
	prompt, _ := l.read(path+".prompt", m.PromptFile)
	m.Prompt = strings.TrimSpace(string(prompt))
	for i, name := range m.Tools {
		l.knownTool(element(path+".tools", i), name)
	}
	if l.tooDeep(m.Prerequisites, 1) {
		l.report(path+".prerequisites", "go more than %d levels deep; put the deeper ones under needs", deepestPrerequisite)
	}
	if m.Loops() {
		m.Turns = cmp.Or(m.Turns, defaultTurns)
	}
}

func (l loader) tooDeep(prerequisites []string, level int) bool {
	for _, name := range prerequisites {
		if s := l.steps[name]; level > deepestPrerequisite || s != nil && l.tooDeep(s.Prerequisites(), level+1) {
			return true
		}
	}
	return false
}

func (l loader) knownTool(path, name string) {
	l.oneOf(path, name, "declared under tools", keys(l.Tools))
}

func (l loader) checkHuman(path string, s *Step) {
	s.Human.Kind = cmp.Or(s.Human.Kind, "value")
	l.note(path, record.First(record.Require("ask", s.Human.Ask), record.CheckOneOf("kind", s.Human.Kind, []string{"value", "approve", "verify"})))
}

func (l loader) checkAsk() {
	askable := len(l.Askable()) > 0
	switch {
	case askable && l.Ask.Model == "":
		l.report("ask.model", "is missing, and a step is askable; name the model that reads requests")
	case askable:
		l.knownModel("ask.model", l.Ask.Model)
	case l.Ask.Model != "":
		l.report("ask.model", "has no step to choose; mark some with askable: true")
	}
}
