package otlp

import (
	"encoding/hex"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

type inProtobuf struct{}

func (inProtobuf) ContentType() string { return "application/x-protobuf" }

func (inProtobuf) Status(message string) []byte { return appendField(nil, 2, []byte(valid(message))) }

func (inProtobuf) response(rejected int, message string) []byte {
	if message == "" {
		return nil
	}
	count := protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), uint64(rejected))
	return appendField(nil, 1, appendField(count, 2, []byte(message)))
}

func appendField(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

func (inProtobuf) split(request []byte, r *reader) error {
	const resourceSpans, resource, scopeSpans, spans = 1, 1, 2, 2
	return fields(request, resourceSpans, func(message []byte) error {
		var of []byte
		if err := fields(message, resource, func(part []byte) error { of = append(of, part...); return nil }); err != nil {
			return err
		}
		r.enter(of)
		return fields(message, scopeSpans, func(message []byte) error { return fields(message, spans, r.add) })
	})
}

// fields visits the messages that a message has under one number.
func fields(message []byte, want protowire.Number, visit func([]byte) error) error {
	for len(message) > 0 {
		number, kind, length := protowire.ConsumeField(message)
		if length < 0 {
			return protowire.ParseError(length)
		}
		if number == want && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(message)
			value, _ := protowire.ConsumeBytes(message[tag:])
			if err := visit(value); err != nil {
				return err
			}
		}
		message = message[length:]
	}
	return nil
}

func (inProtobuf) unmarshal(raw []byte, into proto.Message) error {
	return proto.UnmarshalOptions{DiscardUnknown: true, RecursionLimit: maxDepth}.Unmarshal(raw, into)
}

func (inProtobuf) id(decoded []byte) string { return hex.EncodeToString(decoded) }
