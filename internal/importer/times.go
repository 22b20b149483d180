package importer

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dossier/dossier/record"
)

var (
	epoch     = regexp.MustCompile(`^(\d{9,10})(?:\.(\d+)|(\d{3}|\d{6}|\d{9}))?$`)
	timeOfDay = regexp.MustCompile(`(?:^|[ ,T]+|,? at )(\d{1,2}:\d\d.*)$`)
	ornaments = regexp.MustCompile(`(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |(\d)(?:st|nd|rd|th)\b`)
	dateMarks = strings.NewReplacer("/", " ", "-", " ", ".", " ", ",", " ", "年", " ", "月", " ", "日", " ")

	plainDates   = []string{"2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan 06"}
	dayFirst     = []string{"2 1 2006", "2 1 06"}
	monthFirst   = []string{"1 2 2006", "1 2 06"}
	clockLayouts = []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "15:04Z0700"}
)

// readTime also joins a date and a time of day that have a column each.
func (r *reading) readTime(row *row, d *draft) (err error) {
	c := row.use(r.names("time")...)
	text := c.text()
	if text == "" {
		return nil
	}
	if at := timeOfDay.FindStringIndex(text); at != nil && at[0] == 0 {
		text = row.use("date", "day").text() + " " + text
	}
	if d.Time, err = r.parseTime(text); err != nil {
		return fmt.Errorf("%s %w, or take none with --field time=", c.name, err)
	}
	return nil
}

func (r *reading) readExpiry(c *cell, d *draft) (err error) {
	if c.text() == "" {
		return nil
	}
	if d.Expires, err = r.parseTime(c.text()); err != nil {
		return fmt.Errorf("%s %w", c.name, err)
	}
	if c.key == "expirationdate" {
		d.Expires = d.Expires.End() // mem0 keeps a memory through that day
	}
	return nil
}

// parseTime reads a time as programs, spreadsheets and people write it. No zone means UTC.
func (o Options) parseTime(text string) (record.Time, error) {
	text = strings.Join(strings.Fields(text), " ")
	if t, err := record.ParseTime(text); err == nil {
		return t, nil
	}
	if m := epoch.FindStringSubmatch(text); m != nil {
		micros, err := strconv.ParseInt(m[1]+(m[2] + m[3] + "000000")[:6], 10, 64)
		return record.Micros(micros), err
	}
	date, clock := text, "0:00"
	if at := timeOfDay.FindStringSubmatchIndex(text); at != nil {
		date, clock = text[:at[0]], text[at[2]:]
	}
	day, err := o.parseDate(date)
	if err != nil {
		return record.Time{}, err
	}
	at, ok := parseAny(clockLayouts, strings.NewReplacer(" ", "", "UTC", "", "GMT", "").Replace(strings.ToUpper(clock)))
	if !ok {
		return record.Time{}, errors.New("has a time of day or a zone that is not clear; write it as 15:04:05 or 15:04:05+01:00")
	}
	return record.TimeOf(day.Add(at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)))), nil
}

func (o Options) parseDate(text string) (time.Time, error) {
	bare := strings.Join(strings.Fields(dateMarks.Replace(ornaments.ReplaceAllString(text, "$1"))), " ")
	if day, ok := parseAny(plainDates, bare); ok {
		return day, nil
	}
	dmy, isDMY := parseAny(dayFirst, bare)
	mdy, isMDY := parseAny(monthFirst, bare)
	// Where dates have dots, the day comes first.
	isDMY, isMDY = isDMY && o.Dates != "mdy", isMDY && (o.Dates == "mdy" || o.Dates != "dmy" && !strings.Contains(text, "."))
	switch {
	case isDMY && isMDY && !dmy.Equal(mdy):
		return dmy, fmt.Errorf("is %s, which may be %s or %s; give --dates dmy or --dates mdy", text, dmy.Format("2 January"), mdy.Format("2 January"))
	case isDMY:
		return dmy, nil
	case isMDY:
		return mdy, nil
	}
	order := map[string]string{"dmy": " with the day first", "mdy": " with the month first"}[o.Dates]
	return dmy, errors.New("is not a date" + order + "; write it as 2027-01-02 or 2027-01-02 15:04")
}

func parseAny(layouts []string, text string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
