package compare_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dossier/dossier/internal/compare"
	"github.com/dossier/dossier/record"
)

var monday = time.Date(2031, 3, 3, 4, 0, 0, 0, time.UTC)

// product reads JSON as data and anything else as text.
func product(content string, at time.Time) *compare.Shape {
	return compare.ShapeOf(content, nil, record.TimeOf(at))
}

func clauses(changes []compare.Change) string {
	var texts []string
	for _, c := range changes {
		texts = append(texts, c.Text)
	}
	return strings.Join(texts, "; ")
}

func TestChangesBetweenAttempts(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{`{"a":1,"b":[1,2]}`, `{"b":[1,2], "a":1.0}`, ``},
		{`{"currency":"GBp"}`, `{"currency":"GBP"}`, `currency went from "GBp" to "GBP"`},
		{`[{"close":400},{"close":425}]`, `[{"close":4},{"close":4.25}]`, `[].close fell about 100-fold (mean 412.5 to 4.125)`},
		{`{"rows":12}`, `{"rows":"12"}`, `rows went from a number to text`},
		{`{"a":{"mean":1,"n":2}}`, `{"a":{"n":2}}`, `a.mean is missing`},
		{`{"n":2}`, `{"n":2,"mean":1.50}`, `mean is new (1.50)`},
		{`{}`, `{"mean":1.50}`, `the data is no longer empty`},
		{`{"mean":3}`, `{"mean":null}`, `mean is null`},
		{`{"mean":null}`, `{"mean":3.10}`, `mean went from null to 3.10`},
		{`{"items":[]}`, `{"items":[1,2]}`, `items is no longer empty`},
		{`{"v":[1,null,null,4]}`, `{"v":[1,2,3,4]}`, `v[] is null in 0 of 4 (was 2 of 4)`},
		{`{"v":["a","b","b"]}`, `{"v":["a","b"]}`, `v[] has 0 duplicates among 2 values (was 1 among 3); v went from 3 to 2 items`},
		{`{"sum":0.370}`, `{"sum":1.000}`, `sum rose 170% (0.370 to 1.000)`},
		{`{"net":-5.5}`, `{"net":5.5}`, `net went from -5.5 to 5.5`},
		{`{"limit":100}`, `{"limit":101}`, ``},
		{`{"day":"03/02/2031"}`, `{"day":"2031-03-02"}`, `day changed form, from "03/02/2031" to "2031-03-02"`},
		{`{"day":"2031-03-01"}`, `{"day":"2031-03-02"}`, `day went from 2031-03-01 to 2031-03-02`},
		{`{"job_id":17,"hash":"9f2c41d7","at":"2031-03-03T04:00:00Z","t":1930276800}`, `{"job_id":9120,"hash":"07be55aa","at":"2031-03-03T04:05:00Z","t":1930277100}`, ``},
		{`{"took":1.2,"ok":false}`, `{"took":1.9,"ok":true}`, `ok went from false to true; took rose 58% (1.2 to 1.9)`},
		{`{"by":{"u-1001":2,"u-1002":4}}`, `{"by":{"u-2001":200,"u-2002":400}}`, `by.* rose about 100-fold (mean 3 to 300)`},
		{`Loaded 12 rows in 3s.`, `Loaded 1,200 rows in 3s.`, `"Loaded # rows" in the text rose about 100-fold (12 to 1,200)`},
		{`导入了12行`, `导入了0行`, `"导入了 # 行" in the text went from 12 to 0`},
		{`[1] see the note`, `[1] see the log`, `the text went from "[1] see the note" to "[1] see the log"`},
		{`{"a\n# b":"x"}`, `{"a\n# b":"` + strings.Repeat("é", 41) + `\n"}`, `"a\n# b" went from "x" to "` + strings.Repeat("é", 40) + `…"`},
		{`{"x":1e999}`, `{"x":1e-999}`, `x went from 1e999 to 1e-999`},
	} {
		if got := clauses(compare.Changes(product(c.before, monday), product(c.after, monday.Add(5*time.Minute)))); got != c.want {
			t.Errorf("%s to %s:\n got %s\nwant %s", c.before, c.after, got, c.want)
		}
	}
}

func TestDeparturesFromThreeWeeks(t *testing.T) {
	wobble := func(i int) int { return 1000 + i*37%90 }
	count := func(n int) string { return fmt.Sprintf(`{"n":%d}`, n) }
	weekly := func(i int) string { return count(wobble(i) / []int{1, 1, 1, 1, 1, 8, 8}[i%7]) }
	dated := func(i int) string { return `{"day":"` + monday.AddDate(0, 0, i).Format(time.DateOnly) + `"}` }
	named := func(i int) string { return `{"file":"` + monday.AddDate(0, 0, i).Format("02Jan2006") + `.csv"}` }
	late := func(i int) string { return []string{`{"n":1}`, `{"n":1,"zone":"a"}`}[i/11] }
	for name, c := range map[string]struct {
		past func(i int) string
		day  int
		now  string
		want compare.Kind
	}{
		"a weekend's dip":          {weekly, 26, count(120), ""},
		"the same on a weekday":    {weekly, 21, count(120), compare.ScaleChanged},
		"growth over a long pause": {func(i int) string { return count(1000 + 60*i + i*i*2) }, 45, count(9000), ""},
		"growth":                   {func(i int) string { return count(100 << i) }, 21, count(100 << 21), ""},
		"a new level for good":     {func(i int) string { return count(wobble(i) * (1 + i/14*99)) }, 21, count(103000), ""},
		"one odd night before":     {func(i int) string { return count(wobble(i) * (1 + i%11/10*99)) }, 21, count(100), compare.ScaleChanged},
		"a date that stuck":        {dated, 21, dated(20), compare.Stale},
		"the last run again":       {dated, 20, dated(20), ""},
		"old news after a gap":     {dated, 30, dated(23), compare.Stale},
		"a file that stuck":        {named, 21, named(20), compare.Stale},
		"a new month":              {func(int) string { return `{"month":"2031-03"}` }, 29, `{"month":"2031-04"}`, ""},
		"a field added":            {func(int) string { return `{"n":1}` }, 21, late(11), ""},
		"and then lost":            {late, 21, late(0), compare.FieldMissing},
		"an optional field":        {func(i int) string { return late(i % 3 * 10) }, 21, late(0), ""},
		"a total":                  {func(i int) string { return fmt.Sprintf(`[0.%d,0.%d]`, 30+i, 70-i) }, 21, `[0.4,0.5]`, compare.ValueChanged},
		"a first null":             {func(i int) string { return fmt.Sprintf(`[%d,7,8]`, i) }, 21, `[9,null,8]`, compare.NullsChanged},
		"an order":                 {func(int) string { return `[1,2,3,4,5,6,7,8]` }, 21, `[4,2,8,1,7,3,6,5]`, compare.OrderChanged},
		"one text among numbers":   {func(i int) string { return fmt.Sprintf(`[%d,7,8]`, i) }, 21, `[9,"7",8]`, compare.TypeChanged},
	} {
		var history []*compare.Shape
		for i := range 21 {
			history = append(history, product(c.past(i), monday.AddDate(0, 0, i)))
		}
		found := append(compare.Departures(history, product(c.now, monday.AddDate(0, 0, c.day).Add(time.Hour))), compare.Change{})
		if found[0].Kind != c.want {
			t.Errorf("%s: got %+v, want %q", name, found[0], c.want)
		}
	}
}

func TestNothingToCompare(t *testing.T) {
	some := product(`{"n":1}`, monday)
	found := slices.Concat(compare.Changes(nil, some), compare.Changes(some, nil), compare.Departures(nil, some))
	if len(found) > 0 {
		t.Errorf("got %v", found)
	}
}

func joined(n int, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, ",")
}

func letters(i int) string {
	return strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(i))
}

// large gives products of about 40 bytes for each of n.
func large(n int) map[string]string {
	return map[string]string{
		"rows":      "[" + joined(n, func(i int) string { return fmt.Sprintf(`{"sku":"k%d","price":%d.5,"ok":true}`, i, i) }) + "]",
		"sentences": "[" + joined(n, func(i int) string { return fmt.Sprintf(`"Loaded %d rows from the %s vendor"`, i, "main") }) + "]",
		"names":     "{" + joined(n, func(i int) string { return fmt.Sprintf(`"%s":{"%[1]s":{"%[1]s":%d}}`, letters(i), i) }) + "}",
		"deep":      strings.Repeat(`{"a":`, 5000) + `"` + strings.Repeat("x", 40*n) + `"` + strings.Repeat("}", 5000),
		"log":       strings.Repeat("12:00:01 read 512 rows from shard seven\n", n),
	}
}

func TestShapesStaySmall(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for name, content := range large(20000) {
		before := heap()
		shape := product(strings.Clone(content), monday)
		if kept := heap() - before; kept > 300<<10 {
			t.Errorf("%s: %d bytes kept of %d", name, kept, len(content))
		}
		if found := compare.Changes(shape, product(content, monday)); len(found) > 0 {
			t.Errorf("%s differs from itself: %v", name, found)
		}
	}
}

func BenchmarkShapeOf(b *testing.B) {
	for name, content := range large(100000) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				product(content, monday)
			}
		})
	}
}

func TestAnEmptyProductDepartsFromOneGoodRun(t *testing.T) {
	for good, empty := range map[string]string{`{"rows": 3}`: `{}`, `[1]`: `[]`} {
		departures := compare.Departures([]*compare.Shape{product(good, monday)}, product(empty, monday.AddDate(0, 0, 1)))
		if !strings.Contains(clauses(departures), "empty") {
			t.Errorf("%s after %s gives %q", empty, good, clauses(departures))
		}
	}
}
