// Package client calls a Dossier server. Its methods take and give the types of the
// [dossier.Service] methods of the same names, and a refusal is the same *[record.Problem],
// so a program can move between embedding and a server with little change.
package client

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/record"
)

// Client is safe for concurrent use. It sends each call once.
type Client struct {
	// URL is the server's, such as http://127.0.0.1:7411.
	URL   string
	Token string
	// HTTP defaults to a client that gives a call two minutes.
	HTTP *http.Client
}

var defaultHTTP = &http.Client{Timeout: 2 * time.Minute}

// Call makes a call to any route. The request's fields go in the body of a POST or PUT, and else in the query.
func Call[Out any](ctx context.Context, c *Client, method, path string, request any) (out Out, err error) {
	req, err := c.prepare(ctx, method, path, request)
	if err != nil {
		return out, err
	}
	response, err := cmp.Or(c.HTTP, defaultHTTP).Do(req)
	if err != nil {
		return out, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return out, refusal(response.Status, body)
	}
	if err == nil {
		err = json.Unmarshal(body, &out)
	}
	if err != nil {
		return out, fmt.Errorf("read the reply to %s %s: %w", method, path, err)
	}
	return out, nil
}

func (c *Client) prepare(ctx context.Context, method, path string, request any) (*http.Request, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, record.Invalid("request", "cannot be written as JSON (%v); give valid UTF-8 and JSON", err)
	}
	if method != http.MethodPost && method != http.MethodPut {
		query, err := queryOf(body)
		if err != nil {
			return nil, err
		}
		mark := "?"
		if strings.Contains(path, "?") {
			mark = "&"
		}
		path, body = path+mark+query.Encode(), nil
	}
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(c.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token)) // a token's file ends in a newline
	return req, nil
}

func queryOf(object []byte) (url.Values, error) {
	var fields map[string]jsontext.Value
	if err := json.Unmarshal(object, &fields); err != nil {
		return nil, fmt.Errorf("the request is not a struct or a map: %w", err)
	}
	query := url.Values{}
	for name, value := range fields {
		if value.Kind() == 'n' {
			continue
		}
		if text, err := jsontext.AppendUnquote(nil, value); err == nil {
			value = text
		}
		query.Set(name, string(value))
	}
	return query, nil
}

func refusal(status string, body []byte) error {
	var p struct {
		Code   record.Code `json:"code"`
		Field  string      `json:"field"`
		Detail string      `json:"detail"`
		Needed int         `json:"needed_budget"`
	}
	if json.Unmarshal(body, &p) != nil || p.Code == "" {
		return fmt.Errorf("the reply was %s, and not Dossier's; check the URL, and any proxy", status)
	}
	return &record.Problem{Code: p.Code, Field: p.Field, Detail: strings.TrimPrefix(p.Detail, p.Field+" "), Needed: p.Needed}
}
