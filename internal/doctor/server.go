package doctor

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/record"
)

// client uses no proxy and follows no redirect, as it carries the folder's token.
var client = &http.Client{
	Timeout: 5 * time.Second, Transport: &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func (e *examination) server() Finding {
	host, port, err := net.SplitHostPort(e.Listen)
	if err != nil {
		return found(Fail, "give --listen or DOSSIER_LISTEN as HOST:PORT", "%v", err)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	base := "http://" + net.JoinHostPort(host, port)
	// Another program may have the port, so the token waits until the refusal is Dossier's.
	var refusal struct {
		Code record.Code `json:"code"`
	}
	_, err = e.get(base+"/status", "", &refusal)
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		return fine("none at %s; commands need none, and `dossier serve` starts one", base)
	}
	if refusal.Code != record.CodeUnauthorized {
		return found(Warn, "stop it, or give `dossier serve` another address with --listen", "what listens at %s does not answer as Dossier does", base)
	}
	return e.serverStatus(base)
}

func (e *examination) serverStatus(base string) Finding {
	var status dossier.Status
	switch code, err := e.get(base+"/status", e.token, &status); {
	case code == http.StatusUnauthorized:
		return found(Warn, "give it and this command the same --data, or restart it", "the server at %s does not know this folder's token", base)
	case err != nil || code != http.StatusOK:
		return found(Fail, "read its log, and restart it", "the server at %s cannot give its status", base)
	case len(status.Degraded) > 0:
		return found(Warn, "see to its embedder", "the server at %s is degraded: %s", base, strings.Join(status.Degraded, "; "))
	case status.Version != dossier.Version():
		return found(Warn, "restart it", "the server at %s is version %s, and this is %s", base, status.Version, dossier.Version())
	}
	return fine("%s serves this folder", base)
}

func (e *examination) get(url, token string, into any) (code int, err error) {
	request, err := http.NewRequestWithContext(e.ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return response.StatusCode, json.UnmarshalRead(io.LimitReader(response.Body, 1<<20), into)
}
