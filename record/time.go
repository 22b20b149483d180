package record

import (
	"strings"
	"time"
)

// Time is an instant in UTC, to the microsecond. The zero Time is an absent one.
type Time struct {
	micros   int64
	set      bool
	dateOnly bool
}

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly}

// TimeOf converts t.
func TimeOf(t time.Time) Time { return Micros(t.UnixMicro()) }

// Micros gives the Time that many microseconds after the Unix epoch.
func Micros(micros int64) Time { return Time{micros: micros, set: true} }

// ParseTime reads RFC 3339. No zone means UTC, and a date alone is that day's start.
func ParseTime(text string) (Time, error) {
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range timeLayouts {
		// A zone can carry a time into a year that RFC 3339 cannot write.
		if t, err := time.Parse(layout, text); err == nil && t.UTC().Year() >= 0 && t.UTC().Year() <= 9999 {
			return Time{t.UnixMicro(), true, layout == time.DateOnly}, nil
		}
	}
	return Time{}, Invalid("", "is not a time; write it as 2027-01-02T15:04:05Z or 2027-01-02")
}

// IsZero reports whether t is absent.
func (t Time) IsZero() bool { return !t.set }

// Micros gives the microseconds since the Unix epoch.
func (t Time) Micros() int64 { return t.micros }

// Std converts t.
func (t Time) Std() time.Time { return time.UnixMicro(t.micros).UTC() }

// Date gives the day alone.
func (t Time) Date() string { return t.Std().Format(time.DateOnly) }

// End gives the last instant of the day for a date alone, and else t.
func (t Time) End() Time {
	if t.dateOnly {
		return Micros(t.micros + (24 * time.Hour).Microseconds() - 1)
	}
	return t
}

// After reports whether both times are present and t is the later.
func (t Time) After(u Time) bool { return t.set && u.set && t.micros > u.micros }

// Reached reports whether both times are present and t has come by now.
func (t Time) Reached(now Time) bool { return t.set && now.set && t.micros <= now.micros }

func (t Time) String() string {
	if t.dateOnly {
		return t.Date()
	}
	return t.Std().Format(time.RFC3339Nano)
}

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Time) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTime(string(text))
	return err
}
