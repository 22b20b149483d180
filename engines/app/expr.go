package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/excerpt"
)

// shownTokens bounds a value that a message quotes.
const shownTokens = 40

// Vars are the values that an expression may name.
type Vars map[string]any

// Expr is an expression in the language of expr-lang.org. The zero Expr is an absent one.
type Expr struct {
	Source  string
	program *vm.Program
	// A comparison has an operator and two sides. A side that is a literal has no program.
	operator string
	sides    []Expr
}

// IsZero reports whether the expression is absent.
func (e Expr) IsZero() bool { return e.Source == "" }

// MarshalText implements encoding.TextMarshaler.
func (e Expr) MarshalText() ([]byte, error) { return []byte(e.Source), nil }

// Value evaluates the expression.
func (e *Expr) Value(vars Vars) (any, error) {
	value, err := expr.Run(e.program, map[string]any(vars))
	if err != nil {
		return nil, fmt.Errorf("%s cannot be evaluated: %s", e.Source, complaint(err))
	}
	return value, nil
}

// Content evaluates the expression, and gives a string as it is and any other value as JSON.
func (e *Expr) Content(vars Vars) (content []byte, isJSON bool, err error) {
	value, err := e.Value(vars)
	if text, isText := value.(string); isText || err != nil {
		return []byte(text), false, err
	}
	content, err = json.Marshal(value, json.Deterministic(true))
	return content, true, err
}

// Holds evaluates a condition.
func (e *Expr) Holds(vars Vars) (bool, error) {
	value, err := e.Value(vars)
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		err = fmt.Errorf("%s gives %s, and not true or false", e.Source, show(value))
	}
	return holds, err
}

// Why says how a condition came to be false: for a comparison, with the values compared.
func (e *Expr) Why(vars Vars) string {
	if len(e.sides) == 0 {
		return e.Source + " is false"
	}
	left, right := e.sides[0], e.sides[1]
	return fmt.Sprintf("%s must be %s %s", left.with(vars, " is %s, and"), e.operator, right.with(vars, ", which is %s"))
}

func (e *Expr) with(vars Vars, format string) string {
	if e.program != nil {
		if value, err := e.Value(vars); err == nil {
			return e.Source + fmt.Sprintf(format, show(value))
		}
	}
	return e.Source
}

func show(value any) string {
	if number, ok := value.(float64); ok {
		return fmt.Sprintf("%.10g", number)
	}
	encoded, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		return fmt.Sprint(value)
	}
	short, _ := excerpt.JSON(encoded, shownTokens)
	return short
}

// names maps the variables of an expression to their members, where those are known.
type names map[string][]string

func (e *Expr) compile(known names, options ...expr.Option) error {
	e.Source = strings.TrimSpace(e.Source)
	tree, err := parser.Parse(e.Source)
	if err == nil {
		e.program, err = expr.Compile(e.Source, options...)
	}
	if err != nil {
		return fmt.Errorf("is not a valid expression: %s; see expr-lang.org/docs/language-definition", complaint(err))
	}
	if err := known.check(tree.Node); err != nil {
		return err
	}
	if b, ok := tree.Node.(*ast.BinaryNode); ok && slices.Contains([]string{"==", "!=", "<", "<=", ">", ">=", "in"}, b.Operator) {
		e.operator = b.Operator
		for _, operand := range []ast.Node{b.Left, b.Right} {
			side := Expr{Source: operand.String()}
			if ast.Find(operand, is[*ast.IdentifierNode]) != nil {
				side.program, _ = expr.Compile(side.Source, options...) // without one, its value is not shown
			}
			e.sides = append(e.sides, side)
		}
	}
	return nil
}

func is[T ast.Node](node ast.Node) bool { _, ok := node.(T); return ok }

// check finds a misspelt variable, input or parameter, which would else be nil when the step runs.
func (known names) check(root ast.Node) (err error) {
	own := map[string]bool{}
	ast.Find(root, func(node ast.Node) bool {
		if let, ok := node.(*ast.VariableDeclaratorNode); ok {
			own[let.Name] = true
		}
		return false
	})
	ast.Find(root, func(node ast.Node) bool {
		if err == nil {
			err = known.checkNode(node, own)
		}
		return false
	})
	return err
}

func (known names) checkNode(node ast.Node, own map[string]bool) error {
	switch node := node.(type) {
	case *ast.IdentifierNode:
		if _, ok := known[node.Value]; !ok && !own[node.Value] {
			return fmt.Errorf("names %s, which is not known here; %s", node.Value, suggest(node.Value, keys(known)))
		}
	case *ast.MemberNode:
		variable, isVariable := node.Node.(*ast.IdentifierNode)
		member, isLiteral := node.Property.(*ast.StringNode)
		if isVariable && isLiteral && known[variable.Value] != nil && !slices.Contains(known[variable.Value], member.Value) {
			return fmt.Errorf("names %s.%s, and %[1]s has no such member; %[3]s", variable.Value, member.Value, suggest(member.Value, known[variable.Value]))
		}
	}
	return nil
}

func complaint(err error) string {
	if e, ok := errors.AsType[*file.Error](err); ok {
		return e.Message
	}
	return err.Error()
}
