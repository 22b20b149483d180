package toolloop

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

const (
	probeTimeout = time.Minute
	// A probe's condition may read this much of a file, and its sighting keeps this much of an output.
	textBytes, keptBytes = 4 << 20, 16 << 10
)

// sight is what a probe sees. Only kept is stored, and only its condition reads a file's text.
type sight struct {
	kept record.JSON
	all  map[string]any
}

func (a *acting) lookBefore(ctx context.Context) error {
	a.Probes = map[string]*Sighting{}
	for _, name := range slices.Sorted(maps.Keys(a.tool.Probes)) {
		s, err := a.look(ctx, a.tool.Probes[name])
		if err != nil {
			return record.Invalid("", "nothing was done, as the probe %s cannot look: %v", name, err)
		}
		a.Probes[name] = &Sighting{Before: s.kept}
	}
	return nil
}

func (a *acting) look(ctx context.Context, p *app.Probe) (s sight, err error) {
	var text string
	switch {
	case !p.Looks():
		return s, nil
	case !p.File.IsZero():
		s.all, text, err = a.lookAtFile(p)
	case !p.Process.IsZero():
		s.all, err = a.lookAtProcess(p)
	default:
		s.all, err = a.lookByCall(ctx, p)
	}
	if err == nil {
		s.kept, err = json.Marshal(s.all, json.Deterministic(true))
	}
	if err != nil {
		return s, err
	}
	if !p.File.IsZero() {
		s.all["text"] = text
	}
	if len(s.kept) > keptBytes {
		s.kept = fmt.Appendf(nil, `{"code":%d,"ok":%t,"sha256":%q}`, s.all["code"], s.all["ok"], hash(s.kept))
	}
	s.kept, err = redact.JSON(s.kept) // as the ledger will, so that a later look compares equal
	return s, err
}

// lookAtFile stays inside the tool's folder, as the path may be a model's.
func (a *acting) lookAtFile(p *app.Probe) (seen map[string]any, text string, err error) {
	path, _, err := p.File.Content(a.vars())
	if err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(a.tool.Folder)
	if err != nil {
		return nil, "", err
	}
	defer root.Close()
	info, err := root.Stat(string(path))
	if errors.Is(err, fs.ErrNotExist) {
		return map[string]any{"exists": false, "size": 0, "sha256": ""}, "", nil
	} else if err != nil || !info.Mode().IsRegular() {
		return nil, "", fmt.Errorf("%q is not a plain file inside the tool's folder; give a path from there", path)
	}
	file, err := root.Open(string(path))
	if err != nil {
		return nil, "", err
	}
	defer file.Close()
	sum := sha256.New()
	head, unread := io.ReadAll(io.TeeReader(io.LimitReader(file, textBytes), sum))
	rest, err := io.Copy(sum, file)
	return map[string]any{"exists": true, "size": len(head) + int(rest), "sha256": fmt.Sprintf("%x", sum.Sum(nil))}, string(head), errors.Join(unread, err)
}

func (a *acting) lookAtProcess(p *app.Probe) (map[string]any, error) {
	text, _, err := p.Process.Content(a.vars())
	pid, notNumber := strconv.Atoi(string(text))
	if err != nil || notNumber != nil {
		return nil, record.First(err, fmt.Errorf("%s is not the id of a process", p.Process.Source))
	}
	return map[string]any{"running": runner.Running(pid)}, nil
}

func (a *acting) lookByCall(ctx context.Context, p *app.Probe) (map[string]any, error) {
	call, err := a.bound(p.Invocation)
	if err != nil {
		return nil, err
	}
	call.Key = "" // a server might answer with what it stored for the action
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	reply, err := call.Run(ctx)
	if err != nil && (reply.Uncertain || reply.Code <= 0) {
		return nil, err
	}
	output := any(strings.ToValidUTF8(string(reply.Output), ""))
	if product, err := reply.Product(); err == nil {
		output = app.Value(app.ProductOf(product))
	}
	return map[string]any{"ok": err == nil, "code": reply.Code, "output": output}, nil
}

// finding is what the probes say together.
type finding struct {
	// fault is the first that failed, and blind why one could not look.
	fault, blind error
	// looked says that one looked at the world, changed that one saw it differ,
	// and proved that one passed which would have failed before the action.
	looked, changed, proved bool
	// missed says that one looked for the effect, and did not find it.
	missed bool
}

// probe looks again. heard says that the tool's own exit code and output are there to judge.
func (a *acting) probe(ctx context.Context, heard bool) (f finding) {
	for _, name := range slices.Sorted(maps.Keys(a.tool.Probes)) {
		p, seen, vars := a.tool.Probes[name], a.Probes[name], a.vars()
		if !p.Looks() && !heard {
			continue
		}
		now, err := a.look(ctx, p)
		if err != nil {
			f.blind = fmt.Errorf("its probe %s cannot look: %w", name, err)
			return f
		}
		if vars["before"], vars["after"] = app.Value(seen.Before), now.all; heard {
			vars["exit_code"], vars["output"] = *a.ExitCode, app.Value(a.Output)
		}
		holds, err := p.That.Holds(vars)
		if !holds && f.fault == nil {
			f.fault = fmt.Errorf("its probe %s failed: %w", name, record.First(err, errors.New(p.That.Why(vars))))
		}
		differs := !bytes.Equal(Canonical(seen.Before), Canonical(now.kept))
		vars["after"] = vars["before"]
		heldBefore, _ := p.That.Holds(vars) // one that reads a file's text cannot say, and counts if the file changed
		seen.After, seen.Passed = now.kept, &holds
		f.looked, f.changed, f.proved = f.looked || p.Looks(), f.changed || differs, f.proved || holds && differs && !heldBefore
		f.missed = f.missed || p.Looks() && !holds
	}
	return f
}
