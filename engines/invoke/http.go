package invoke

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/engines/runner"
	"github.com/dossier/dossier/record"
)

// fresh keeps no connection: on a used one that breaks, net/http sends a request with an Idempotency-Key again.
var fresh = &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}

// headed adds an address's headers to each request.
type headed struct {
	header http.Header
	next   http.RoundTripper
}

func (h headed) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	for name, values := range h.header {
		r.Header[name] = values
	}
	return h.next.RoundTrip(r)
}

// client follows no redirect: that would carry the headers to an address that the app does not name.
func (c Call) client(at app.Address) (*http.Client, error) {
	h := headed{http.Header{}, http.DefaultTransport}
	if c.Key != "" {
		h.next = fresh
	}
	for name, value := range at.Headers {
		h.header.Set(name, value)
	}
	for name, variable := range at.HeadersEnv {
		value := strings.TrimSpace(os.Getenv(variable))
		if value == "" {
			return nil, fmt.Errorf("%s is not set; put the value of the %s header in that environment variable", variable, name)
		}
		h.header.Set(name, value)
	}
	return &http.Client{Transport: h, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}, nil
}

func (c Call) request(ctx context.Context) (r Reply, err error) {
	client, unset := c.client(c.HTTP.Address)
	request, err := c.httpRequest(ctx)
	if err := record.First(unset, err); err != nil {
		return r, err
	}
	response, err := client.Do(request)
	if err != nil {
		failed, isNetwork := errors.AsType[*net.OpError](err)
		return Reply{Uncertain: !isNetwork || failed.Op != "dial"}, err
	}
	defer response.Body.Close()
	if r.Output, err = io.ReadAll(io.LimitReader(response.Body, record.MaxRecord+1)); err != nil {
		return Reply{Uncertain: true}, err
	}
	r.Code, r.Log = response.StatusCode, fmt.Sprintf("%s %s: %s", request.Method, request.URL.Path, response.Status)
	if r.Code/100 != 2 {
		// Only a 4xx says that nothing was done: a redirect may follow an effect, and a 5xx may hide one.
		return Reply{Output: r.Output, Log: runner.Tail(r.Output), Code: r.Code, Uncertain: r.Code/100 != 4}, errors.New(r.Log)
	}
	return r, nil
}

func (c Call) httpRequest(ctx context.Context) (*http.Request, error) {
	body := c.Input
	if c.HTTP.Method == http.MethodGet || c.HTTP.Method == http.MethodDelete {
		body = nil
	}
	request, err := http.NewRequestWithContext(ctx, c.HTTP.Method, c.HTTP.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", map[bool]string{true: "application/json", false: "text/plain; charset=utf-8"}[c.IsJSON])
	}
	if c.Key != "" {
		request.Header.Set("Idempotency-Key", c.Key)
	}
	return request, c.setQuery(request)
}

func (c Call) setQuery(request *http.Request) error {
	if len(c.HTTP.Query) == 0 {
		return nil
	}
	query := request.URL.Query()
	for name, e := range c.HTTP.Query {
		value, _, err := e.Content(c.Vars)
		if err != nil {
			return err
		}
		query.Set(name, string(value))
	}
	request.URL.RawQuery = query.Encode()
	return nil
}
