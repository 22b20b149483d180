package compare_test

import (
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dossier/dossier/internal/compare"
	"github.com/dossier/dossier/record"
)

func shapeOf(t testing.TB, product object, at time.Time) *compare.Shape {
	t.Helper()
	product = maps.Clone(product)
	text, _ := product["prose"].(string)
	delete(product, "prose")
	data, err := json.Marshal(product, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	return compare.ShapeOf(text, data, record.TimeOf(at))
}

// score counts, for one band of history lengths, the departures of sound products and the faults that gave none.
type score struct{ sound, alarms, faulty, misses int }

type band struct {
	upTo                 int
	maxAlarms, maxMisses float64
}

var bands = []band{{3, 0.08, 0.4}, {7, 0.03, 0.2}, {30, 0.01, 0.02}}

// play judges each night of one history against the nights before it. One night in ten is skipped.
func (tr trade) play(t *testing.T, rng *rand.Rand, scores []score) {
	quiet := [][]time.Weekday{nil, {time.Saturday, time.Sunday}, {time.Saturday, time.Sunday}, {time.Sunday}}
	h := habits{1000 + 50000*rng.Float64(), []float64{1, 1.03, 0.98}[rng.IntN(3)], 0.15 + 0.5*rng.Float64(), quiet[rng.IntN(4)], rng.IntN(40)}
	start := time.Date(2031, time.Month(1+rng.IntN(12)), 1+rng.IntN(28), 3, 0, 0, 0, time.UTC)
	var history []*compare.Shape
	var last object
	for number := 0; len(history) <= 30; number += 1 + rng.IntN(10)/9 {
		n := night{rng, h, number, start.AddDate(0, 0, number).Add(time.Duration(rng.IntN(40)) * time.Minute)}
		product := tr.product(n)
		now := shapeOf(t, product, n.at)
		if len(history) > 0 {
			s := &scores[slices.IndexFunc(bands, func(b band) bool { return len(history) <= b.upTo })]
			s.sound++
			if found := compare.Departures(history, now); len(found) > 0 {
				s.alarms++
				t.Logf("false after %d runs: %s", len(history), found[0].Text)
			}
			name, spoilt := slices.Sorted(maps.Keys(tr.faults))[rng.IntN(len(tr.faults))], tr.product(n)
			tr.faults[name](spoilt, last)
			s.faulty++
			if len(compare.Departures(history, shapeOf(t, spoilt, n.at))) == 0 {
				s.misses++
				t.Logf("missed after %d runs: %s", len(history), name)
			}
		}
		history, last = append(history, now), product
	}
}

func TestFaultsDepartAndSoundProductsDoNot(t *testing.T) {
	scores := make([]score, len(bands))
	for i, tr := range trades {
		for seed := range uint64(6) {
			tr.play(t, rand.New(rand.NewPCG(seed, uint64(i))), scores)
		}
	}
	for i, s := range scores {
		alarms, misses := float64(s.alarms)/float64(s.sound), float64(s.misses)/float64(s.faulty)
		t.Logf("up to %d runs, %d trials: %.1f%% false departures, %.1f%% missed", bands[i].upTo, s.sound, 100*alarms, 100*misses)
		if alarms > bands[i].maxAlarms || misses > bands[i].maxMisses {
			t.Errorf("up to %d runs: over the limits %+v", bands[i].upTo, bands[i])
		}
	}
}

func anyJSON(rng *rand.Rand, depth int) string {
	leaves := []string{`null`, `true`, `0`, `-0`, `3`, `-2.5`, `1e999`, `1e-320`, `""`, `" "`, `"7"`, `"a"`, `"2031-03-01"`, `"0001-01-01"`, `"got 5 of 0"`, `1930276800`}
	switch n := rng.IntN(4); {
	case depth == 0 || rng.IntN(3) == 0:
		return leaves[rng.IntN(len(leaves))]
	case rng.IntN(2) == 0:
		return "[" + joined(n, func(int) string { return anyJSON(rng, depth-1) }) + "]"
	default:
		return "{" + joined(n, func(i int) string { return []string{`"a":`, `"12":`, `"":`}[i] + anyJSON(rng, depth-1) }) + "}"
	}
}

func TestAnyProductsCompareCleanly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	garbled := regexp.MustCompile(`NaN|Inf|%!|\n`)
	for range 3000 {
		var history []*compare.Shape
		for i := range 2 + rng.IntN(9) {
			history = append(history, compare.ShapeOf("", record.JSON(anyJSON(rng, rng.IntN(4))), record.TimeOf(monday.AddDate(0, 0, i))))
		}
		past, now := history[1:], history[0]
		found := slices.Concat(compare.Departures(past, now), compare.Changes(past[0], now))
		if again := slices.Concat(compare.Departures(past, now), compare.Changes(past[0], now)); !slices.Equal(found, again) {
			t.Fatalf("%v, then %v", found, again)
		}
		for _, c := range found {
			if !(c.Weight > 0 && c.Weight <= 1) || c.Path == "" || garbled.MatchString(c.Text) {
				t.Fatalf("malformed: %+v", c)
			}
		}
		if found := compare.Departures(history, now); len(found) > 0 {
			t.Fatalf("a product departs from a history that has it: %v", found)
		}
	}
}

func BenchmarkDepartures(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	var history []*compare.Shape
	for i := range 31 {
		n := night{rng, habits{size: 5000, growth: 1}, i, monday.AddDate(0, 0, i)}
		history = append(history, shapeOf(b, trades[1].product(n), n.at))
	}
	for b.Loop() {
		compare.Departures(history[:30], history[30])
	}
}
