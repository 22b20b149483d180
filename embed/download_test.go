package embed

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// serveHub serves a tiny model under any name. intercept may answer for its weights instead.
func serveHub(t *testing.T, model *tiny, intercept func(http.ResponseWriter, *http.Request) bool) {
	folder := model.save(t)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) != "model.safetensors" || !intercept(w, r) {
			http.ServeFile(w, r, filepath.Join(folder, strings.SplitN(r.URL.Path, "/", 6)[5]))
		}
	}))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL+"/")
	t.Setenv("HF_HUB_OFFLINE", "")
}

// sendPart sends two fifths of a file.
func sendPart(w http.ResponseWriter) {
	w.Header().Set("Content-Length", "5")
	_, _ = w.Write([]byte("12"))
	w.(http.Flusher).Flush()
}

func TestDownloadHappensOnce(t *testing.T) {
	var downloads atomic.Int32
	model, o := newTiny(1), Options{Cache: t.TempDir()}
	serveHub(t, model, func(http.ResponseWriter, *http.Request) bool { return downloads.Add(1) < 0 })
	for _, m := range []Model{open(t, "builtin:acme/tiny", o), open(t, "builtin:acme/tiny", o)} {
		must(t, m.Wait(t.Context()))
	}
	t.Setenv("HF_HUB_OFFLINE", "1")
	wantVector(t, query(t, open(t, "builtin:acme/tiny", o), "disk"), sum(model.states("disk")...))
	wantError(t, open(t, "builtin:acme/other", o).Wait(t.Context()), "HF_HUB_OFFLINE")
	if kept, _ := os.ReadDir(filepath.Join(o.Cache, "acme")); downloads.Load() != 1 || len(kept) != 2 {
		t.Errorf("%d downloads left %v; want one, leaving the model and its lock", downloads.Load(), kept)
	}
}

func TestQueryDoesNotWaitForDownload(t *testing.T) {
	serveHub(t, newTiny(1), func(w http.ResponseWriter, r *http.Request) bool {
		sendPart(w)
		<-r.Context().Done()
		return true
	})
	var progress strings.Builder
	m := open(t, "builtin:acme/tiny", Options{Cache: t.TempDir(), Progress: &progress})
	eventually(t, func() bool { return m.Ready().Error() == "downloading tiny: 40%" })
	_, err := m.Query(t.Context(), "disk")
	wantError(t, err, "40%")
	must(t, m.Close())
	if progress.String() != "downloading tiny: 40%\n" {
		t.Errorf("progress was %q", &progress)
	}
}

func TestFailedDownloadIsRetried(t *testing.T) {
	override(t, &stallTimeout, 200*time.Millisecond)
	override(t, &shortestPause, time.Millisecond)
	var tries atomic.Int32
	serveHub(t, newTiny(1), func(w http.ResponseWriter, r *http.Request) bool {
		switch tries.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			sendPart(w)
		case 3:
			<-r.Context().Done()
		default:
			return false
		}
		return true
	})
	m := open(t, "builtin:acme/tiny", Options{Cache: t.TempDir()})
	eventually(t, func() bool { return m.Ready() == nil })
}

func TestDownloadFailuresNameTheCause(t *testing.T) {
	override(t, &shortestPause, time.Hour)
	model := newTiny(1)
	model.files["config.json"].(object)["model_type"] = "mpnet"
	serveHub(t, model, func(http.ResponseWriter, *http.Request) bool {
		t.Error("the weights of a model that cannot run were fetched")
		return true
	})
	failure := func(spec string) error { return open(t, spec, Options{Cache: t.TempDir()}).Wait(t.Context()) }
	wantError(t, failure("builtin:acme/tiny"), "mpnet")
	wantError(t, failure("builtin"), "checksum is wrong")

	gone := httptest.NewServer(nil)
	gone.Close()
	t.Setenv("HF_ENDPOINT", gone.URL)
	wantError(t, failure("builtin"), "HF_ENDPOINT, or pass --embed builtin:FOLDER")
}

func TestE5GetsItsPrompts(t *testing.T) {
	model := newTiny(1)
	serveHub(t, model, func(http.ResponseWriter, *http.Request) bool { return false })
	m := open(t, "builtin:intfloat/e5-tiny", Options{Cache: t.TempDir()})
	must(t, m.Wait(t.Context()))
	wantVector(t, query(t, m, "disk"), sum(model.states("query : disk")...))
}
