package leaf

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/dossier/dossier/record"
)

// A redirect is not followed: it would carry the step's headers to an address that the app does not name.
var web = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func runHTTP(ctx context.Context, c Call) (r Result, err error) {
	request, err := c.httpRequest(ctx)
	if err != nil {
		return r, err
	}
	response, err := web.Do(request)
	if err != nil {
		return r, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, record.MaxRecord+1))
	if err != nil {
		return r, err
	}
	summary := fmt.Sprintf("%s %s: %s", request.Method, request.URL.Path, response.Status)
	if response.StatusCode/100 != 2 {
		return Result{Log: tail(body).String()}, fmt.Errorf("%s", summary)
	}
	r.Log = summary
	r.Product, err = productOf(body)
	return r, err
}

func (c Call) httpRequest(ctx context.Context) (*http.Request, error) {
	h := c.Definition.HTTP
	body, isJSON, err := c.input()
	if err != nil {
		return nil, err
	}
	if h.Method == http.MethodGet || h.Method == http.MethodDelete {
		body = nil
	}
	request, err := http.NewRequestWithContext(ctx, h.Method, h.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body != nil {
		request.Header.Set("Content-Type", map[bool]string{true: "application/json", false: "text/plain; charset=utf-8"}[isJSON])
	}
	return request, record.First(c.setHeaders(request), c.setQuery(request))
}

func (c Call) setHeaders(request *http.Request) error {
	for name, value := range c.Definition.HTTP.Headers {
		request.Header.Set(name, value)
	}
	for name, variable := range c.Definition.HTTP.HeadersEnv {
		value := strings.TrimSpace(os.Getenv(variable))
		if value == "" {
			return fmt.Errorf("%s is not set; put the value of the %s header in that environment variable", variable, name)
		}
		request.Header.Set(name, value)
	}
	return nil
}

func (c Call) setQuery(request *http.Request) error {
	if len(c.Definition.HTTP.Query) == 0 {
		return nil
	}
	query, vars := request.URL.Query(), c.Vars()
	for name, e := range c.Definition.HTTP.Query {
		value, _, err := evaluate(e, vars)
		if err != nil {
			return err
		}
		query.Set(name, string(value))
	}
	request.URL.RawQuery = query.Encode()
	return nil
}
