// Package textfile is where the bytes of a user's file become text. It takes UTF-8,
// and UTF-16 with a byte order mark, and guesses at no other encoding.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrEncoding refuses bytes that are not text.
var ErrEncoding = errors.New("this is not UTF-8; save the file as UTF-8")

// Reader gives a file's text with no byte order mark, and with every line ending in \n.
// Bytes that are not UTF-8 pass through, for BadLine or a parser to name.
func Reader(file io.Reader) io.Reader {
	return &lineEnds{source: transform.NewReader(file, unicode.BOMOverride(encoding.Nop.NewDecoder()))}
}

// BadLine gives the first line that is not UTF-8, or 0. A NUL counts, as UTF-16 with no mark is full of them.
func BadLine(text string) int {
	number := 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return number
		}
	}
	return 0
}

type lineEnds struct {
	source  io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, b := range p[:n] {
		if b == '\r' {
			kept = append(kept, '\n')
		} else if b != '\n' || !l.afterCR {
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}

// NotJSON words a syntax error for the person who wrote the file.
func NotJSON(syntax *jsontext.SyntacticError) error {
	return fmt.Errorf("this is not JSON (%w); look for a missing bracket, a comment, a code fence, a last comma, NaN or Infinity, or quotes and spaces that are not plain", syntax.Err)
}
