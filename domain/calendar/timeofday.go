package calendar

import (
	"fmt"
	"sort"
	"time"
)

// TimeOfDay is a wall-clock time, in minutes after midnight.
type TimeOfDay int

// ParseTimeOfDay reads a 24-hour time, written as 09:00.
func ParseTimeOfDay(text string) (TimeOfDay, error) {
	clock, err := time.Parse("15:04", text)
	if err != nil {
		return 0, fmt.Errorf("%.20q is not a time of day from 00:00 to 23:59", text)
	}
	return TimeOfDay(clock.Hour()*60 + clock.Minute()), nil
}

// String writes the time as 09:00.
func (t TimeOfDay) String() string { return fmt.Sprintf("%02d:%02d", int(t)/60, int(t)%60) }

// MarshalText writes the time as [TimeOfDay.String] does.
func (t TimeOfDay) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads the time as [ParseTimeOfDay] does.
func (t *TimeOfDay) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTimeOfDay(string(text))
	return err
}

// At is the first instant, in UTC, when the zone's clocks reach a time on this date. A time that
// a clock change skips gives the end of the gap, and one that happens twice gives the first.
// [time.Date] promises neither.
func (d Date) At(at TimeOfDay, zone *time.Location) time.Time {
	offsetAt := func(instant int64) int64 {
		_, offset := time.Unix(instant, 0).In(zone).Zone()
		return int64(offset)
	}

	wall := d.midnightUTC().Unix() + int64(at)*60
	before, after := offsetAt(wall-secondsPerDay), offsetAt(wall+secondsPerDay)
	for _, offset := range [...]int64{before, after} {
		if offsetAt(wall-offset) == offset {
			return time.Unix(wall-offset, 0).UTC()
		}
	}

	// Neither offset shows this time, so the clocks jumped between the two readings of it.
	earliest := wall - after
	wait := sort.Search(int(after-before), func(seconds int) bool {
		return offsetAt(earliest+int64(seconds)) == after
	})
	return time.Unix(earliest+int64(wait), 0).UTC()
}
