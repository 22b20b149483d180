package engines_test

import (
	"bufio"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
	"github.com/dossier/dossier/engines"
)

// waiter's second step lasts until the file "open" is there.
const waiter = `params: {word: hello}
steps:
  first: {input: params.word, command: [cat]}
  wait: {needs: [first], command: [sh, -c, 'test -f open || exec sleep 60']}`

func newHost(t *testing.T) (*rig, *engines.Host) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	r := newRig(t, waiter)
	host := must(engines.NewHost(t.Context(), r.Service, r.app))
	server := httptest.NewServer(api.WithApps(api.Handler(r.Service), host))
	t.Cleanup(func() { host.Close(); server.Close() })
	r.URL = server.URL
	return r, host
}

var eventType = regexp.MustCompile(`^data: .*"type":"(\w+)"`)

// follow reads a run's events after an id, until a line holds a text or the stream ends.
func (r *rig) follow(after, until string) (types, last string) {
	req := must(http.NewRequestWithContext(r.t.Context(), http.MethodGet, r.URL+"/runs/events?app=test&trace=run", nil))
	req.Header = http.Header{"Authorization": {"Bearer " + r.Token}, "Last-Event-Id": {after}}
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan() && lines.Err() == nil; {
		if id, isID := strings.CutPrefix(lines.Text(), "id: "); isID {
			last = id
		} else if match := eventType.FindStringSubmatch(lines.Text()); match != nil {
			if types += match[1] + " "; until != "" && strings.Contains(lines.Text(), until) {
				break
			}
		}
	}
	return types, last
}

func TestARunIsStartedFollowedCancelledAndResumedOverHTTP(t *testing.T) {
	r, _ := newHost(t)
	equal(t, r.OK("POST /runs", `{"app":"test","trace":"run","params":{"word":"hi"}}`).Text("state"), "running")
	types, last := r.follow("", `"step":"wait"`)
	equal(t, types, "began started passed started ")
	r.OK("POST /runs/cancel", `{"app":"test","trace":"run"}`)
	types, last = r.follow(last, "")
	equal(t, types, "ended ")
	equal(t, r.OK("GET /runs?app=test", "").Text("runs.*.state"), "stopped")
	equal(t, r.Call("POST /runs/cancel", `{"app":"test","trace":"run"}`).Status, http.StatusConflict)

	equal(t, os.WriteFile(filepath.Join(r.dir, "open"), nil, 0o600), nil)
	r.OK("POST /runs/resume", `{"app":"test","trace":"run"}`)
	types, last = r.follow(last, "")
	equal(t, types, "started passed ended ")
	equal(t, r.product("run", "first"), "hi")
	equal(t, r.OK("GET /runs/report?app=test&trace=run", "").Text("state"), "passed")
	equal(t, r.Call("GET /runs/events?app=test&trace=run&after="+last, "").Status, http.StatusNoContent)
}

func TestAServerThatStopsLeavesItsRunsToBeResumed(t *testing.T) {
	r, host := newHost(t)
	r.OK("POST /runs", `{"app":"test","trace":"run"}`)
	r.follow("", `"step":"wait"`)
	host.Close()
	equal(t, must(r.Run(t.Context(), named("run"))).State, dossier.Interrupted)
}

func TestARequestStartsOnlyWhatTheOperatorAndItsTokenAllow(t *testing.T) {
	r, _ := newHost(t)
	for body, status := range map[string]int{
		`{"app":"../other"}`:                                http.StatusNotFound,
		`{"app":"test","command":["true"]}`:                 http.StatusUnprocessableEntity,
		`{"app":"test","goals":["none"]}`:                   http.StatusUnprocessableEntity,
		`{"app":"test","params":{"other":1}}`:               http.StatusUnprocessableEntity,
		`{"app":"test","params":{"word":"` + secret + `"}}`: http.StatusUnprocessableEntity,
	} {
		equal(t, r.Call("POST /runs", body).Status, status)
	}
	for _, trace := range []string{"a", "b", "c"} {
		r.OK("POST /runs", `{"app":"test","trace":%q,"goals":["first"]}`, trace)
	}
	page := r.OK("GET /runs?app=test&limit=2", "")
	equal(t, page.Text("runs.*.trace")+" "+r.OK("GET /runs?app=test&cursor="+page.Text("cursor"), "").Text("runs.*.trace"), "c b a")
	equal(t, r.As(`{"role":"read"}`).Call("POST /runs", `{"app":"test"}`).Status, http.StatusForbidden)
	stranger := r.As(`{"role":"write","app":"other"}`)
	for _, request := range []string{"POST /runs", "POST /runs/cancel", "POST /runs/resume", "POST /diagnose"} {
		equal(t, stranger.Call(request, `{"app":"test","trace":"a"}`).Status, http.StatusForbidden)
	}
	for _, request := range []string{"GET /runs?app=test", "GET /runs/report?app=test&trace=a", "GET /runs/events?app=test&trace=a"} {
		equal(t, stranger.Call(request, "").Status, http.StatusForbidden)
	}
}
