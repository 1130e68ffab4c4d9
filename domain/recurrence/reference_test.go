package recurrence_test

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// face is what a wall clock shows.
type face struct {
	minute, hour, day int
	weekday           time.Weekday
	lastDay           bool
}

var referenceLines = []struct {
	line    string
	matches func(face) bool
}{
	{"0 0 * * *", func(f face) bool { return f.minute == 0 && f.hour == 0 }},
	{"15 2 * * 7", func(f face) bool { return f.minute == 15 && f.hour == 2 && f.weekday == time.Sunday }},
	{"30 23 L * 6", func(f face) bool { return f.minute == 30 && f.hour == 23 && (f.lastDay || f.weekday == time.Saturday) }},
	{"0 9 5,29,31 * *", func(f face) bool { return f.minute == 0 && f.hour == 9 && (f.day == 5 || f.day == 29 || f.day == 31) }},
	{"*/20 0-3,23 * * *", func(f face) bool { return f.minute%20 == 0 && (f.hour <= 3 || f.hour == 23) }},
}

// watchTheClock looks at a wall clock each minute. A line fires when the clock reaches
// or jumps over a matching time that it has not passed before.
func watchTheClock(location *time.Location, from, to time.Time) [][]time.Time {
	wall := func(instant time.Time) int64 {
		_, offset := instant.In(location).Zone()
		return instant.Unix() + int64(offset)
	}

	fired, reached := make([][]time.Time, len(referenceLines)), wall(from)
	for now := from.Add(time.Minute); !now.After(to); now = now.Add(time.Minute) {
		for shown := wall(now); reached < shown; {
			reached += 60
			local := time.Unix(reached, 0).UTC()
			f := face{local.Minute(), local.Hour(), local.Day(), local.Weekday(), local.Add(24*time.Hour).Day() == 1}

			for i, reference := range referenceLines {
				if reference.matches(f) && (fired[i] == nil || fired[i][len(fired[i])-1].Before(now)) {
					fired[i] = append(fired[i], now)
				}
			}
		}
	}
	return fired
}

func TestCronAgreesWithWatchingTheClockForAYear(t *testing.T) {
	for zone, year := range map[calendar.Zone]int{
		"America/New_York":    2028, // a leap year
		"America/Santiago":    2026, // skips midnight
		"America/Havana":      2027, // repeats midnight
		"America/Nuuk":        2027, // skips the hour before midnight
		"America/St_Johns":    2006, // goes back into the day before
		"Australia/Lord_Howe": 2026, // changes by half an hour
		"Pacific/Apia":        2011, // skips a whole day
	} {
		t.Run(string(zone), func(t *testing.T) {
			t.Parallel()
			from := time.Date(year, 1, 1, 12, 0, 0, 0, time.UTC)
			to := from.AddDate(1, 0, 0)

			for i, want := range watchTheClock(zone.Location(), from, to) {
				checkLine(t, referenceLines[i].line, zone, from, to, want)
			}
		})
	}
}

func checkLine(t *testing.T, line string, zone calendar.Zone, from, to time.Time, want []time.Time) {
	t.Helper()
	cron := parse(t, line, zone)

	var got []time.Time
	for next := cron.Next(from); !next.After(to); next = cron.Next(next) {
		got = append(got, next)
	}
	require.Equal(t, want, got, line)

	last, count := cron.Latest(from, to)
	require.Equal(t, want[len(want)-1], last, line)
	require.Len(t, want, count, line)

	// A stretch that starts on an occurrence leaves it out, and one that ends on it or just after counts it.
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		ends := []int{random.IntN(len(want)), random.IntN(len(want))}
		slices.Sort(ends)
		_, count := cron.Latest(want[ends[0]], want[ends[1]].Add(time.Duration(random.IntN(2))*time.Second))
		require.Equal(t, ends[1]-ends[0], count, line)
	}
}

func TestLatestCountsAYearOfMinutesLessTheRepeatedHour(t *testing.T) {
	from := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	to := from.AddDate(1, 0, 0)

	last, count := parse(t, "* * * * *", "America/New_York").Latest(from, to.Add(59*time.Second))
	require.Equal(t, to, last)
	require.Equal(t, 365*24*60-60, count)
}
