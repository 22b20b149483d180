package excerpt

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dossier/dossier/internal/tokens"
)

const (
	leastDescribed = 6  // tokens in which a bulky value can be described
	longestScalar  = 80 // bytes
	mostFlattened  = 24 // fields of an inner object that are listed with its parent's
)

// rank is the order in which fields get room.
type rank int

const (
	failure rank = iota
	scalar
	bulk
)

type field struct {
	path  string
	value gjson.Result
	rank  rank
}

// describeObject gives "path: value" for as many fields as fit, and counts the rest.
func describeObject(v gjson.Result, limit, depth int) string {
	fields := flatten(nil, v, "", false, depth)
	slices.SortStableFunc(fields, func(a, b field) int { return int(a.rank - b.rank) })
	var waiting [bulk + 1]int
	for _, f := range fields {
		waiting[f.rank]++
	}
	var shown []string
	left := limit
	for _, f := range fields {
		room := left
		switch f.rank {
		case failure:
			room = max(left*3/4/waiting[failure], min(left, 4*leastDescribed))
		case scalar:
			room -= min(waiting[bulk]*2*leastDescribed, limit/3)
		case bulk:
			room = max(left/waiting[bulk], min(left, 3*leastDescribed))
		}
		waiting[f.rank]--
		if text := f.describe(room, depth); text != "" {
			shown, left = append(shown, text), left-tokens.Count(text)-1
		}
	}
	if len(shown) == 0 {
		return "object of " + counted(len(fields), "field")
	}
	if rest := len(fields) - len(shown); rest > 0 && limit >= 4*leastDescribed {
		shown = append(shown, counted(rest, "more field"))
	} else if rest > 0 {
		shown = append(shown, gap)
	}
	if depth > 0 {
		return "{" + strings.Join(shown, "; ") + "}"
	}
	return strings.Join(shown, "; ")
}

// describe returns "" if f cannot be shown in limit tokens.
func (f field) describe(limit, depth int) string {
	label := f.path + ": "
	count, ok := tokens.Within(f.path, limit-2)
	switch room := limit - count - 1; {
	case !ok:
		return ""
	case fits(f.value.Raw, room):
		return label + f.value.Raw
	case f.rank == scalar || room < leastDescribed/2:
		return ""
	default:
		return label + describe(f.value, room, depth+1+strings.Count(f.path, "."))
	}
}

// flatten appends the fields of object, and under dotted paths those of small objects inside it.
func flatten(fields []field, object gjson.Result, prefix string, failing bool, depth int) []field {
	for key, value := range object.ForEach {
		f := field{path: prefix + keyName(key), value: value, rank: bulk}
		fails := failing || reportsFailure(key.Str, value)
		switch {
		case value.IsObject() && len(value.Raw) > longestScalar && depth < maxDepth && value.Get("@keys.#").Int() <= mostFlattened:
			fields = flatten(fields, value, f.path+".", fails, depth+1)
			continue
		case fails:
			f.rank = failure
		case len(value.Raw) <= longestScalar || value.Type == gjson.Number:
			f.rank = scalar
		}
		fields = append(fields, f)
	}
	return fields
}

// keyName quotes a key only if it could be misread without.
func keyName(key gjson.Result) string {
	if key.Str == "" || strings.ContainsAny(key.Raw[1:len(key.Raw)-1], `\:;,. `) {
		return key.Raw
	}
	return key.Str
}

// reportsFailure knows "error": "…" and "status": "failed", but not "errors": [].
func reportsFailure(key string, value gjson.Result) bool {
	switch value.Raw {
	case `null`, `""`, `[]`, `{}`, `0`:
		return false
	case `false`:
		return isAny(key, "ok success passed valid")
	}
	key = strings.ToLower(key)
	if isAny(key, "status state level result outcome severity conclusion") {
		return value.Type == gjson.String && isAny(value.Str, "error failed failure fail fatal rejected timeout")
	}
	return key == "err" || slices.ContainsFunc([]string{"error", "exception", "fail", "traceback", "stderr"}, func(word string) bool { return strings.Contains(key, word) })
}

func hasFailed(row gjson.Result) bool {
	if row.IsObject() {
		for key, value := range row.ForEach {
			if value.Type != gjson.Number && reportsFailure(key.Str, value) { // not a measure, such as std_error
				return true
			}
		}
	}
	return false
}
