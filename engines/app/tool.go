package app

import (
	"time"

	"github.com/dossier/dossier/engines/runner"
)

// The tools through which a model step ends or waits. No app's tool may have their names.
const (
	FinishTool   = "finish"
	FailTool     = "fail"
	AskHumanTool = "ask_human"
	NeedTool     = "need_step"
)

// KeyArgument is the argument that the gateway adds to a tool with effects.
const KeyArgument = "idempotency_key"

// Target is something to call. It has one of these.
type Target struct {
	Command []string `json:"command,omitempty"`
	HTTP    *HTTP    `json:"http,omitempty"`
	MCP     *MCP     `json:"mcp,omitempty"`
}

// Address is a web address, and the headers that go to it.
type Address struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`
	// HeadersEnv maps headers to the environment variables that hold their values.
	HeadersEnv map[string]string `json:"headers_env"`
}

// HTTP calls a web address.
type HTTP struct {
	Address
	Method string           `json:"method"`
	Query  map[string]*Expr `json:"query"`
}

// MCP calls a tool of a server, which is a command or an address.
type MCP struct {
	Tool    string   `json:"tool"`
	Command []string `json:"command"`
	Address
}

// Invocation is a target that is sent a call's arguments. Args gives more words for a command.
type Invocation struct {
	Target
	Args []Expr `json:"args,omitempty"`
}

// Tool is something that a step, a model or an outside agent may call.
type Tool struct {
	Name        string `json:"-"`
	Description string `json:"description"`
	SchemaFile  string `json:"schema"`
	Invocation
	// ReadOnly says that it has no effect, so that it may always run again.
	ReadOnly bool              `json:"read_only"`
	Approval bool              `json:"approval"`
	Probes   map[string]*Probe `json:"probes"`
	// Undo takes back an effect that may be partial.
	Undo *Invocation `json:"undo"`

	// Folder is where its commands run, and once loaded an absolute path.
	Folder  string        `json:"folder"`
	Timeout time.Duration `json:"timeout"`
	Env     []string      `json:"env"`
	Limits  runner.Limits `json:"limits"`

	Schema *Schema `json:"-"`
	// Definition changes with what it would do, and so voids an approval.
	Definition string `json:"-"`
}

// Probe looks at the world before an action and after it. It looks at a file, a process, or what an invocation gives.
type Probe struct {
	File    Expr `json:"file,omitzero"`
	Process Expr `json:"process,omitzero"`
	Invocation
	// That must hold afterwards. With nothing to look at, it judges the tool's own exit code and output.
	That Expr `json:"that"`
}

// Looks reports whether the probe looks at the world, and not only at what the tool says.
func (p *Probe) Looks() bool { return p.sights() > 0 }

func (p *Probe) sights() int { return p.kinds() + count(!p.File.IsZero(), !p.Process.IsZero()) }

func (t Target) kinds() int { return count(len(t.Command) > 0, t.HTTP != nil, t.MCP != nil) }

// Local reports whether all that a target does happens in a process that the runner starts.
func (t Target) Local() bool { return len(t.Command) > 0 || t.MCP != nil && len(t.MCP.Command) > 0 }

func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
