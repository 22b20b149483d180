// Package otlp reads OpenTelemetry's traces as OTLP/HTTP carries them, and words as facts the
// spans that follow the GenAI or OpenInference conventions. What a span becomes depends on
// that span and its resource alone, and a span that cannot be read costs only itself.
package otlp

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"strings"

	resourcepb "go.opentelemetry.io/proto/slim/otlp/resource/v1"
	tracepb "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/dossier/dossier"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/internal/wire"
	"github.com/dossier/dossier/record"
)

// maxSpan bounds one span's bytes, since decoding can make forty times as many.
const maxSpan = 8 << 20

// Export records the spans of a request's body, and gives the body of the reply.
func Export(ctx context.Context, caller *dossier.Service, e Encoding, contentEncoding string, body []byte) ([]byte, error) {
	body, err := inflate(contentEncoding, body)
	if err != nil {
		return nil, err
	}
	r := &reader{encoding: e}
	if err := e.split(body, r); err != nil {
		if record.CodeOf(err) == record.CodeInternalError {
			err = record.Refuse(record.CodeMalformed, "body", "is not an OTLP trace export in %s; check the exporter's protocol", e.ContentType())
		}
		return nil, err
	}
	receipt, err := caller.RecordSpans(ctx, r.spans)
	if err != nil {
		return nil, err
	}
	message := ""
	if problem := record.First(r.unread.Problem, receipt.Problem); problem != nil {
		message = valid(redact.Text(problem.Error()))
	}
	return e.response(r.unread.Rejected+receipt.Rejected, message), nil
}

func inflate(encoding string, body []byte) ([]byte, error) {
	switch strings.ToLower(encoding) {
	case "", "identity":
		return body, nil
	case "gzip":
	default:
		return nil, record.Refuse(record.CodeMalformed, "Content-Encoding", "is not gzip; use gzip, or no compression")
	}
	inflated, err := gzip.NewReader(bytes.NewReader(body))
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(inflated, record.MaxRequest+1))
	}
	if err != nil {
		return nil, record.Refuse(record.CodeMalformed, "body", "is not whole gzip (%v); send it again", err)
	}
	if len(body) > record.MaxRequest {
		return nil, wire.TooLarge()
	}
	return body, nil
}

// reader decodes the spans of a request one at a time.
type reader struct {
	encoding Encoding
	resource attributes
	// broken says why the spans that follow have no resource.
	broken error
	spans  []dossier.Span
	unread dossier.Receipt
}

func (r *reader) enter(rawResource []byte) {
	var resource resourcepb.Resource
	r.broken = r.decode("a resource", rawResource, &resource)
	r.resource = attributesOf(resource.GetAttributes())
}

func (r *reader) add(rawSpan []byte) error {
	if len(r.spans)+r.unread.Rejected == record.MaxBatch {
		return record.TooLarge("body", "has more than %d spans; export smaller batches", record.MaxBatch)
	}
	if s, err := r.read(rawSpan); err != nil {
		r.unread.Reject(err)
	} else {
		r.spans = append(r.spans, s)
	}
	return nil
}

func (r *reader) read(raw []byte) (out dossier.Span, err error) {
	s := span{Span: new(tracepb.Span), resource: r.resource}
	if err := record.First(r.broken, r.decode("a span", raw, s.Span)); err != nil {
		return out, err
	}
	s.attributes = attributesOf(s.GetAttributes())
	s.trace, s.id, s.parent = r.encoding.id(s.GetTraceId()), r.encoding.id(s.GetSpanId()), r.encoding.id(s.GetParentSpanId())
	if !isID(s.trace, 32) || !isID(s.id, 16) {
		return out, record.Invalid("a span", "has no valid trace id or span id; give 32 and 16 hex digits, not all zero")
	}
	return s.convert(), nil
}

func (r *reader) decode(what string, raw []byte, into proto.Message) error {
	if len(raw) > maxSpan {
		return record.TooLarge(what, "is over %d MiB; set OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", maxSpan>>20)
	}
	if len(raw) > 0 && r.encoding.unmarshal(raw, into) != nil {
		return record.Invalid(what, "is not valid OTLP; check its fields' types, that its text is UTF-8, and how deep its values nest")
	}
	return nil
}

func isID(id string, digits int) bool {
	return len(id) == digits && strings.Trim(id, "0123456789abcdef") == "" && strings.Trim(id, "0") != ""
}

func valid(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
