package record

import (
	"strconv"
	"strings"
)

// RefKind is the letter that starts a ref.
type RefKind byte

// The things that have refs.
const (
	FactRef   RefKind = 'f'
	UnitRef   RefKind = 'u'
	CardRef   RefKind = 'g'
	BundleRef RefKind = 'b'
	TraceRef  RefKind = 't'
)

// ScopeIDs bounds a scope's id, which takes a fixed width in a ref.
const ScopeIDs = 1 << (5 * scopeWidth)

const (
	refBase    = 32
	scopeWidth = 7
)

// Ref names one record for good. It holds nothing that a caller wrote, so it
// may outlive the record's erasure.
type Ref struct {
	Kind  RefKind
	Scope int64 // the scope's id
	Num   int64 // counts arrivals of its kind in that scope
}

// ParseRef reads a ref in the form that String gives.
func ParseRef(text string) (ref Ref, ok bool) {
	if len(text) < scopeWidth+2 || !strings.Contains("fugbt", text[:1]) {
		return Ref{}, false
	}
	scope, scopeErr := strconv.ParseUint(text[1:1+scopeWidth], refBase, 63)
	num, numErr := strconv.ParseUint(text[1+scopeWidth:], refBase, 63)
	ref = Ref{RefKind(text[0]), int64(scope), int64(num)}
	return ref, scopeErr == nil && numErr == nil && ref.String() == text
}

// AppendText implements encoding.TextAppender.
func (r Ref) AppendText(b []byte) ([]byte, error) {
	// The added bit pads the id to its width, and its digit gives way to the kind.
	start := len(b)
	b = strconv.AppendInt(b, r.Scope|ScopeIDs, refBase)
	b[start] = byte(r.Kind)
	return strconv.AppendInt(b, r.Num, refBase), nil
}

// MarshalText implements encoding.TextMarshaler.
func (r Ref) MarshalText() ([]byte, error) { return r.AppendText(make([]byte, 0, 24)) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Ref) UnmarshalText(text []byte) error {
	ref, ok := ParseRef(string(text))
	if !ok {
		return Invalid("", "is not a ref; use one that the service gave")
	}
	*r = ref
	return nil
}

func (r Ref) String() string {
	text, _ := r.MarshalText()
	return string(text)
}
