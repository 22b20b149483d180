package redact

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// JSON returns raw compacted, with secrets replaced inside keys and strings, and the strings
// under a key that names a secret replaced whole. All else keeps its order and its bytes.
// Empty input stays empty.
func JSON(raw []byte) ([]byte, error) {
	if len(raw) == 0 {
		return raw, nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		return nil, fmt.Errorf("redacting JSON: %w", err)
	}
	out, rest := make([]byte, 0, compact.Len()), compact.Bytes()
	var w walker
	for {
		open := bytes.IndexByte(rest, '"')
		if open < 0 {
			return append(out, rest...), nil
		}
		between, literal := rest[:open], rest[open:open+literalLen(rest[open:])]
		rest = rest[open+len(literal):]
		if bytes.ContainsAny(between, "{}") {
			w = walker{}
		}
		out = append(append(out, between...), w.redact(literal, bytes.HasPrefix(rest, []byte(":")))...)
	}
}

// walker remembers what the strings so far in an object say of the next one.
type walker struct {
	key   string
	level secrecy // of the values under key
	named secrecy // of the value in {"name": "DB_PASSWORD", "value": "…"}
}

func (w *walker) redact(literal []byte, isKey bool) []byte {
	text := unquote(literal)
	switch {
	case isKey && text == "value":
		w.key, w.level = text, w.named
	case isKey:
		w.key, w.level = text, secrecyOf(text)
	case w.level == certain && text != "" || w.level.covers(text):
		return quote(marker)
	case w.key == "name" || w.key == "key":
		w.named = secrecyOf(text)
	}
	if redacted := Text(text); redacted != text {
		return quote(redacted)
	}
	return literal
}

func literalLen(s []byte) int {
	end := 1
	for ; s[end] != '"'; end++ {
		if s[end] == '\\' {
			end++
		}
	}
	return end + 1
}

func unquote(literal []byte) (text string) {
	if bytes.IndexByte(literal, '\\') < 0 {
		return string(literal[1 : len(literal)-1])
	}
	_ = json.Unmarshal(literal, &text) // Compact has checked it
	return text
}

func quote(text string) []byte {
	var literal bytes.Buffer
	encoder := json.NewEncoder(&literal)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(literal.Bytes(), []byte("\n"))
}
