package embed

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dossier/dossier/embed/internal/bert"
)

// builtin is a BERT model that runs in this process.
type builtin struct {
	*keeper
	gate
	source
	Options

	searched    chan struct{} // closed once the disk has given what it has
	endSearch   func()
	inUse       sync.RWMutex // keeps Close from unmapping weights under a call
	transformer *bert.Model
}

func openBuiltin(name string, o Options) (Model, error) {
	s, err := findSource(name)
	if err == nil {
		err = s.check(o.Cache)
	}
	if err != nil {
		return nil, fmt.Errorf("embedder builtin:%s: %w", name, err)
	}
	if o.Progress == nil {
		o.Progress = io.Discard
	}
	b := &builtin{keeper: newKeeper(fmt.Errorf("loading %s", s.id)), source: s, Options: o, searched: make(chan struct{})}
	b.endSearch = sync.OnceFunc(func() { close(b.searched) })
	b.start(b.attempt, 5*time.Minute)
	return b, nil
}

func (b *builtin) attempt(ctx context.Context) error {
	defer b.endSearch()
	transformer, err := b.load(ctx)
	if err != nil {
		err = fmt.Errorf("the embedding model %s is not available: %w", b.id, err)
	}
	b.inUse.Lock()
	defer b.inUse.Unlock()
	b.transformer = transformer
	b.report(err)
	return err
}

// load treats a damaged cache as an empty one.
func (b *builtin) load(ctx context.Context) (*bert.Model, error) {
	path, err := b.packedPath(b.Cache)
	if err != nil {
		return nil, err
	}
	if transformer, err := bert.Open(path); err == nil {
		return transformer, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, fmt.Errorf("it needs a cache folder that can be written: %w", err)
	}
	if !b.isLocal() {
		return download(ctx, b.source, path, b.announce)
	}
	if err := install(b.folder, path); err != nil {
		return nil, err
	}
	return bert.Open(path)
}

// announce makes a download's state the reason for not being ready.
func (b *builtin) announce(state error, milestone bool) {
	b.report(state)
	b.endSearch()
	if milestone {
		_, _ = fmt.Fprintln(b.Progress, state)
	}
}

func (b *builtin) Name() string { return "builtin:" + b.id }

// Ready waits for the disk, so that a model in the cache is never called missing.
func (b *builtin) Ready() error {
	<-b.searched
	return b.keeper.Ready()
}

// use runs work if the model is loaded, and keeps it so meanwhile.
func (b *builtin) use(ctx context.Context, work func() error) error {
	select {
	case <-b.searched:
	case <-ctx.Done():
		return ctx.Err()
	}
	b.inUse.RLock()
	defer b.inUse.RUnlock()
	if err := b.keeper.Ready(); err != nil {
		return err
	}
	return work()
}

func (b *builtin) Query(ctx context.Context, text string) (vector []float32, err error) {
	b.hold()
	defer b.release()
	err = b.use(ctx, func() (err error) {
		vector, err = b.transformer.Embed(text, bert.Query, ctx.Err)
		return err
	})
	return normalise(vector), err
}

func (b *builtin) Passages(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var taken atomic.Int64
	embedRest := func(step func() error) error {
		for i := taken.Add(1) - 1; i < int64(len(texts)); i = taken.Add(1) - 1 {
			vector, err := b.transformer.Embed(texts[i], bert.Passage, step)
			if err != nil {
				return err
			}
			vectors[i] = normalise(vector)
		}
		return nil
	}
	if err := b.use(ctx, func() error { return b.inBackground(ctx, len(texts), embedRest) }); err != nil {
		return nil, err
	}
	return vectors, nil
}

// inBackground runs work on up to n cores, and gives it a step to call often.
func (b *builtin) inBackground(ctx context.Context, n int, work func(step func() error) error) error {
	var workers errgroup.Group
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() error {
			b.enter()
			defer b.leave()
			network, polled := newPoller(), time.Now()
			defer network.close()
			return work(func() error {
				if time.Since(polled) >= pollEvery && b.full() {
					network.poll()
					polled = time.Now()
				}
				b.giveWay()
				return cmp.Or(ctx.Err(), context.Cause(b.life))
			})
		})
	}
	return workers.Wait()
}

func (b *builtin) Close() (err error) {
	b.stop()
	b.inUse.Lock()
	defer b.inUse.Unlock()
	if b.transformer != nil {
		err, b.transformer = b.transformer.Close(), nil
	}
	return err
}
