package folder

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/dossier/dossier/internal/textfile"
	"github.com/dossier/dossier/record"
)

// fault says where in a folder something is wrong. A line of 0 is the whole file.
func fault(root *os.Root, name string, line int, err error) error {
	name = filepath.Join(root.Name(), name)
	if line == 0 {
		return fmt.Errorf("%s %w", name, err)
	}
	return fmt.Errorf("%s, line %d: %w", name, line, err)
}

// readFile hands a file's fields to read, and gives the first fault in them.
func readFile(root *os.Root, name string, read func(*mapping)) error {
	text, err := readText(root, name)
	if err != nil {
		return fault(root, name, 0, err)
	}
	var first faults
	if body := first.parse(text); body != nil {
		first.read(body, read)
	}
	if first.err != nil {
		return fault(root, name, first.line, first.err)
	}
	return nil
}

// readText follows no link out of the folder.
func readText(root *os.Root, name string) (string, error) {
	info, err := root.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > record.MaxRequest {
		return "", fmt.Errorf("is not a plain file of at most %d MiB inside the folder; replace or remove it", record.MaxRequest>>20)
	}
	f, err := root.Open(name)
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	defer f.Close()
	content, err := io.ReadAll(textfile.Reader(f))
	if err != nil {
		return "", fmt.Errorf("cannot be read: %w", err)
	}
	return string(content), nil
}

// faults keeps the first thing that is wrong with a file.
type faults struct {
	line int
	err  error
}

func (f *faults) note(line int, err error) {
	if f.err == nil {
		f.line, f.err = line, err
	}
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

// parse gives a text's one document, or nil.
func (f *faults) parse(text string) ast.Node {
	if line := textfile.BadLine(text); line > 0 {
		f.note(line, textfile.ErrEncoding)
		return nil
	}
	tokens := lexer.Tokenize(text)
	if t := textfile.TooDeep(tokens); t != nil {
		f.note(t.Position.Line, errors.New("this is nested too deeply; a field takes text, or a list of it"))
		return nil
	}
	if t := cutByComment(tokens); t != nil {
		f.note(t.Position.Line, errors.New("a # here starts a comment, and the rest of the line would be lost; put the text in quotes, or a space after the #"))
		return nil
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		line, cause := 1, err.Error()
		if syntax, ok := errors.AsType[yaml.Error](err); ok {
			line, cause = syntax.GetToken().Position.Line, syntax.GetMessage()
		}
		f.note(line, fmt.Errorf("this is not YAML (%s); use plain spaces, not tabs or no-break ones, give each field once, and quote text that holds \": \"", cause))
		return nil
	}
	return f.only(parsed.Docs)
}

// cutByComment finds text such as "see issue #12", whose end YAML takes for a comment.
func cutByComment(tokens token.Tokens) *token.Token {
	for _, t := range tokens {
		if t.Type == token.CommentType && !strings.HasPrefix(t.Value, " ") && t.Prev != nil && t.Prev.Type == token.StringType && t.Prev.Position.Line == t.Position.Line {
			return t
		}
	}
	return nil
}

func (f *faults) only(documents []*ast.DocumentNode) ast.Node {
	documents = slices.DeleteFunc(documents, func(d *ast.DocumentNode) bool { return d.Body == nil || d.Body.Type() == ast.DirectiveType })
	switch len(documents) {
	case 0:
		f.note(1, errors.New("the file is empty; write its fields, or remove it"))
	case 1:
		return documents[0].Body
	default:
		f.note(lineOf(documents[1].Body), errors.New("a second document starts here; give each card its own file"))
	}
	return nil
}
