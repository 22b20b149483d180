package llm

import (
	"cmp"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dossier/dossier/internal/redact"
)

const (
	maxReply     = 8 << 20
	maxComplaint = 16 << 10
)

// transport is what the providers share: the key, a bound on replies, and the meaning of
// a status. A redirect is a failure too, so the key goes to no other host.
type transport struct{ key string }

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if t.key != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+t.key)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		response.Body = http.MaxBytesReader(nil, response.Body, maxReply)
		return response, nil
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxComplaint)) // the status says enough without it
	failure := t.failure(response.StatusCode, string(body))
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		failure.retryAfter = new(time.Duration(seconds) * time.Second)
	}
	return nil, failure
}

func (t transport) failure(status int, body string) *Error {
	said := cmp.Or(gjson.Get(body, "error.message").Str, gjson.Get(body, "error").Str, body)
	if t.key != "" {
		said = strings.ReplaceAll(said, t.key, "[key]")
	}
	class, cure := Refused, "check the profile's model and address"
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// Some servers quote part of the key.
		class, said, cure = Unauthorized, "the key was not accepted", "check the variable that the profile names"
	case status == http.StatusTooManyRequests:
		class, cure = RateLimited, "try again later"
	case status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		class, cure = Unavailable, "try again later"
	}
	return fail(class, "the server answered %d: %s; %s", status, complaint(said), cure)
}

// complaint makes one short, redacted line of what a server said.
func complaint(said string) string {
	line := []rune(strings.Join(strings.Fields(redact.Text(strings.ToValidUTF8(said, ""))), " "))
	return string(line[:min(len(line), 300)])
}
