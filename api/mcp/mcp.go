// Package mcp serves Dossier to coding agents over the Model Context Protocol, on
// standard streams or HTTP. A tool is one method of [dossier.Agent], which sets the
// limits: this package reads the arguments, and words the reply for a model.
package mcp

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

const instructions = `Dossier is this project's memory across sessions.
Call bundle when you start a task, and with the error's text before you debug: it may have been fixed before.
If you have the dossier command, run builds and tests as "dossier exec -- COMMAND". It changes nothing, and records each failure and the files that ended it.
When you learn something that the code does not show, call remember.`

// Desk is what a connection works on.
type Desk struct {
	*dossier.Agent
	// Trace is asked at each call, as a connection outlives branches and days.
	Trace func(context.Context) string
}

type deskKey struct{}

// server is shared: each call finds its desk in its context.
var server = sync.OnceValue(func() *sdk.Server {
	version := "unknown"
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	s := sdk.NewServer(&sdk.Implementation{Name: "dossier", Version: version},
		&sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	addTools(s)
	return s
})

// Serve answers one client until its input or ctx ends.
func Serve(ctx context.Context, desk Desk, in io.Reader, out io.Writer) error {
	transport := &sdk.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}, MaxLineLength: record.MaxRequest}
	if err := server().Run(context.WithValue(ctx, deskKey{}, desk), transport); ctx.Err() == nil {
		return err
	}
	return nil
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

var handler = sync.OnceValue(func() http.Handler { return handlerOf(server()) })

func handlerOf(s *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return s }, &sdk.StreamableHTTPOptions{
		Stateless:                  true, // the 2026-07-28 revision has no sessions
		JSONResponse:               true,
		DisableLocalhostProtection: true, // the router checks Host and Origin, and knows the names given with --host
		MaxRequestBodyBytes:        record.MaxRequest,
	})
}

// ServeHTTP answers one request of a caller that is known, and whose origin was checked.
func (d Desk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler().ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), deskKey{}, d)))
}

// add offers a tool whose arguments are an A.
func add[A any](s *sdk.Server, tool sdk.Tool, call func(Desk, context.Context, A) (string, error)) {
	tool.InputSchema, tool.Annotations.OpenWorldHint = schemaOf[A](), new(false)
	s.AddTool(&tool, func(ctx context.Context, req *sdk.CallToolRequest) (result *sdk.CallToolResult, _ error) {
		defer recoverInto(&result)
		var args A
		if len(req.Params.Arguments) > 0 {
			if err := wire.Decode(req.Params.Arguments, &args); err != nil {
				return reply("", err), nil
			}
		}
		return reply(call(ctx.Value(deskKey{}).(Desk), ctx, args)), nil
	})
}

// reply gives an error as a result, since the model would not see an error of the protocol.
func reply(text string, err error) *sdk.CallToolResult {
	if _, curable := errors.AsType[*record.Problem](err); curable || errors.Is(err, context.Canceled) {
		text = redact.Text(err.Error())
	} else if err != nil {
		slog.Error("a tool failed", "error", err)
		text = "the service failed, and its log says why; try again"
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}
}
