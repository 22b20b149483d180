package compare_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

type object = map[string]any

// night is one run of a made-up step. Its habits hold for all the runs of a history.
type night struct {
	*rand.Rand
	habits
	number int
	at     time.Time
}

type habits struct {
	size, growth, dip float64
	quiet             []time.Weekday
	upgrade           int // the night from which there is one more field
}

func (n night) volume() float64 {
	v := n.size * math.Pow(n.growth, float64(n.number)) * n.around(1, 0.06)
	if slices.Contains(n.quiet, n.at.Weekday()) {
		return v * n.dip
	}
	return v
}

func (n night) around(x, spread float64) float64 {
	return math.Round(1000*x*math.Exp(n.NormFloat64()*spread)) / 1000
}

func (n night) pick(words ...string) string { return words[n.IntN(len(words))] }

func (n night) rare(p float64, rare, usual any) any {
	if n.Float64() < p {
		return rare
	}
	return usual
}

func (n night) daysAgo(days int) string { return n.at.AddDate(0, 0, -days).Format(time.DateOnly) }

func rowsOf(count int, row func(i int) object) []object {
	rows := make([]object, count)
	for i := range rows {
		rows[i] = row(i)
	}
	return rows
}

// A fault spoils a product, given the last good one.
type fault func(p, last object)

type trade struct {
	name    string
	product func(night) object // the member "prose", if any, is the product's text
	faults  map[string]fault
}

func set(name string, value any) fault { return func(p, _ object) { p[name] = value } }

func stuck(name string) fault { return func(p, last object) { p[name] = last[name] } }

func inRows(list string, every int, spoil func(row object)) fault {
	return func(p, _ object) {
		for i, row := range p[list].([]object) {
			if i%every == 0 {
				spoil(row)
			}
		}
	}
}

func inProse(spoil func(string) string) fault {
	return func(p, _ object) { p["prose"] = spoil(p["prose"].(string)) }
}

var trades = []trade{
	{"market data", func(n night) object {
		session := 1
		for slices.Contains([]time.Weekday{time.Saturday, time.Sunday}, n.at.AddDate(0, 0, -session).Weekday()) {
			session++
		}
		market := n.NormFloat64() * 0.01
		return object{"session": n.daysAgo(session), "unit": "GBp", "pnl": n.NormFloat64() * n.size, "request": fmt.Sprintf("%08x", n.Uint32()),
			"quotes": rowsOf(40, func(i int) object {
				return object{"ticker": fmt.Sprintf("T%c%c", 'A'+i/9, 'A'+i%9), "close": n.around(float64(50+20*i), 0.02),
					"return": market + n.NormFloat64()*0.01, "weight": 0.025, "volume": int(n.around(1e5, 1.2))}
			})}
	}, map[string]fault{
		"pence to pounds": inRows("quotes", 1, func(r object) { r["close"] = r["close"].(float64) / 100 }),
		"other unit":      set("unit", "GBP"),
		"zero prices":     inRows("quotes", 3, func(r object) { r["close"] = 0 }),
		"negated prices":  inRows("quotes", 1, func(r object) { r["close"] = -r["close"].(float64) }),
		"lost column":     inRows("quotes", 1, func(r object) { delete(r, "volume") }),
		"old quotes":      stuck("quotes"),
		"date form":       set("session", "03/04/2031"),
		"rows twice":      func(p, _ object) { p["quotes"] = slices.Repeat(p["quotes"].([]object), 2) },
	}},
	{"shop orders", func(n night) object {
		count := 12 + int(n.volume()/n.size*60)
		p := object{"exported": n.at.Add(-time.Duration(n.IntN(900)) * time.Second).Format(time.RFC3339), "revenue": fmt.Sprintf("%.2f", n.volume()),
			"refunds": n.IntN(3) * n.IntN(3), "took_ms": int(n.around(800, 1)), "best_seller": n.pick("mug", "mug", "lamp", "rug", "desk lamp"),
			"orders": rowsOf(count, func(i int) object {
				return object{"order_id": n.number*1000 + i, "total": n.around(40, 0.7), "coupon": n.rare(0.2, "SPRING", nil),
					"country": n.pick("DE", "FR", "NL", "ES"), "email": fmt.Sprintf("c%d@example.com", n.IntN(1e6)), "paid": n.rare(0.03, false, true)}
			})}
		if n.number >= n.upgrade {
			p["channel"] = "web"
		}
		return p
	}, map[string]fault{
		"failed join":   inRows("orders", 2, func(r object) { r["country"] = nil }),
		"blank emails":  inRows("orders", 2, func(r object) { r["email"] = "" }),
		"cents":         inRows("orders", 1, func(r object) { r["total"] = r["total"].(float64) * 100 }),
		"country names": inRows("orders", 1, func(r object) { r["country"] = "Germany" }),
		"none paid":     inRows("orders", 1, func(r object) { r["paid"] = false }),
		"first page":    func(p, _ object) { p["orders"] = p["orders"].([]object)[:2] },
		"no revenue":    set("revenue", "NaN"),
		"old export":    stuck("exported"),
	}},
	{"weather stations", func(n night) object {
		stations, cities := object{}, object{}
		for range 30 {
			stations[fmt.Sprintf("st-%05d", n.IntN(1e5))] = object{"celsius": 3 + 4*n.NormFloat64(), "hpa": n.around(1010, 0.01)}
			cities[n.pick("Oslo", "Bern", "Riga", "Graz", "Lyon")+n.pick(" north", " south", " east", " west")] = n.around(60, 0.2)
		}
		return object{"stations": stations, "humidity": cities, "rain_mm": n.rare(0.5, 0, n.around(3, 1)), "low": math.Round(2 + 4*n.NormFloat64()),
			"observed": n.at.Unix() - int64(n.IntN(600)), "calibrated": true, "gust": n.ExpFloat64() * 9}
	}, map[string]fault{
		"kelvin": func(p, _ object) {
			for _, s := range p["stations"].(object) {
				s.(object)["celsius"] = s.(object)["celsius"].(float64) + 273.15
			}
		},
		"no stations":  set("stations", object{}),
		"stuck clock":  stuck("observed"),
		"uncalibrated": set("calibrated", false),
		"error added":  set("error", "the gateway timed out"),
	}},
	{"model training", func(n night) object {
		return object{"model": "ranker-v3", "seed": n.IntN(1e6), "commit": fmt.Sprintf("%07x", n.IntN(1<<28)),
			"eval":   object{"auc": n.around(0.91, 0.005), "loss": n.around(0.3, 0.08), "examples": int(n.volume())},
			"epochs": 8 + n.IntN(8), "rate": 0.001, "drift_p": n.Float64(), "warnings": n.rare(0.3, []string{"slow disk"}, []string{})}
	}, map[string]fault{
		"coin toss":   func(p, _ object) { p["eval"].(object)["auc"] = 0.502 },
		"few rows":    func(p, _ object) { p["eval"].(object)["examples"] = p["eval"].(object)["examples"].(int) / 20 },
		"wrapped":     func(p, _ object) { p["eval"] = []any{p["eval"]} },
		"other model": set("model", "ranker-v2"),
		"other rate":  set("rate", 0.0012),
	}},
	{"loader's log", func(n night) object {
		return object{"prose": fmt.Sprintf("Imported %d claims for %s in %.1fs; %d rejected. Batch %08x.",
			int(n.volume()), n.daysAgo(1), n.around(20, 0.8), n.IntN(4), n.Uint32())}
	}, map[string]fault{
		"none imported": inProse(func(s string) string { return "Imported 0" + s[strings.Index(s, " claims"):] }),
		"many imported": inProse(func(s string) string { return strings.Replace(s, " claims", "00 claims", 1) }),
		"login page":    set("prose", "<html><body>Please sign in to go on with your work</body></html>"),
		"replayed":      stuck("prose"),
		"silent":        set("prose", ""),
	}},
	{"written digest", func(n night) object {
		var text strings.Builder
		for range int(n.around(12, 0.25)) {
			fmt.Fprintf(&text, "%s %s %d %s. ", n.pick("The council", "A supplier", "Our team", "One reader"),
				n.pick("reported", "expects", "counted", "denied"), int(n.around(50, 2)), n.pick("delays", "new homes", "complaints", "visits"))
		}
		return object{"prose": text.String(), "mood": n.pick("calm", "mixed", "tense"), "topics": []string{n.pick("roads", "schools"), n.pick("tax", "parks", "water")}}
	}, map[string]fault{
		"refusal":  set("prose", "I cannot help."),
		"fenced":   inProse(func(s string) string { return "```\n" + s + "\n```" }),
		"language": set("prose", strings.Repeat("市议会报告了新的延误。", 40)),
		"cached":   stuck("prose"),
	}},
}
