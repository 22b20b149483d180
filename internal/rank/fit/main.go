// Fit finds the ranker's weights on labelled data, and measures the result on
// the queries that it fitted and on those that it held out. See docs/ranking.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/alecthomas/kong"

	"github.com/dossier/dossier/embed"
)

type options struct {
	Data    string   `arg:"" type:"existingdir" help:"A folder of sets, each with corpus.jsonl.gz and queries.jsonl.gz."`
	Sets    []string `arg:"" optional:"" help:"The sets to use. The default is all."`
	Cache   string   `required:"" type:"path" help:"The folder that keeps vectors between runs."`
	Embed   string   `default:"builtin" help:"The embedder."`
	Scopes  int      `default:"100" help:"The most scopes to take from a set."`
	Queries int      `default:"1600" help:"The most queries to take from a set."`
	Without []string `help:"Signals to leave out, to see whether they pay."`
	Write   string   `type:"path" help:"The Go file to write the weights to."`
	Keep    bool     `help:"Measure the present weights, and fit nothing."`
}

func main() {
	var o options
	kong.Parse(&o).FatalIfErrorf(o.run(context.Background()))
}

func (o *options) run(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "dossier-fit")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	b, err := openBench(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.close()) }()
	sets, err := o.load(ctx, b)
	if err == nil && !o.Keep {
		err = o.fit(ctx, b, sets)
	}
	if err != nil {
		return err
	}
	return report(ctx, b, sets)
}

func (o *options) load(ctx context.Context, b *bench) (sets []*set, err error) {
	model, err := embed.Open(o.Embed, embed.Options{Progress: os.Stderr})
	if model == nil {
		return nil, errors.Join(err, errors.New("fitting needs an embedder; leave out --embed"))
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	if err := errors.Join(o.findSets(), os.MkdirAll(o.Cache, 0o700)); err != nil {
		return nil, err
	}
	for _, name := range o.Sets {
		s, err := o.loadSet(ctx, b, name, model)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		sets = append(sets, s)
	}
	return sets, nil
}

func (o *options) findSets() error {
	if len(o.Sets) > 0 {
		return nil
	}
	entries, err := os.ReadDir(o.Data)
	for _, entry := range entries {
		if _, err := os.Stat(filepath.Join(o.Data, entry.Name(), "queries.jsonl.gz")); err == nil {
			o.Sets = append(o.Sets, entry.Name())
		}
	}
	if err == nil && len(o.Sets) == 0 {
		return fmt.Errorf("no folder in %s has a queries.jsonl.gz; name the folder that holds the sets", o.Data)
	}
	return err
}

func (o *options) loadSet(ctx context.Context, b *bench, name string, model embed.Model) (*set, error) {
	s, err := readSet(filepath.Join(o.Data, name), o.Scopes, o.Queries)
	if err != nil {
		return nil, err
	}
	c, err := openCache(filepath.Join(o.Cache, name+".vectors"), model)
	if err != nil {
		return nil, err
	}
	if err := s.embed(ctx, c); err != nil {
		return nil, err
	}
	return s, b.load(ctx, s, c)
}
