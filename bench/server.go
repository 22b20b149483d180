package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/api"
	"github.com/dossier/dossier/embed/embedtest"
	"github.com/dossier/dossier/internal/dataset"
	"github.com/dossier/dossier/internal/heap"
	"github.com/dossier/dossier/internal/tokens"
	"github.com/dossier/dossier/record"
)

const (
	budget = 2000
	// With this embedder the bench runs itself as the server, on a stand-in model: a million real vectors take hours.
	standIn         = "stand-in"
	standInVariable = "DOSSIER_BENCH_STAND_IN"
)

// server is a running binary.
type server struct {
	binary, data, embed string
	token, url          string
	process             *exec.Cmd
}

// serve starts a server on the kept folder of a name.
func (b *bench) serve(name, embed string) *server {
	s := &server{binary: b.Binary, data: filepath.Join(b.Keep, name+"-"+embed), embed: embed, token: rand.Text()}
	s.start()
	return s
}

func (s *server) start() {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().String()
	check(free.Close())
	s.url, s.process = "http://"+address, exec.Command(s.binary, "serve")
	s.process.Env = append(os.Environ(), "DOSSIER_DATA="+s.data, "DOSSIER_LISTEN="+address, "DOSSIER_EMBED="+s.embed, "DOSSIER_TOKEN="+s.token)
	if s.embed == standIn {
		s.process.Path, s.process.Err, s.process.Env = must(os.Executable()), nil, append(s.process.Env, standInVariable+"=1")
	}
	check(s.process.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(2 * time.Millisecond) {
		_, err := s.send(http.MethodGet, "/readyz", nil)
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			check(fmt.Errorf("%s did not start: %w", s.binary, err))
		}
	}
}

func serveStandIn() {
	heap.Pace()
	service := must(dossier.Open(context.Background(), dossier.Options{
		Data: os.Getenv("DOSSIER_DATA"), Model: embedtest.New(standIn), AdminToken: os.Getenv("DOSSIER_TOKEN"),
	}))
	check(http.ListenAndServe(os.Getenv("DOSSIER_LISTEN"), api.Handler(service)))
}

func (s *server) kill() {
	check(s.process.Process.Kill())
	_ = s.process.Wait() // it reports the kill
}

func (s *server) send(method, path string, body []byte) ([]byte, error) {
	request := must(http.NewRequest(method, s.url+path, bytes.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s %s: %s", method, path, reply)
	}
	return reply, err
}

func post[Out any](s *server, path string, in any) (out Out) {
	check(json.Unmarshal(must(s.send(http.MethodPost, path, must(json.Marshal(in)))), &out))
	return out
}

func (s *server) status() (status dossier.Status) {
	check(json.Unmarshal(must(s.send(http.MethodGet, "/status", nil)), &status))
	return status
}

// write stores units, and gives how many a second became searchable. A kept folder has them already, and gives 0.
func (s *server) write(units []*dataset.Unit) (rate float64) {
	if s.status().Units == int64(len(units)) {
		return 0
	}
	scopes := map[string][]record.Unit{}
	for _, u := range units {
		scopes[u.Scope] = append(scopes[u.Scope], u.Unit)
	}
	start := time.Now()
	for scope, all := range scopes {
		place := record.Place{Scope: scope}
		for batch := range slices.Chunk(all, 1000) {
			post[dossier.Written](s, "/memory/units", dossier.UnitsRequest{Place: place, Units: batch})
		}
		s.search(&dataset.Query{Scope: scope, Text: "ready"})
	}
	return float64(len(units)) / time.Since(start).Seconds()
}

func (s *server) settle() {
	for s.status().Pending > 0 {
		time.Sleep(200 * time.Millisecond)
	}
}

// ask times a bundle, from encoding the request to decoding the reply.
func (s *server) ask(req dossier.BundleRequest, w *waits) *dossier.Bundle {
	req.Budget = budget
	start := time.Now()
	b := post[*dossier.Bundle](s, "/evidence/bundle", req)
	*w = append(*w, time.Since(start))
	if tokens.Count(b.Text) > budget {
		check(fmt.Errorf("bundle %s is over its budget", b.ID))
	}
	return b
}

func (s *server) residentMB() int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid)))
	return must(strconv.Atoi(string(regexp.MustCompile(`VmRSS:\s*(\d+)`).FindSubmatch(status)[1]))) / 1024
}
