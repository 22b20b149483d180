package compare

import (
	"bytes"
	"errors"
	"hash/maphash"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dossier/dossier/record"
)

const (
	maxNames      = 128 // an object with more names is a map keyed by data
	maxDeepFields = 384 // once a shape has this many fields, it takes only shallow ones
	maxFields     = 640
	maxDepth      = record.MaxDepth + 1
	maxReadings   = 3 // each reading finds one more level of maps
)

// Shape is what comparison needs of a product. It is immutable, and small however large the product is.
type Shape struct {
	at   record.Time
	root *field // holds the data and the text
}

// ShapeOf summarises a product made at the given time. Any of the three may be absent.
// A text that holds a JSON object or list stands in for absent data, and data that is not JSON is read as text.
func ShapeOf(text string, data record.JSON, at record.Time) *Shape {
	text = strings.TrimSpace(text)
	if len(data) == 0 && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) {
		text, data = "", record.JSON(text)
	}
	r := reader{at: at, maps: map[string]bool{}}
	for reading := 1; ; reading++ {
		known := len(r.maps)
		root, ok := r.product(text, data)
		if !ok {
			text, data = strings.TrimSpace(text+"\n"+string(data)), nil
		} else if len(r.maps) == known || reading >= maxReadings {
			root.seal()
			return &Shape{at, root}
		}
	}
}

var seed = maphash.MakeSeed()

// reader folds a product's values into fields, in one pass that builds no document.
type reader struct {
	at      record.Time
	maps    map[string]bool // the paths of objects that proved to have too many names
	fields  int
	decoder *jsontext.Decoder
}

// product reports whether the data, if any, is one JSON value.
func (r *reader) product(text string, data record.JSON) (*field, bool) {
	root := &field{}
	r.fields = 0
	root.add(objectType, 0)
	if text != "" {
		r.text(r.child(root, label{role: textRole}), text)
	}
	if len(data) == 0 {
		return root, true
	}
	r.decoder = jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if _, err := r.value(r.child(root, label{role: dataRole})); err != nil {
		return nil, false
	}
	_, err := r.decoder.ReadToken()
	return root, errors.Is(err, io.EOF)
}

// child finds or makes a field below parent. It gives nil where the shape has no room.
func (r *reader) child(parent *field, l label) *field {
	if f := parent.children[l]; f != nil {
		return f
	}
	if l.role == memberRole && len(parent.children) >= maxNames {
		r.maps[parent.path] = true
		parent.partial = true
		return nil
	}
	if parent.depth >= maxDepth || parent.depth > 1 && (r.fields >= maxFields || parent.depth > 2 && r.fields >= maxDeepFields) {
		parent.partial = true
		return nil
	}
	r.fields++
	return parent.adopt(l)
}

// value reads the next value into f, and gives its hash.
func (r *reader) value(f *field) (uint64, error) {
	if f == nil {
		raw, err := r.decoder.ReadValue()
		return maphash.Bytes(seed, raw), err
	}
	token, err := r.decoder.ReadToken()
	if err != nil {
		return 0, err
	}
	switch token.Kind() {
	case '{':
		return r.container(f, objectType, r.member)
	case '[':
		return r.container(f, listType, r.item)
	case '"':
		return r.text(f, token.String()), nil
	case '0':
		return f.addNumber(token.String(), r.at), nil
	case 'n':
		return f.add(nullType, 0), nil
	default:
		return f.addBool(token.String()), nil
	}
}

// container reads to the end of a list or object. Its hash ignores the order of what it holds.
func (r *reader) container(f *field, t valueType, next func(*field) (uint64, error)) (uint64, error) {
	var sum uint64
	size := 0
	for ; r.decoder.PeekKind() != ']' && r.decoder.PeekKind() != '}'; size++ {
		hash, err := next(f)
		if err != nil {
			return 0, err
		}
		sum += hash
	}
	f.addSize(size)
	_, err := r.decoder.ReadToken()
	return f.add(t, maphash.Comparable(seed, sum)), err
}

func (r *reader) item(list *field) (uint64, error) {
	return r.value(r.child(list, label{role: itemRole}))
}

func (r *reader) member(object *field) (uint64, error) {
	token, err := r.decoder.ReadToken()
	if err != nil {
		return 0, err
	}
	l := label{memberRole, token.String()}
	key := maphash.String(seed, l.name)
	if r.maps[object.path] || isDataKey(l.name) {
		r.text(r.child(object, label{role: keyRole}), l.name)
		l = label{role: entryRole}
	}
	hash, err := r.value(r.child(object, l))
	return maphash.Comparable(seed, [2]uint64{key, hash}), err
}

// text adds a text to f, and the figures in a sentence to fields below it.
func (r *reader) text(f *field, text string) uint64 {
	if f == nil {
		return maphash.String(seed, text)
	}
	if f.count == 0 {
		for _, fig := range figuresOf(text) {
			r.text(r.child(f, label{figureRole, fig.context}), fig.text)
		}
	}
	return f.addText(text)
}
