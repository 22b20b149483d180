package period

import (
	"fmt"
	"iter"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// Chinese expressions are put into English, so that the calendar's rules are written once.

const (
	numeral = `[0-9０-９〇零一二两三四五六七八九十]`
	amount  = `(` + numeral + `{1,4}|几|半) ?个?多?(分钟|小时|天|日|周|星期|礼拜|月|季度|年)`
	// starters are the characters that a rule can start with.
	starters = "0123456789０１２３４５６７８９〇零一二两三四五六七八九十几半昨今明前后去上下本这过最近周星礼春夏秋冬第"
	// decoys are words whose last character would start a rule: 以前天气 has no 前天.
	decoys = "以前 之前 目前 当前 提前 从前 此前 如今 至今 之后 以后 然后 最后 随后 以上 加上 马上 晚上 早上 以下 一下 日本 基本 成本 版本 说明 证明 表明 过去 失去 每周 每星 附近 将近 接近"
)

var glossary = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"前天": "2 days ago", "昨天": "yesterday", "昨日": "yesterday", "昨晚": "yesterday", "今天": "today", "今日": "today",
		"今晚": "today", "今早": "today", "明天": "tomorrow", "后天": "the day after tomorrow",
		"上": "last", "本": "this", "这": "this", "下": "next",
		"分钟": "minutes", "小时": "hours", "天": "days", "日": "days", "周": "week", "星期": "week", "礼拜": "week",
		"周末": "weekend", "月": "month", "季度": "quarter", "年": "year",
		"春": "spring", "夏": "summer", "秋": "autumn", "冬": "winter",
		"初": "early", "上旬": "early", "中旬": "mid", "下旬": "late", "底": "late", "末": "late",
		"上半年": "first 6 months of", "下半年": "last 6 months of", "最后一周": "last week of",
	}
})

// rule puts the groups m of a match into English; "" if they are no time after all.
type rule struct {
	pattern *regexp.Regexp
	english func(m []string, thisYear int) string
}

var rules = sync.OnceValue(func() []rule {
	gloss := glossary()
	start := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)`) }
	return []rule{
		{start(`[前昨今明后]天|[昨今][日晚]|今早`), func(m []string, _ int) string { return gloss[m[0]] }},
		{start(amount + `[以之]?前`), func(m []string, _ int) string { return englishAmount(m[1], m[2]) + " ago" }},
		{start(`(?:过去|最近|近|这)的? ?` + amount), func(m []string, _ int) string { return "past " + englishAmount(m[1], m[2]) }},
		{start(`前(几|两)(天|周)`), func(m []string, _ int) string { return "few " + gloss[m[2]] + " ago" }},
		{start(`上上个?(周|星期|礼拜|月)`), func(m []string, _ int) string { return "2 " + gloss[m[1]] + " ago" }},
		{start(`(?:([上本这下])个?)?(?:周|星期|礼拜)([一二三四五六日天])`), englishWeekday},
		{start(`([上本这下])个?(周末|周|星期|礼拜|月|季度)(初|底|末)?`), func(m []string, _ int) string { return gloss[m[3]] + " " + gloss[m[1]] + " " + gloss[m[2]] }},
		{start(`(?:(` + numeral + `{4}|[前去今明]) ?年的? ?)?(?:(` + numeral + `{1,2}) ?月份?的? ?(?:(` + numeral + `{1,3}) ?[日号]?(?:[到至-](` + numeral + `{1,3}))?[日号])?` +
			`|([春夏秋冬])[天季]|第?([一二三四1-4])季度)?(?:第([一二三四1-4])周|(最后一周|[上下]半年|[上中下]旬|初|底|末))?`), englishDate},
	}
})

// translate yields the English for each Chinese time expression in text.
func translate(text string, thisYear int) iter.Seq[string] {
	return func(yield func(string) bool) {
		done := 0
		for i, r := range text {
			if i < done || !isTimeCharacter(r) {
				continue
			}
			// Every expression has such a character among its first few.
			for done = max(done, i-len("过去的二十四个")); done <= i; {
				english, size := translateSpan(text, done, thisYear)
				if english != "" && !yield(english) {
					return
				}
				done += max(size, 1)
			}
		}
	}
}

func isTimeCharacter(r rune) bool {
	switch r {
	case '年', '月', '日', '天', '周', '期', '拜', '季', '晚', '早', '时', '钟':
		return true
	}
	return false
}

// translateSpan translates the expression, or range of two, at text[at].
func translateSpan(text string, at, thisYear int) (english string, size int) {
	first, width := utf8.DecodeRuneInString(text[at:])
	if first == utf8.RuneError || !strings.ContainsRune(starters, first) {
		return "", width
	}
	if before, n := utf8.DecodeLastRuneInString(text[:at]); numeralValue(before) >= 0 && numeralValue(first) >= 0 ||
		n > 1 && strings.Contains(decoys, text[at-n:at+width]) {
		return "", width
	}
	english, size = translatePoint(text[at:], thisYear)
	for _, link := range [...]string{"到", "至", "-", "~"} {
		if rest, ok := strings.CutPrefix(text[at+size:], link); ok && english != "" {
			if end, n := translatePoint(rest, thisYear); end != "" {
				return "from " + strings.TrimPrefix(english, "in ") + " until " + strings.TrimPrefix(end, "in "), size + len(link) + n
			}
		}
	}
	if strings.HasPrefix(text[at+size:], "以来") && english != "" {
		english = "since " + strings.TrimPrefix(english, "in ")
	}
	return english, size
}

func translatePoint(text string, thisYear int) (english string, size int) {
	text = text[:min(len(text), 96)]
	for _, rule := range rules() {
		if m := rule.pattern.FindStringSubmatch(text); m != nil {
			return rule.english(m, thisYear), len(m[0])
		}
	}
	return "", 0
}

func englishAmount(count, unit string) string {
	switch {
	case count == "几":
		return "few " + glossary()[unit]
	case count == "半":
		return map[string]string{"年": "6 months", "月": "15 days", "天": "12 hours", "小时": "30 minutes"}[unit]
	case unit == "年" && readNumeral(count) >= 1000: // "before 2020", not "2020 years ago"
		return fmt.Sprint("before ", readNumeral(count))
	}
	return fmt.Sprint(readNumeral(count), " ", glossary()[unit])
}

func englishWeekday(m []string, _ int) string {
	first, _ := utf8.DecodeRuneInString(m[2])
	name := time.Weekday(max(numeralValue(first), 0)).String()
	if m[1] == "" {
		return "on " + name
	}
	return name + " " + glossary()[m[1]] + " week"
}

func englishDate(m []string, thisYear int) string {
	y, name, first, last, season, nthQuarter, nthWeek, part := m[1], readNumeral(m[2]), m[3], m[4], m[5], m[6], m[7], m[8]
	english := ""
	switch {
	case name > 12:
		return ""
	case last != "":
		english = fmt.Sprint(time.Month(name), " ", readNumeral(first), " to ", readNumeral(last))
	case first != "":
		english = fmt.Sprint(time.Month(name), " ", readNumeral(first))
	case name > 0:
		english = time.Month(name).String()
	case season != "":
		english = glossary()[season]
	case nthQuarter != "":
		english = fmt.Sprint("Q", readNumeral(nthQuarter))
	case y == "":
		return ""
	}
	if i := strings.Index("前去今明", y); y != "" && i >= 0 {
		english += fmt.Sprint(" ", thisYear+i/len("前")-2)
	} else if y != "" {
		english += fmt.Sprint(" ", readNumeral(y))
	}
	if nthWeek != "" {
		return fmt.Sprint("in ", readNumeral(nthWeek), "th week of ", english)
	}
	return "in " + glossary()[part] + " " + english
}
