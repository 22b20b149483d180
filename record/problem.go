package record

import (
	"errors"
	"fmt"
	"strings"
)

// Code is the stable name of a kind of problem.
type Code string

// The codes.
const (
	CodeMalformed     Code = "malformed"
	CodeInvalid       Code = "invalid"
	CodeTooLarge      Code = "too_large"
	CodeBudget        Code = "budget_too_small"
	CodeUnauthorized  Code = "unauthorized"
	CodeForbidden     Code = "forbidden"
	CodeNotFound      Code = "not_found"
	CodeMethod        Code = "method_not_allowed"
	CodeConflict      Code = "conflict"
	CodeGone          Code = "gone"
	CodeUnavailable   Code = "unavailable"
	CodeInternalError Code = "internal"
)

// Problem is an error that the caller can cure. Its detail says how.
type Problem struct {
	Code   Code
	Field  string // such as facts[2].kind; empty when no one field is at fault
	Detail string // reads on from the field's name
	Needed int    // with CodeBudget, the budget that would do
}

func (p *Problem) Error() string {
	return strings.TrimSpace(p.Field + " " + p.Detail)
}

// Refuse makes a Problem.
func Refuse(code Code, field, format string, args ...any) error {
	return &Problem{Code: code, Field: field, Detail: fmt.Sprintf(format, args...)}
}

// Invalid refuses a field's value.
func Invalid(field, format string, args ...any) error {
	return Refuse(CodeInvalid, field, format, args...)
}

// TooLarge refuses a field that is past a limit.
func TooLarge(field, format string, args ...any) error {
	return Refuse(CodeTooLarge, field, format, args...)
}

// CodeOf gives the code of a Problem, and CodeInternalError for any other error.
func CodeOf(err error) Code {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Code
	}
	return CodeInternalError
}

// At places a Problem's field within an element of a list.
func At(list string, index int, err error) error {
	p, ok := errors.AsType[*Problem](err)
	if !ok {
		return err
	}
	placed := *p
	placed.Field = strings.TrimSuffix(fmt.Sprintf("%s[%d].%s", list, index, p.Field), ".")
	return &placed
}

// First gives the first of the checks that failed.
func First(checks ...error) error {
	for _, err := range checks {
		if err != nil {
			return err
		}
	}
	return nil
}
