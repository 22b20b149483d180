// Package doctor checks an installation, and says what to do about each thing that is wrong.
// It changes nothing: it makes no folder, upgrades no record, mends no index and downloads no model.
package doctor

import (
	"context"
	"fmt"
)

// A Verdict says how bad a finding is.
type Verdict string

// The verdicts. Dossier works in spite of a warning.
const (
	OK   Verdict = "ok"
	Warn Verdict = "warn"
	Fail Verdict = "fail"
)

// A Finding is the result of one check.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
	Cure    string  `json:"cure,omitempty"`
}

// Installation says where to look.
type Installation struct {
	Data, Embed, Listen string
}

func found(verdict Verdict, cure, format string, args ...any) Finding {
	return Finding{Verdict: verdict, Detail: fmt.Sprintf(format, args...), Cure: cure}
}

func fine(format string, args ...any) Finding { return found(OK, "", format, args...) }

// Examine runs every check, in order. Later ones use what earlier ones have read.
func Examine(ctx context.Context, in Installation) (findings []Finding) {
	e := &examination{Installation: in, ctx: ctx}
	for _, check := range []struct {
		name string
		run  func() Finding
	}{
		{"folder", e.folder}, {"permissions", e.permissions}, {"space", e.space}, {"record", e.record},
		{"index", e.index}, {"embedder", e.embedder}, {"token", e.localToken}, {"server", e.server},
	} {
		finding := check.run()
		finding.Check = check.name
		findings = append(findings, finding)
	}
	return findings
}

type examination struct {
	Installation
	ctx context.Context

	nearest string // the data folder or, if that is yet to be made, its nearest parent
	contents
}
