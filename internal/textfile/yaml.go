package textfile

import (
	"github.com/goccy/go-yaml/token"

	"github.com/dossier/dossier/record"
)

// TooDeep gives the first token of YAML that is nested past the limit, or nil. The parser's time and memory grow faster than the nesting.
func TooDeep(tokens token.Tokens) *token.Token {
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth = max(depth-1, 0)
		}
		if indents := t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType; depth > record.MaxDepth || indents && t.Position.Column > record.MaxDepth {
			return t
		}
	}
	return nil
}
