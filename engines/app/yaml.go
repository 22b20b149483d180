package app

import (
	"errors"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/dossier/dossier/record"
)

// maxNodes bounds what aliases may multiply a file to.
const maxNodes = 200_000

// pasted matches what a copy from a web page or a chat brings: a fence, or a no-break space in an indent or after a key.
var pasted = regexp.MustCompile("(?m)^(```| *\u00a0|[ -]*[\\w-]+:\u00a0)")

// tree is what walking a file's nodes has met so far.
type tree struct {
	anchors map[string]ast.Node
	nodes   int
}

// parse gives the file's one document, or nil.
func (d *decoder) parse(source []byte) ast.Node {
	if at := pasted.FindIndex(source); at != nil {
		d.in(File, lineAt(source, int64(at[0])), "a no-break space or a ``` fence was pasted here, which YAML cannot read; type a plain space, or remove the fence")
		return nil
	}
	tokens := lexer.Tokenize(string(source) + "\n") // else it drops a tag at the very end
	// The parser's time and stack grow with nesting.
	if i := slices.IndexFunc(tokens, nesting()); i >= 0 {
		d.in(File, tokens[i].Position.Line, "this is nested too deeply; close its brackets, or flatten it")
		return nil
	}
	// The parser would drop a value such as !params.dry without a word.
	if i := slices.IndexFunc(tokens, func(t *token.Token) bool { return t.Type == token.TagType }); i >= 0 {
		d.in(File, tokens[i].Position.Line, "a value starts with !, which YAML reads as a tag; put it in quotes")
		return nil
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		d.in(File, syntax.GetToken().Position.Line, "this is not valid YAML: "+syntax.GetMessage()+
			"; indent with spaces, give each key once, and quote a value that holds ': ' or ' #'")
		return nil
	} else if err != nil {
		d.report("", "is not valid YAML: %v", err)
		return nil
	}
	var root ast.Node
	for _, doc := range file.Docs {
		switch {
		case doc.Body == nil || doc.Body.Type() == ast.DirectiveType:
		case root == nil:
			root = doc.Body
		default:
			d.in(File, lineOf(doc.Body), "a second document starts here; remove the --- above it")
		}
	}
	return root
}

// nesting gives a test that is true of the first token that is too deep.
func nesting() func(*token.Token) bool {
	brackets := 0
	return func(t *token.Token) bool {
		brackets += map[token.Type]int{token.SequenceStartType: 1, token.MappingStartType: 1, token.SequenceEndType: -1, token.MappingEndType: -1}[t.Type]
		return brackets > record.MaxDepth || (t.Type == token.SequenceEntryType || t.Type == token.MappingKeyType) && t.Position.Column > 4*record.MaxDepth
	}
}

func lineOf(node ast.Node) int { return node.GetToken().Position.Line }

// resolve looks through anchors and aliases. It gives nil for a null.
func (d *decoder) resolve(node ast.Node, path string) ast.Node {
	if d.nodes == maxNodes {
		return nil
	}
	if d.nodes++; d.nodes == maxNodes || strings.Count(path, ".")+strings.Count(path, "[") > record.MaxDepth {
		d.nodes = maxNodes
		d.report("", "is too large or too deep once its aliases are expanded; use fewer, and none inside its own anchor")
		return nil
	}
	switch node := node.(type) {
	case *ast.NullNode:
		return nil
	case *ast.AnchorNode:
		value := d.resolve(node.Value, path)
		d.anchors[node.Name.GetToken().Value] = value
		return value
	case *ast.AliasNode:
		value, known := d.anchors[node.Value.GetToken().Value]
		if !known {
			d.report(path, "is an alias of no anchor above it; declare the anchor first, or put the value in quotes")
		}
		return value
	}
	return node
}

// text gives a scalar as it was written.
func (d *decoder) text(node ast.Node, path, wanted string) (string, bool) {
	switch node := node.(type) {
	case *ast.LiteralNode:
		return node.Value.Value, true
	case *ast.StringNode:
		return node.Value, true
	case ast.ScalarNode:
		return node.GetToken().Value, true
	}
	d.report(path, "is a list or has keys, and must be %s; put it in quotes if it holds ': ' or starts with a bracket", wanted)
	return "", false
}

func (d *decoder) elements(node ast.Node, path string) []ast.Node {
	list, ok := node.(*ast.SequenceNode)
	if !ok {
		d.report(path, "must be a list; write it as [first, second]")
		return nil
	}
	for i, value := range list.Values {
		d.lines[element(path, i)] = lineOf(value)
	}
	return list.Values
}

// members visits a mapping in order, and then what it merges and does not override.
func (d *decoder) members(node ast.Node, path string) iter.Seq2[string, ast.Node] {
	return func(yield func(string, ast.Node) bool) {
		seen := map[string]bool{}
		for queue := []ast.Node{node}; len(queue) > 0; queue = queue[1:] {
			mapping, ok := queue[0].(*ast.MappingNode)
			if !ok {
				d.report(path, "must have keys; write each as key: value, on a line of its own below it")
				return
			}
			for _, pair := range mapping.Values {
				if pair.Key.IsMergeKey() {
					queue = append(queue, d.merged(pair.Value, path)...)
				} else if key, ok := d.text(pair.Key, path, "named by plain keys"); ok && !seen[key] {
					seen[key], d.lines[join(path, key)] = true, lineOf(pair.Key)
					if !yield(key, pair.Value) {
						return
					}
				}
			}
		}
	}
}

func (d *decoder) merged(node ast.Node, path string) (mappings []ast.Node) {
	sources := []ast.Node{node}
	if list, ok := node.(*ast.SequenceNode); ok {
		sources = list.Values
	}
	for _, source := range sources {
		if mapping := d.resolve(source, path); mapping != nil {
			mappings = append(mappings, mapping)
		}
	}
	return mappings
}

// json keeps a number's digits, and takes for text what JSON would not read as one, such as 007.
func (d *decoder) json(node ast.Node, path string) record.JSON {
	var value any
	switch node := node.(type) {
	case nil:
	case *ast.MappingNode:
		members := map[string]record.JSON{}
		for key, member := range d.members(node, path) {
			members[key] = d.json(d.resolve(member, join(path, key)), join(path, key))
		}
		value = members
	case *ast.SequenceNode:
		list := []record.JSON{}
		for i, member := range d.elements(node, path) {
			list = append(list, d.json(d.resolve(member, element(path, i)), element(path, i)))
		}
		value = list
	case *ast.BoolNode:
		value = node.Value
	default:
		text, _ := d.text(node, path, "a value")
		if kind := node.Type(); (kind == ast.IntegerType || kind == ast.FloatType) && jsontext.Value(text).IsValid() {
			return record.JSON(text)
		}
		value = text
	}
	encoded, err := json.Marshal(value, json.Deterministic(true))
	d.note(path, err)
	return encoded
}
