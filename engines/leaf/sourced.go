package leaf

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/bucket"
	"github.com/dossier/dossier/bucket/ledger"
	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/record"
)

// paramsRef cites the run's parameters, which are the user's or the contract's.
const paramsRef = "params"

// source is where a model says that it found a value.
type source struct {
	Ref  string `json:"ref"`
	Path string `json:"path"`
}

// resolveCitations puts refs in place of labels, which hold only for the bundle that the model saw.
func resolveCitations(arguments record.JSON, bundle *dossier.Bundle) record.JSON {
	var args builtInArguments
	if json.Unmarshal(arguments, &args) != nil {
		return arguments
	}
	for field, s := range args.Sources {
		for _, name := range bucket.Names {
			for _, item := range bundle.Buckets.Of(name).Items {
				if item.Cite == strings.Trim(s.Ref, "[] ") {
					args.Sources[field] = source{item.Ref.String(), s.Path}
				}
			}
		}
	}
	resolved, _ := json.Marshal(args, json.Deterministic(true)) // it was just read
	return resolved
}

// checkSources refuses a sourced field that does not equal the value that it cites. It words the citations that hold.
func (a *agent) checkSources(ctx context.Context, args builtInArguments) (cited []string, err error) {
	for _, field := range a.Definition.Model.Sourced {
		from := args.Sources[field]
		claimed := valueAt(args.Output, field)
		if len(claimed) == 0 || from.Ref == "" {
			return nil, record.Invalid("output."+field, "or its source is missing; give both, or call %s if the evidence does not have it", app.FailTool)
		}
		evidence, err := a.evidence(ctx, from.Ref)
		switch {
		case err != nil:
			return nil, err
		case len(evidence) == 0:
			return nil, record.Invalid("sources."+field, "cites what is no source; cite a tool's result, an upstream product that is not a model's, a person's answer, or %s", paramsRef)
		case !sameValue(claimed, valueAt(evidence, from.Path)):
			return nil, record.Invalid("output."+field, "does not equal the value at %.100q in the evidence that it cites; copy the value exactly, and check the path", from.Path)
		}
		cited = append(cited, fmt.Sprintf("%s is %q of %s.", field, from.Path, from.Ref))
	}
	return cited, nil
}

// evidence gives the value that a ref names, or none if that is no source.
func (a *agent) evidence(ctx context.Context, ref string) (record.JSON, error) {
	if ref == paramsRef {
		return json.Marshal(a.Params)
	}
	e, err := a.Service.Evidence(ctx, dossier.EvidenceRequest{TraceRequest: a.Lease.TraceRequest})
	if err != nil {
		return nil, err
	}
	f := e.Run.Last(func(f *ledger.Fact) bool { return f.Ref.String() == ref })
	if f == nil {
		return a.standing(ctx, ref)
	}
	if !a.isSource(f) {
		return nil, nil
	}
	if f.Kind == record.Call {
		return f.Data, nil // its text has the model's own arguments
	}
	return app.ProductOf(f.Fact), nil
}

// standing gives a truth or an obligation of the whole scope, if it is the user's or the contract's.
func (a *agent) standing(ctx context.Context, ref string) (record.JSON, error) {
	found, err := a.Service.Lookup(ctx, dossier.RefRequest{Place: a.Place, Ref: ref})
	if f, isFact := found.(*dossier.FactRecord); isFact && f.Trace == "" && f.Status == record.OK && (f.Source == record.User || f.Source == record.Contract) {
		return app.ProductOf(f.Fact), nil
	}
	if record.CodeOf(err) != record.CodeInternalError {
		return nil, nil
	}
	return nil, err
}

func (a *agent) isSource(f *ledger.Fact) bool {
	switch step := a.App.Step(f.Step); {
	case f.Status != record.OK || f.Source == record.Model || f.Invalid || f.Next != nil || f.Expired:
		return false
	case f.Validated:
		return false // the entry of an answer also holds its question, which may be the model's
	case f.Kind == record.Call || f.Kind == record.Product:
		// The product of nested steps may hold a model's.
		return step != nil && len(step.Steps) == 0 && a.App.Upstream(a.Step)[f.Step]
	}
	return f.Source == record.User || f.Source == record.Contract
}

// valueAt follows names and indexes with dots between them. A query language would let a model compute the value that it wants.
func valueAt(value record.JSON, path string) record.JSON {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' }) {
		var members map[string]record.JSON
		var elements []record.JSON
		if i, err := strconv.Atoi(name); err == nil && json.Unmarshal(value, &elements) == nil && i >= 0 && i < len(elements) {
			value = elements[i]
		} else if json.Unmarshal(value, &members) == nil {
			value = members[name]
		} else {
			return nil
		}
	}
	return value
}

// sameValue takes 1.50 for 1.5, and compares whole numbers digit by digit.
func sameValue(a, b record.JSON) bool {
	first, second := jsontext.Value(bytes.Clone(a)), jsontext.Value(bytes.Clone(b))
	exact := jsontext.CanonicalizeRawInts(false)
	return first.Canonicalize(exact) == nil && second.Canonicalize(exact) == nil && bytes.Equal(first, second)
}
