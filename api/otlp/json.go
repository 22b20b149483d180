package otlp

import (
	"bytes"
	"encoding/base64"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dossier/dossier/record"
)

// Response is the reply to an export, in JSON.
type Response struct {
	PartialSuccess PartialSuccess `json:"partialSuccess,omitzero"`
}

// PartialSuccess says that spans were rejected or, with none, warns.
type PartialSuccess struct {
	RejectedSpans int    `json:"rejectedSpans,omitzero"`
	ErrorMessage  string `json:"errorMessage"`
}

// Status is the reply to an export that failed, in JSON.
type Status struct {
	Message string `json:"message"`
}

type inJSON struct{}

func (inJSON) ContentType() string { return "application/json" }

func (inJSON) Status(message string) []byte { return marshal(Status{message}) }

func (inJSON) response(rejected int, message string) []byte {
	return marshal(Response{PartialSuccess{rejected, message}})
}

var errShape = errors.New("not the shape of an export")

// lenient leaves it to the decoding of each span to find what is wrong with it.
var lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

func (inJSON) split(request []byte, r *reader) error {
	if request = bytes.TrimPrefix(request, []byte("\uFEFF")); !jsontext.Value(request).IsValid(lenient) {
		return errShape
	}
	return elements(request, "resourceSpans", func(resourceSpans []byte) error {
		var of struct {
			Resource record.JSON `json:"resource"`
		}
		if err := json.Unmarshal(resourceSpans, &of, lenient); err != nil {
			return err
		}
		r.enter(of.Resource)
		return elements(resourceSpans, "scopeSpans", func(scopeSpans []byte) error { return elements(scopeSpans, "spans", r.add) })
	})
}

// elements visits the list that an object has under one name, holding one element at a time.
func elements(object []byte, name string, visit func([]byte) error) error {
	d := jsontext.NewDecoder(bytes.NewBuffer(object), lenient)
	return within(d, '{', func() error {
		key, err := d.ReadToken()
		if err != nil {
			return err
		}
		if key.String() != name || d.PeekKind() == 'n' {
			return d.SkipValue()
		}
		return within(d, '[', func() error {
			element, err := d.ReadValue()
			if err != nil {
				return err
			}
			return visit(element)
		})
	})
}

// within calls next until the object or the list that comes next has been read.
func within(d *jsontext.Decoder, opening jsontext.Kind, next func() error) error {
	if token, err := d.ReadToken(); err != nil || token.Kind() != opening {
		return errShape
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		if err := next(); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

func (inJSON) unmarshal(raw []byte, into proto.Message) error {
	return protojson.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxDepth}.Unmarshal(raw, into)
}

// id undoes protojson's reading of it as base64: OTLP writes ids in hex.
func (inJSON) id(decoded []byte) string {
	return strings.ToLower(base64.StdEncoding.EncodeToString(decoded))
}
