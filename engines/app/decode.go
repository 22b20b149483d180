package app

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/dossier/dossier/record"
)

// decoder fills Go values from YAML by their JSON tags. The library's own stops at the first fault,
// keeps no lines, and would hand a command the argument 010 as 8 and 1.10 as 1.1.
type decoder struct {
	*findings
	tree
}

func (d *decoder) decode(node ast.Node, path string, into reflect.Value) {
	if node = d.resolve(node, path); node == nil {
		return
	}
	switch target := into.Addr().Interface().(type) {
	case *record.JSON:
		*target = d.json(node, path)
	case *Expr:
		target.Source, _ = d.text(node, path, "an expression")
	case *[]*Step:
		for name, value := range d.members(node, path) {
			step := &Step{Name: name, path: join(path, name)}
			d.decode(value, step.path, reflect.ValueOf(step).Elem())
			*target = append(*target, step)
		}
	case *[]Check:
		for name, value := range d.members(node, path) {
			check := Check{Name: name}
			d.decode(value, join(path, name), reflect.ValueOf(&check.That).Elem())
			*target = append(*target, check)
		}
	default:
		d.byKind(node, path, into)
	}
}

func (d *decoder) byKind(node ast.Node, path string, into reflect.Value) {
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(node, path, into.Elem())
	case reflect.Struct:
		d.fields(node, path, into)
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for key, value := range d.members(node, path) {
			member := reflect.New(into.Type().Elem()).Elem()
			d.decode(value, join(path, key), member)
			into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), member)
		}
	case reflect.Slice:
		values := d.elements(node, path)
		into.Set(reflect.MakeSlice(into.Type(), len(values), len(values)))
		for i, value := range values {
			d.decode(value, element(path, i), into.Index(i))
		}
	default:
		d.scalar(node, path, into)
	}
}

func (d *decoder) fields(node ast.Node, path string, into reflect.Value) {
	var names []string
	var indexes [][]int
	for _, f := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			names, indexes = append(names, name), append(indexes, f.Index)
		}
	}
	for key, value := range d.members(node, path) {
		if i := slices.Index(names, key); i >= 0 {
			d.decode(value, join(path, key), into.FieldByIndex(indexes[i]))
		} else {
			d.report(join(path, key), "is not a known key; %s", suggest(key, names))
		}
	}
}

func (d *decoder) scalar(node ast.Node, path string, into reflect.Value) {
	text, ok := d.text(node, path, "one value")
	switch {
	case !ok:
	case into.Kind() == reflect.String:
		into.SetString(text)
	case into.Kind() == reflect.Bool:
		value, err := strconv.ParseBool(text)
		if into.SetBool(value); err != nil {
			d.report(path, "is not true or false; write one of those")
		}
	case into.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
		if into.SetInt(int64(duration)); err != nil || duration <= 0 {
			d.report(path, "is not a length of time; write it as 90s, 10m or 1h30m")
		}
	case into.CanInt():
		n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 32)
		if into.SetInt(n); err != nil || n < 1 {
			d.report(path, "is not a count; use a whole number from 1, such as 4000")
		}
	default:
		n, err := strconv.ParseFloat(text, 64)
		if into.SetFloat(n); err != nil || !(n >= 0) {
			d.report(path, "is not a number from 0 up; write it as 2.5")
		}
	}
}
