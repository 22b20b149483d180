package embed

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// Small batches let a query in soon on a server that does one thing at a time.
	remoteBatch = 16
	// No model's window holds more than maxTextBytes, and all hold minTextBytes.
	maxTextBytes, minTextBytes = 32 << 10, 128
	// A text is refused for good after this many refusals by a server that takes other text.
	refusals = 3
)

// A server may have to load its model first.
var remoteTimeout = 2 * time.Minute

// A remote is a model on a server.
type remote struct {
	*keeper
	gate
	name       string
	cure       string
	send       func(ctx context.Context, texts []string) ([][]float32, error)
	dimensions atomic.Int64
}

// A statusError is a server's answer other than success.
type statusError struct {
	code    int
	message string
}

func (e statusError) Error() string {
	return fmt.Sprintf("the server answered %d: %.300s", e.code, strings.TrimSpace(e.message))
}

// mayBlameText includes 500, which is how llama.cpp and Ollama answer some
// texts, and silence, since a slow server may manage a smaller piece.
func mayBlameText(err error) bool {
	if errors.Is(err, context.DeadlineExceeded) {
		return true
	}
	status, _ := errors.AsType[statusError](err)
	return slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError}, status.code)
}

func openRemote(name, cure string, send func(context.Context, []string) ([][]float32, error)) *remote {
	r := &remote{keeper: newKeeper(fmt.Errorf("connecting to %s", name)), name: name, cure: cure, send: send}
	r.start(r.probe, 15*time.Second)
	return r
}

func (r *remote) Name() string { return r.name }

func (r *remote) Close() error {
	r.stop()
	return nil
}

func (r *remote) Query(ctx context.Context, text string) ([]float32, error) {
	r.hold()
	defer r.release()
	vectors := make([][]float32, 1)
	err := r.embedAll(ctx, []string{text}, vectors)
	return vectors[0], err
}

func (r *remote) Passages(ctx context.Context, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	for first := 0; first < len(texts); {
		size := remoteBatch
		if r.busy() {
			size = 1 // a query then waits behind one text at most
		}
		end := min(first+size, len(texts))
		if err := r.embedAll(ctx, texts[first:end], vectors[first:end]); err != nil {
			return nil, err
		}
		first = end
	}
	return vectors, nil
}

// embedAll sends what is worth sending, and keeps Ready up to date.
func (r *remote) embedAll(ctx context.Context, texts []string, vectors [][]float32) error {
	var sent []string
	var places []int
	for i, text := range texts {
		if text = prepare(text); text != "" {
			sent, places = append(sent, text), append(places, i)
		}
	}
	if len(sent) == 0 {
		return nil
	}
	got, err := r.embedBatch(ctx, sent)
	if err != nil {
		if ctx.Err() == nil {
			r.recheck(err)
		}
		return err
	}
	r.report(nil)
	for i, vector := range got {
		vectors[places[i]] = normalise(vector)
	}
	return nil
}

// Ollama's tokenizer takes minutes over a word of some kilobytes, such as a hex dump.
var endlessWord = regexp.MustCompile(`([\p{Latin}\d]{200})[\p{Latin}\d]+`)

func prepare(text string) string {
	return endlessWord.ReplaceAllString(clip(strings.TrimSpace(text), maxTextBytes), "$1")
}

func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}

// embedBatch splits a refused batch until it has found the texts to blame.
func (r *remote) embedBatch(ctx context.Context, texts []string) ([][]float32, error) {
	if len(texts) == 1 {
		return r.embedOne(ctx, texts[0])
	}
	vectors, refused, err := r.try(ctx, texts)
	if !refused {
		return vectors, err
	}
	left, err := r.embedBatch(ctx, texts[:len(texts)/2])
	if err != nil {
		return nil, err
	}
	right, err := r.embedBatch(ctx, texts[len(texts)/2:])
	return append(left, right...), err
}

// embedOne shortens a text that is refused twice, since most are only too long.
func (r *remote) embedOne(ctx context.Context, text string) ([][]float32, error) {
	for tries := 1; ; tries++ {
		vectors, refused, err := r.try(ctx, []string{text})
		switch {
		case !refused:
			return vectors, err
		case tries > 1 && len(text) > minTextBytes:
			text = clip(text, len(text)/2)
		case tries >= refusals:
			return [][]float32{nil}, nil
		}
	}
}

// try calls texts refused only if the server takes the probe: a wrong model's name is a 400 too.
func (r *remote) try(ctx context.Context, texts []string) (vectors [][]float32, refused bool, err error) {
	if vectors, err = r.call(ctx, texts); mayBlameText(err) && ctx.Err() == nil {
		err = r.probe(ctx)
		return nil, err == nil, err
	}
	return vectors, false, err
}

func (r *remote) probe(ctx context.Context) error {
	_, err := r.call(ctx, []string{"ready"})
	return err
}

func (r *remote) call(ctx context.Context, texts []string) ([][]float32, error) {
	if err := context.Cause(r.life); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, remoteTimeout)
	defer cancel()
	defer context.AfterFunc(r.life, cancel)()
	vectors, err := r.send(ctx, texts)
	if err == nil {
		err = r.checkShape(vectors, len(texts))
	}
	if err != nil {
		return nil, fmt.Errorf("embedder %s: %w; %s", r.name, err, r.cure)
	}
	return vectors, nil
}

// checkShape is needed because Ollama's client accepts an empty or short reply.
func (r *remote) checkShape(vectors [][]float32, texts int) error {
	if len(vectors) != texts {
		return fmt.Errorf("the server sent %d vectors for %d texts", len(vectors), texts)
	}
	for _, vector := range vectors {
		if len(vector) == 0 {
			return errors.New("the server sent no vector for a text")
		}
		r.dimensions.CompareAndSwap(0, int64(len(vector)))
		if want := r.dimensions.Load(); int64(len(vector)) != want {
			return fmt.Errorf("the server sent a vector of %d numbers after one of %d", len(vector), want)
		}
	}
	return nil
}
