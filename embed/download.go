package embed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/dossier/dossier/embed/internal/bert"
)

const offlineCure = "check the network, set HTTPS_PROXY or HF_ENDPOINT, or pass --embed builtin:FOLDER"

var errOffline = errors.New("no network")

// A download that is silent for this long has failed.
var stallTimeout = 2 * time.Minute

// A downloader fetches one repository's files into a folder.
type downloader struct {
	repo, folder string
	announce     func(state error, milestone bool)
}

// download installs a model from the hub. Processes take turns, so that one downloads for all.
func download(ctx context.Context, s source, packed string, announce func(error, bool)) (*bert.Model, error) {
	if slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))) {
		return nil, fmt.Errorf("%w: HF_HUB_OFFLINE is set; unset it, or pass --embed builtin:FOLDER", errOffline)
	}
	announce(fmt.Errorf("downloading %s", path.Base(s.id)), false)
	lock := flock.New(packed + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()
	if transformer, err := bert.Open(packed); err == nil {
		return transformer, nil
	}
	d := downloader{s.id, packed + ".download", announce}
	defer func() { _ = os.RemoveAll(d.folder) }()
	s.folder.Path, s.folder.Fetch = d.folder, func(name string) error { return d.fetch(ctx, name) }
	if err := install(s.folder, packed); err != nil {
		return nil, err
	}
	return bert.Open(packed)
}

func (d downloader) fetch(ctx context.Context, name string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallTimeout, func() { cancel(errors.New("the download stalled")) })
	defer watchdog.Stop()
	reply, err := d.get(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = reply.Body.Close() }()
	show, received := d.meter(name, reply.ContentLength), int64(0)
	err = d.save(name, io.TeeReader(reply.Body, counter(func(n int) {
		watchdog.Reset(stallTimeout)
		received += int64(n)
		show(received)
	})))
	if err != nil {
		return fmt.Errorf("downloading %s: %w; %s", name, err, offlineCure)
	}
	return nil
}

func (d downloader) get(ctx context.Context, name string) (*http.Response, error) {
	endpoint, revision := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"), "main"
	if d.repo == defaultModel {
		revision = defaultRevision
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+"/"+path.Join(d.repo, "resolve", revision, name), nil)
	if err != nil {
		return nil, errors.New("HF_ENDPOINT is not a URL") // the error would quote any password in it
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w; %s", errOffline, err, offlineCure)
	}
	if reply.StatusCode == http.StatusOK {
		return reply, nil
	}
	_ = reply.Body.Close()
	// Every pinned file exists, so there a 404 is the mirror's fault.
	if reply.StatusCode == http.StatusNotFound && d.repo != defaultModel {
		return nil, fmt.Errorf("%s: %w", request.URL.Redacted(), fs.ErrNotExist)
	}
	return nil, fmt.Errorf("%s answered %s; check the model's name, %s", request.URL.Redacted(), reply.Status, offlineCure)
}

func (d downloader) save(name string, body io.Reader) error {
	target := filepath.Join(d.folder, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	hash := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, hash), body)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if d.repo == defaultModel && hex.EncodeToString(hash.Sum(nil)) != defaultChecksums[name] {
		return errors.New("its checksum is wrong")
	}
	return nil
}

// meter announces the progress of the one file that takes time: in percent or, lacking a size, megabytes.
func (d downloader) meter(name string, size int64) func(received int64) {
	last := int64(-1)
	return func(received int64) {
		amount, unit := received/1e6, " MB"
		if size > 0 {
			amount, unit = 100*received/size, "%"
		}
		if name == bert.WeightsFile && amount != last {
			d.announce(fmt.Errorf("downloading %s: %d%s", path.Base(d.repo), amount, unit), last < 0 || amount/20 != last/20)
			last = amount
		}
	}
}

// A counter is told the length of each write.
type counter func(n int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}
