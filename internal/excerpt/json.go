package excerpt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dossier/dossier/internal/tokens"
)

// maxDepth is how far a description reaches into nested values.
const maxDepth = 6

// JSON returns raw compacted if that fits in limit tokens. Otherwise it describes raw in one
// line: errors first, then scalars, then a summary of each bulky value, such as
// "412 rows, fields ticker, close". A number is shown with its exact digits or not at all.
func JSON(raw []byte, limit int) (short string, cut bool) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, raw); err != nil {
		return Text(strings.Join(strings.Fields(string(raw)), " "), limit, "")
	}
	text := compact.String()
	if fits(text, limit) {
		return text, false
	}
	for budget := limit; budget > 0; {
		short = describe(gjson.Parse(text), budget, 0)
		over := tokens.Count(short) - limit
		if over <= 0 {
			return short, true
		}
		budget -= min(over, budget/2+1)
	}
	return "", true
}

// describe aims at limit tokens, and may exceed it by a few.
func describe(v gjson.Result, limit, depth int) string {
	switch {
	case fits(v.Raw, max(limit, 1)):
		return v.Raw
	case v.Type == gjson.String:
		return describeString(v.Str, limit)
	case v.IsArray() && depth < maxDepth:
		return describeArray(v, limit, depth)
	case v.IsObject() && depth < maxDepth:
		return describeObject(v, limit, depth)
	}
	return gap
}

func describeString(s string, limit int) string {
	short, _ := Text(s, limit-2, "")
	return `"` + strings.ReplaceAll(strings.Join(strings.Fields(short), " "), `"`, `\"`) + `"`
}

// describeArray gives the length, the fields of rows, and an example: a failed row if there is one.
func describeArray(v gjson.Result, limit, depth int) string {
	const sampled = 64 // rows, for their fields, and items
	var first []gjson.Result
	var firstFailed gjson.Result
	n, failed := 0, 0
	for _, item := range v.ForEach {
		if n++; n <= sampled {
			first = append(first, item)
		}
		if hasFailed(item) {
			if failed++; failed == 1 {
				firstFailed = item
			}
		}
	}
	if n == 0 {
		return v.Raw
	}
	summary, example, label := counted(n, "item"), first[0], ", first "
	if first[0].IsObject() {
		summary = counted(n, "row")
	}
	if failed > 0 {
		summary, example, label = fmt.Sprint(summary, ", ", failed, " failed"), firstFailed, ", first failed "
	}
	if failed == 0 && fits(first[0].Raw, limit/4) && !first[0].IsObject() {
		return summary + list(": ", raws(first), n, limit-tokens.Count(summary))
	}
	if names := fieldNames(first); failed == 0 || limit >= 8*len(names)+24 {
		summary += list(", fields ", names, len(names), limit-tokens.Count(summary))
	}
	if room := limit - tokens.Count(summary+label); room >= leastDescribed {
		summary += label + describe(example, room, depth+1)
	}
	return summary
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}

func raws(items []gjson.Result) (texts []string) {
	for _, item := range items {
		texts = append(texts, item.Raw)
	}
	return texts
}

func fieldNames(rows []gjson.Result) (names []string) {
	const most = 64
	for _, row := range rows {
		if !row.IsObject() {
			continue
		}
		for key := range row.ForEach {
			if name := keyName(key); len(names) < most && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// list gives lead and as many of total items as fit, or nothing if none does.
func list(lead string, items []string, total, limit int) string {
	limit -= tokens.Count(lead) - 1
	for i, item := range items {
		count, ok := tokens.Within(" "+item, limit)
		if limit -= count + 1; !ok || i < total-1 && limit < 1 {
			items = items[:i]
			break
		}
	}
	switch len(items) {
	case 0:
		return ""
	case total:
		return lead + strings.Join(items, ", ")
	}
	return lead + strings.Join(items, ", ") + gap
}
