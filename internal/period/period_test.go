package period

import (
	"strings"
	"testing"
	"time"
)

var now = time.Date(2024, time.March, 13, 15, 30, 0, 0, time.UTC) // a Wednesday

// show gives each period as its first and last day, and ends a long list with "…".
func show(periods []Period) string {
	var shown []string
	for i, p := range periods {
		if i == 2 {
			return strings.Join(append(shown, "…"), " ")
		}
		first, last := p.From.Format(time.DateOnly), p.To.Add(-1).Format(time.DateOnly)
		if first != last {
			first += ".." + last
		}
		shown = append(shown, first)
	}
	return strings.Join(shown, " ")
}

var named = map[string][]string{
	"2023-10-13": {
		"on 13 October, 2023?", "October 13th 2023", "the 13th of oct 2023", "Oct. 13, 2023", "13-Oct-2023", "2023-10-13", "at 2023-10-13T08:00:00Z",
		"10/13/2023", "13.10.2023", "2023/10/13", "on Friday, October 13, 2023", "13 October last year", "the Friday before October 20, 2023",
		"2023年10月13日发生了什么", "二〇二三年十月十三号", "2023 年 10 月 13 日", "去年10月13日", "在2023-10-13失败",
	},
	"2023-05-06 2023-06-05":                           {"5/6/2023"},
	"2023-10-13 2022-10-13 …":                         {"October 13", "10月13号"},
	"2023-05-01..2023-05-31":                          {"in May 2023", "may 2023", "May of 2023", "last May", "2023-05", "May last year", "2023年5月", "去年五月份"},
	"2023-05-01..2023-05-31 2022-05-01..2022-05-31 …": {"Where did she go in May?", "what broke in may", "五月去了哪里"},
	"2023-05-01..2023-05-07":                          {"the first week of May 2023", "2023年5月第一周"},
	"2023-05-18..2023-05-31":                          {"in the last two weeks of May 2023"},
	"2023-05-27..2023-05-28":                          {"the last weekend of May 2023", "the weekend before 1 June 2023", "the weekend after May 24, 2023"},
	"2023-09-16..2023-09-30":                          {"the second half of September 2023"},
	"2023-10-07..2023-10-08":                          {"the first weekend of October 2023"},
	"2023-05-01..2023-05-10":                          {"early May 2023", "the beginning of May 2023", "2023年5月初"},
	"2023-05-11..2023-05-20":                          {"mid-May 2023", "2023年5月中旬"},
	"2023-08-11..2023-08-15": {
		"between August 11 and August 15 2023", "August 11-15, 2023", "11–15 August 2023", "from 2023-08-11 to 2023-08-15",
		"between 11 and 15 August 2023", "2023年8月11日到15日", "2023年8月11日至8月15日",
	},
	"2004-11-01..2005-02-28":                        {"from November to February 2005", "November 2004 through February", "2004年11月到2005年2月"},
	"2023-11-09..2023-11-15":                        {"the week before 16 November 2023", "last week before 16 November, 2023"},
	"2023-07-25..2023-07-31":                        {"two weeks before August 11, 2023"},
	"2023-01-01..2023-12-31":                        {"in 2023", "last year", "a year ago", "did it start a year ago", "as of 2023", "去年", "2023年的收入"},
	"2019-01-01..2021-12-31":                        {"from 2019 to 2021", "in 2019-2021", "between 2019 and 2021", "2019年到2021年"},
	"2023-06-01..2023-08-31":                        {"last summer", "summer 2023", "the summer of 2023", "去年夏天"},
	"2022-12-01..2023-02-28 2021-12-01..2022-02-28": {"winter 2022"},
	"2023-07-01..2023-09-30":                        {"Q3 2023", "the third quarter of 2023", "2023年第三季度"},
	"2024-01-01..2024-03-13":                        {"since January", "今年1月以来"},
	"2024-03-13":                                    {"today", "this morning", "今天"},
	"2024-03-12":                                    {"Yesterday's run", "last night", "last Tuesday", "on Tuesday", "昨天的任务", "周二", "这周二"},
	"2024-03-11":                                    {"the day before yesterday", "2 days ago", "前天", "两天前"},
	"2024-03-05":                                    {"Tuesday last week", "上周二"},
	"2024-03-08..2024-03-11":                        {"a few days ago", "几天前", "前几天"},
	"2024-03-04..2024-03-10":                        {"last week", "上周", "上个星期"},
	"2024-03-09..2024-03-10":                        {"last weekend", "the past weekend", "this past weekend", "上周末"},
	"2024-02-18..2024-02-24":                        {"3 weeks ago", "three weeks back", "三周前"},
	"2024-02-01..2024-02-29":                        {"last month", "上个月"},
	"2024-04-01..2024-04-30":                        {"next month", "下个月"},
	"2024-01-13..2024-03-13":                        {"past two months", "in the last 2 months", "the past couple of months", "过去两个月", "最近2个月"},
	"2023-03-13..2024-03-13":                        {"in the last year", "近一年"},
	"2024-03-12..2024-03-13":                        {"the last 24 hours", "过去24小时"},
}

var nameless = []string{
	"", "port 9077", "port 2023", "may fail", "v2.10", "CVE-2019-20444", "march on", "2048 bytes", "in 2048 bytes", "after 2000 ms",
	"this may fail", "step 3 may fail", "logging in may fail", "May I ask?", "ask April", "in Spring Boot", "fall back", "a limit of 2000",
	"from 1024 to 2048", "version 2023.1.2", "10.0.1.20", "logs/2023/may", "2023-13-45", "1/2", "the last day of school",
	"a last minute change", "what did she do the next day", "three days a week", "in the past", "every Sunday", "sep 3 times",
	"以前天气很好", "目前年产量", "12345年", "3号线", "加上周围的", "三个月", "每周一次",
}

func TestFind(t *testing.T) {
	for want, queries := range named {
		for _, query := range queries {
			if got := show(Find(query, now)); got != want {
				t.Errorf("Find(%q) = %s, want %s", query, got, want)
			}
			if !Mentioned(query) {
				t.Errorf("Mentioned(%q) is false", query)
			}
		}
	}
}

func TestNoFalseDates(t *testing.T) {
	for _, query := range nameless {
		if got := Find(query, now); got != nil {
			t.Errorf("Find(%q) = %s", query, show(got))
		}
	}
}

func TestFindKeepsToTheZoneAndTheMonth(t *testing.T) {
	late := time.Date(2024, time.March, 31, 23, 0, 0, 0, time.FixedZone("", -8*3600))
	got := Find("last month", late)
	if show(got) != "2024-02-01..2024-02-29" || got[0].From.Location() != late.Location() {
		t.Errorf("last month is %v", got)
	}
}

func TestFindIsBounded(t *testing.T) {
	var log strings.Builder
	for i := range 1000 {
		log.WriteString(now.AddDate(0, 0, i).Format(time.DateOnly) + " ")
	}
	if got := len(Find(log.String(), now)); got != maxPeriods {
		t.Errorf("found %d periods, want %d", got, maxPeriods)
	}
}

func TestMentioned(t *testing.T) {
	for text, want := range map[string]bool{
		"I moved here ages ago.": true, "We met recently": true, "See you Friday!": true, "It opened in March.": true,
		"It may rain, so we march on.": false, "Listen on port 9077": false, "数据库连接超时": false,
	} {
		if Mentioned(text) != want {
			t.Errorf("Mentioned(%q) = %t", text, !want)
		}
	}
}

func TestAsksWhen(t *testing.T) {
	for query, want := range map[string]bool{
		"When did the job fail?": true, "when's the launch": true, "When Ana moved to Oslo?": true, "In which month was it?": true,
		"How long ago was that?": true, "How many days ago did I go?": true, "Do you remember when we met?": true, "他是什么时候去的？": true,
		"What happens when the job fails?": false, "When it fails, what do I do?": false, "How long is it?": false,
		"What time zone is it in?": false, "": false,
	} {
		if AsksWhen(query) != want {
			t.Errorf("AsksWhen(%q) = %t", query, !want)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, queries := range named {
		f.Add(strings.Join(queries, " "))
	}
	f.Fuzz(func(t *testing.T, query string) {
		AsksWhen(query)
		Mentioned(query)
		for _, p := range Find(query, now) {
			if !p.From.Before(p.To) {
				t.Errorf("Find(%q) gives the empty period %v", query, p)
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for b.Loop() {
		Find("Which supplier did we call in the first week of May 2023?", now)
	}
}

func BenchmarkMentioned(b *testing.B) {
	text := strings.Repeat("The weights did not sum to one, so the step was run again with a corrected price file. ", 3)
	for b.Loop() {
		Mentioned(text)
	}
}
