// Package wire reads requests as every door must: strictly, and with errors that
// name the field and the cure. Unknown fields are refused and null means absent.
package wire

import (
	"bytes"
	"errors"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/record"
)

// prose lists the fields that may be empty. Any other string is a name, and Go could not tell an empty one from an absent one.
var prose = []string{"text", "title", "author", "when", "note", "query", "cursor"}

var (
	bodyOptions  = options(false)
	queryOptions = options(true)
)

func options(quotedNumbers bool) json.Options {
	return json.JoinOptions(json.RejectUnknownMembers(true), json.StringifyNumbers(quotedNumbers), json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(readString[string]), json.UnmarshalFromFunc(readString[record.Kind]),
		json.UnmarshalFromFunc(readString[record.Status]), json.UnmarshalFromFunc(readString[record.Source]),
		json.UnmarshalFromFunc(readString[record.CardKind]), json.UnmarshalFromFunc(readString[record.State]),
		json.UnmarshalFromFunc(readString[record.Consumer]),
		json.UnmarshalFromFunc(func(d *jsontext.Decoder, n *int) error { return readCount(d, n, quotedNumbers) }),
	)))
}

// Decode reads a JSON document into a request, over whatever that already holds.
func Decode(document []byte, into any) error {
	document = bytes.TrimPrefix(document, []byte("\uFEFF"))
	if len(document) > record.MaxRequest {
		return TooLarge()
	}
	if err := checkLists(document); err != nil {
		return err
	}
	return explain(json.Unmarshal(document, into, bodyOptions))
}

// DecodeValues is Decode for the parameters of a URL.
func DecodeValues(values url.Values, into any) error {
	fields := make(map[string]string, len(values))
	for name, given := range values {
		if err := record.First(record.CheckText("a parameter's name", name), record.CheckText(short(name), given[0])); err != nil {
			return err
		}
		if len(given) > 1 {
			return record.Invalid(short(name), "is given %d times; give it once", len(given))
		}
		fields[name] = given[0]
	}
	document, err := json.Marshal(fields, json.Deterministic(true))
	if err != nil {
		return err
	}
	return explain(json.Unmarshal(document, into, queryOptions))
}

// TooLarge refuses a request that is past the limit.
func TooLarge() error {
	return record.TooLarge("body", "is over %d MiB; send it in smaller batches", record.MaxRequest>>20)
}

// checkLists refuses an overlong list before it is decoded: millions of {} would take gigabytes.
func checkLists(document []byte) error {
	if bytes.Count(document, []byte(",")) < record.MaxBatch {
		return nil
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true))
	for more := true; more; {
		var err error
		switch kind, length := d.StackIndex(d.StackDepth()); {
		case kind == '[' && length > record.MaxBatch:
			return record.TooLarge(field(d.StackPointer().Parent()), "has more than %d entries; send at most that many at a time", record.MaxBatch)
		case kind == '[' && d.PeekKind() != ']', kind == '{' && length%2 == 1 && d.PeekKind() == '{':
			err = d.SkipValue() // only the request's own lists hold records
		default:
			_, err = d.ReadToken()
		}
		more = err == nil // the end, or a fault that decoding will name
	}
	return nil
}

// MayBeEmpty reports whether a field of that name is prose, and not a name.
func MayBeEmpty(field string) bool { return slices.Contains(prose, field) }

func readString[T ~string](d *jsontext.Decoder, s *T) error {
	if d.PeekKind() != '"' {
		return errors.ErrUnsupported
	}
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	if *s = T(token.String()); *s == "" && !MayBeEmpty(d.StackPointer().LastToken()) {
		return record.Invalid("", "is empty; give it a value, or leave it out")
	}
	return nil
}

// readCount reads a limit, a budget or a cycle, all of which start at 1.
func readCount(d *jsontext.Decoder, n *int, quoted bool) error {
	if kind := d.PeekKind(); kind != '0' && (kind != '"' || !quoted) {
		return errors.ErrUnsupported
	}
	token, err := d.ReadToken()
	if err != nil {
		return err
	}
	value, err := strconv.ParseFloat(token.String(), 64)
	if err != nil || value < 1 || value > math.MaxInt32 || value != math.Trunc(value) {
		return record.Invalid("", "is out of range; use a whole number from 1 up to its limit")
	}
	*n = int(value)
	return nil
}

// field writes /facts/2/kind as facts[2].kind.
func field(pointer jsontext.Pointer) string {
	var path strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.ParseUint(token, 10, 32); err == nil && path.Len() > 0 {
			path.WriteString("[" + token + "]")
		} else {
			path.WriteString("." + token)
		}
	}
	if path.Len() == 0 {
		return "body"
	}
	return short(path.String()[1:])
}

func short(name string) string {
	const most = 120
	if len(name) > most {
		return strings.ToValidUTF8(name[:most], "") + "…"
	}
	return name
}
