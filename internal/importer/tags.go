package importer

import (
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const mostTagNames = 20

// readTags makes a tag of each cell that gave no field, and of each member of tags or metadata.
func (r *reading) readTags(row *row, d *draft) (err error) {
	tags := make(map[string]jsontext.Value, len(d.tags))
	maps.Copy(tags, d.tags)
	d.tags = tags
	for i := range row.cells {
		c := &row.cells[i]
		if c.used || c.text() == "" {
			continue
		}
		var members map[string]jsontext.Value
		name := c.name
		switch {
		case (c.key == "tags" || c.key == "metadata") && json.Unmarshal([]byte(c.text()), &members) == nil:
			maps.Copy(tags, members)
			continue
		case c.key == "tags":
			tags["tags"], err = json.Marshal(c.list())
			continue
		case c.value != nil:
			tags[name] = c.value
		default:
			name = strings.ToLower(name) // spreadsheets' headings are capitalised at whim
			if tags[name], err = r.typed(c); err != nil {
				return err
			}
		}
		if len(r.notes.Tags) < mostTagNames && !slices.Contains(r.notes.Tags, name) {
			r.notes.Tags = append(r.notes.Tags, name)
		}
	}
	return err
}

// Numbers with a decimal point and with a decimal comma. A leading zero marks a code, which stays text.
var (
	withPoint = regexp.MustCompile(`^-?(0|[1-9]\d*|[1-9]\d{0,2}([,'’\x{a0}\x{202f}]\d{3})+)(\.\d+)?([eE][+-]\d+)?$`)
	withComma = regexp.MustCompile(`^-?(0|[1-9]\d*|[1-9]\d{0,2}([.'’\x{a0}\x{202f}]\d{3})+)(,\d+)?([eE][+-]\d+)?$`)
)

// typed tells whether a table's cell is a number, a truth value or text, as filters compare by type.
func (r *reading) typed(c *cell) (jsontext.Value, error) {
	text := c.text()
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return jsontext.Value(strings.ToLower(text)), nil
	}
	_, notAddress := netip.ParseAddr(text)
	point, comma := r.Decimal != "comma" && withPoint.MatchString(text), r.Decimal != "point" && withComma.MatchString(text) && notAddress != nil
	// Spreadsheets that write decimal commas separate cells with semicolons.
	semicolons, hasComma, hasPoint := r.separator == ';', strings.Contains(text, ","), strings.Contains(text, ".")
	switch {
	case point && (!comma || !hasComma && (!hasPoint || !semicolons)):
		return number(text, '.'), nil
	case !comma || !point && !hasComma && r.Decimal != "comma":
		return quote(text), nil
	case !point && (semicolons || hasPoint || r.Decimal == "comma"):
		return number(text, ','), nil
	}
	return nil, fmt.Errorf("%s is %s, which depends on the decimal mark; give --decimal point or --decimal comma", c.name, text)
}

func number(text string, decimal rune) jsontext.Value {
	return jsontext.Value(strings.Map(func(r rune) rune {
		switch {
		case r == decimal:
			return '.'
		case strings.ContainsRune("0123456789+-eE", r):
			return r
		}
		return -1
	}, text))
}
