package invoke

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dossier/dossier/engines/runner"
)

// farewell is how long a server has to end once its input is closed.
const farewell = 2 * time.Second

func (c Call) callTool(ctx context.Context) (Reply, error) {
	if !c.IsJSON || c.Input[0] != '{' {
		return Reply{}, errors.New("its input is not an object; give the tool's arguments, as in {name: params.name}")
	}
	if len(c.MCP.Command) > 0 {
		return c.callProcess(ctx)
	}
	client, err := c.client(c.MCP.Address)
	if err != nil {
		return Reply{}, err
	}
	return c.converse(ctx, &sdk.StreamableClientTransport{Endpoint: c.MCP.URL, HTTPClient: client, MaxRetries: -1, DisableStandaloneSSE: true})
}

// callProcess starts the server for this one call, under the runner's limits.
func (c Call) callProcess(ctx context.Context) (Reply, error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return Reply{}, err
	}
	replies, stdout := io.Pipe()
	c.Process.Stdin, c.Process.Stdout = stdin, stdout
	serving, stop := context.WithCancel(ctx)
	defer stop()
	var server runner.Result
	ended := make(chan error)
	go func() {
		var err error
		server, err = c.start(serving, c.MCP.Command)
		ended <- errors.Join(err, stdout.Close(), stdin.Close())
	}()
	r, err := c.converse(ctx, &sdk.IOTransport{Reader: replies, Writer: requests})
	_, _ = requests.Close(), replies.Close() // a session that opened has closed them
	defer time.AfterFunc(farewell, stop).Stop()
	if died := <-ended; err != nil && died != nil && r.Log == "" {
		r.Log, err = server.Log, fmt.Errorf("%w; its server ended with: %w", err, died)
	}
	return r, err
}

func (c Call) converse(ctx context.Context, transport sdk.Transport) (Reply, error) {
	session, err := sdk.NewClient(&sdk.Implementation{Name: "dossier"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return Reply{}, fmt.Errorf("its MCP server cannot be reached: %w", err)
	}
	defer session.Close()
	params := &sdk.CallToolParams{Name: c.MCP.Tool, Arguments: json.RawMessage(c.Input)}
	if c.Key != "" {
		params.Meta = sdk.Meta{"idempotency_key": c.Key}
	}
	result, err := session.CallTool(ctx, params)
	if err != nil {
		return Reply{Uncertain: true}, err
	}
	return replyOf(result)
}

// replyOf prefers text that is JSON to the structured content, whose numbers the SDK has rounded.
func replyOf(result *sdk.CallToolResult) (r Reply, err error) {
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*sdk.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	if r.Output = []byte(strings.Join(texts, "\n")); result.IsError {
		return Reply{Log: runner.Tail(r.Output), Midway: true}, errors.New("the MCP tool reported an error")
	}
	if result.StructuredContent != nil && !json.Valid(r.Output) {
		r.Output, err = json.Marshal(result.StructuredContent)
	}
	if left := len(result.Content) - len(texts); left > 0 {
		r.Log = fmt.Sprintf("parts of its reply that are not text, and were left out: %d", left)
	}
	return r, err
}
