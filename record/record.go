// Package record is the vocabulary that every other package shares: where a
// record lives, how it is named, and the facts, units and cards themselves.
// It checks their form and knows nothing of storage.
package record

import (
	"strings"
	"unicode/utf8"
)

// Limits on what one call may bring.
const (
	MaxName    = 256
	MaxQuery   = 256 << 10
	MaxRecord  = 4 << 20
	MaxRequest = 32 << 20
	MaxBatch   = 10_000
	MaxDepth   = 64
)

// Default names the app and the scope of a call that gives none.
const Default = "default"

// Place says where records live: a tenant, and a partition of it.
type Place struct {
	App   string `json:"app,omitempty" doc:"The tenant. Defaults to the token's app, else to default."`
	Scope string `json:"scope,omitempty" doc:"A partition of the app, such as a user or a repository. Defaults to the token's only scope, else to default."`
}

// Check reports the first field that is not a valid name.
func (p Place) Check() error {
	return First(CheckName("app", p.App), CheckName("scope", p.Scope))
}

// Source says who stands behind a record.
type Source string

// The sources.
const (
	Contract Source = "contract"
	Observed Source = "observed"
	User     Source = "user"
	Model    Source = "model"
)

// Sources lists the sources from the most trusted to the least.
var Sources = []Source{Contract, Observed, User, Model}

// CheckName accepts any text of up to MaxName bytes. An empty name is an absent one.
func CheckName(field, name string) error {
	if len(name) > MaxName {
		return Invalid(field, "is %d bytes long; use a name of at most %d", len(name), MaxName)
	}
	return CheckText(field, name)
}

// CheckNames accepts a list of names, none of them empty.
func CheckNames(field string, names []string) error {
	if len(names) > MaxBatch {
		return TooLarge(field, "has %d entries; send at most %d", len(names), MaxBatch)
	}
	for i, name := range names {
		if err := First(Require("", name), CheckName("", name)); err != nil {
			return At(field, i, err)
		}
	}
	return nil
}

// CheckText accepts valid UTF-8.
func CheckText(field, text string) error {
	if !utf8.ValidString(text) {
		return Invalid(field, "is not valid UTF-8; encode it as UTF-8")
	}
	return nil
}

// Require refuses an absent value.
func Require(field, value string) error {
	if value == "" {
		return Invalid(field, "is required; give it a value")
	}
	return nil
}

// CheckProse refuses text that says nothing.
func CheckProse(field, text string) error {
	if strings.TrimSpace(text) == "" {
		return Invalid(field, "is blank; give it some text")
	}
	return CheckText(field, text)
}

// CheckOneOf accepts an absent value, or one of those allowed.
func CheckOneOf[T ~string](field string, value T, allowed []T) error {
	names := make([]string, 0, 16)
	for _, a := range allowed {
		if value == a || value == "" {
			return nil
		}
		names = append(names, string(a))
	}
	return Invalid(field, "is not a known value; use one of %s", strings.Join(names, ", "))
}

// CheckCount accepts an absent count, or one from 1 to most.
func CheckCount(field string, count, most int) error {
	if count < 0 || count > most {
		return Invalid(field, "is %d; use a number from 1 to %d", count, most)
	}
	return nil
}

// CheckBatch accepts 1 to MaxBatch records that each pass their own check.
func CheckBatch[T interface{ Check() error }](field string, batch []T) error {
	if len(batch) == 0 {
		return Invalid(field, "is empty; send at least one record")
	}
	if len(batch) > MaxBatch {
		return TooLarge(field, "has %d records; send at most %d at a time", len(batch), MaxBatch)
	}
	for i, record := range batch {
		if err := record.Check(); err != nil {
			return At(field, i, err)
		}
	}
	return nil
}

// checkSize takes the sizes of a record's parts, and blames the largest.
func checkSize(sizes ...partSize) error {
	total, largest := 0, sizes[0]
	for _, part := range sizes {
		total += part.bytes
		if part.bytes > largest.bytes {
			largest = part
		}
	}
	if total > MaxRecord {
		return TooLarge(largest.field, "makes a record of %d bytes; split it into records of at most %d", total, MaxRecord)
	}
	return nil
}

type partSize struct {
	field string
	bytes int
}
