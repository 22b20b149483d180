package record_test

import (
	"testing"

	"github.com/dossier/dossier/record"
)

func TestParseTime(t *testing.T) {
	for text, want := range map[string]string{
		"2027-01-02T10:00:00+02:00":      "2027-01-02T08:00:00Z",
		"2027-01-02t10:00:00.123456789z": "2027-01-02T10:00:00.123456Z",
		"2027-01-02 10:00:00":            "2027-01-02T10:00:00Z",
		"2027-01-02T10:00":               "2027-01-02T10:00:00Z",
		"2027-01-02":                     "2027-01-02T23:59:59.999999Z",
		"1970-01-01T00:00:00Z":           "1970-01-01T00:00:00Z",
		"9999-12-31T23:00:00-05:00":      "",
		"2027-02-30":                     "",
		"01/02/2027":                     "",
		"":                               "",
	} {
		parsed, err := record.ParseTime(text)
		if (err != nil) != (want == "") || parsed.IsZero() != (want == "") || want != "" && parsed.End().String() != want {
			t.Errorf("%q ends at %v (%v), want %q", text, parsed.End(), err, want)
		}
	}
}

func FuzzRef(f *testing.F) {
	f.Add("u8cnfd9v2", uint64(0), uint64(1))
	f.Add("F8CNFD9V02", uint64(record.ScopeIDs-1), uint64(1<<62))
	f.Fuzz(func(t *testing.T, text string, scope, num uint64) {
		if ref, ok := record.ParseRef(text); ok && ref.String() != text {
			t.Errorf("%q is a second name of %v", text, ref)
		}
		want := record.Ref{Kind: record.FactRef, Scope: int64(scope % record.ScopeIDs), Num: int64(num >> 1)}
		if got, ok := record.ParseRef(want.String()); !ok || got != want {
			t.Errorf("%v came back as %v", want, got)
		}
	})
}

func FuzzFilter(f *testing.F) {
	f.Add(`{"n": {"gte": 1e999999999999}}`, `{"n": 1e999999999998}`)
	f.Add(`{"a": {"in": [1, "x", true]}, "b": null}`, `{"a": [[], {}, null, 1]}`)
	f.Fuzz(func(t *testing.T, filterText, tagsText string) {
		filter, err := record.ParseFilter(record.JSON(filterText))
		if err != nil && record.CodeOf(err) == record.CodeInternalError {
			t.Fatalf("%v is not a problem that a caller can cure", err)
		}
		if unit := (record.Unit{Text: "t", Tags: record.JSON(tagsText)}); err == nil && unit.Check() == nil {
			if passes := filter.Passes(record.ParseTags(unit.Tags)); len(filter) == 0 && !passes {
				t.Error("no condition, and yet it fails")
			}
		}
	})
}
