package otlp

import (
	"mime"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/dossier/dossier/record"
)

// maxDepth bounds the nesting of messages. A level of an attribute's value takes up to three.
const maxDepth = 3 * record.MaxDepth

// Encoding is one of OTLP's two forms. A reply has that of its request.
type Encoding interface {
	ContentType() string
	// Status gives the body of an error reply, a google.rpc.Status.
	Status(message string) []byte

	// split hands a reader each resource and then its spans, still encoded.
	split(request []byte, r *reader) error
	unmarshal(raw []byte, into proto.Message) error
	id(decoded []byte) string
	response(rejected int, message string) []byte
}

// EncodingOf gives the encoding of a Content-Type. All that is not protobuf is read as JSON, as on the other routes.
func EncodingOf(contentType string) Encoding {
	if media, _, _ := mime.ParseMediaType(contentType); strings.HasSuffix(media, "protobuf") {
		return inProtobuf{}
	}
	return inJSON{}
}
