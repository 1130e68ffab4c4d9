package recurrence_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/recurrence"
)

func parse(tb testing.TB, line string, zone calendar.Zone) recurrence.Cron {
	tb.Helper()
	cron, err := recurrence.Parse(line, zone)
	require.NoError(tb, err, line)
	return cron
}

func TestKnownOccurrences(t *testing.T) {
	const layout = "2006-01-02T15:04"

	// Each series is in UTC, and starts with the instant to look after.
	for name, c := range map[string]struct {
		line   string
		zone   calendar.Zone
		series string
	}{
		"gap":              {"30 2 * * *", "America/New_York", "2026-03-07T12:00 2026-03-08T07:00 2026-03-09T06:30"},
		"overlap":          {"30 1 * * *", "America/New_York", "2026-10-31T12:00 2026-11-01T05:30 2026-11-02T06:30"},
		"inside a repeat":  {"30 1 * * *", "America/New_York", "2026-11-01T06:10 2026-11-02T06:30"},
		"skipped midnight": {"0 9 5 * *", "America/Santiago", "2026-09-05T13:00 2026-10-05T12:00"},
		"no leap in 2100":  {"0 0 29 2 *", "", "2096-02-29T00:00 2104-02-29T00:00"},
		"short months":     {"0 0 31 * *", "", "2027-01-31T00:00 2027-03-31T00:00 2027-05-31T00:00"},
		"last day":         {"0 0 L * *", "", "2028-01-31T00:00 2028-02-29T00:00 2028-03-31T00:00"},
		"the end of dates": {"@yearly", "", "2199-06-01T00:00 2200-01-01T00:00 0001-01-01T00:00"},
	} {
		cron, series := parse(t, c.line, c.zone), strings.Fields(c.series)
		after, err := time.Parse(layout, series[0])
		require.NoError(t, err)

		for _, want := range series[1:] {
			after = cron.Next(after)
			assert.Equal(t, want, after.Format(layout), name)
		}
	}
}

func TestBadLinesAreRefusedWithTheCause(t *testing.T) {
	for line, cause := range map[string]string{
		" ":                       "empty",
		"0 0 30 2 *":              "never fires",
		"0 0 31 4,6 *":            "never fires",
		", * * * *":               "not a list",
		"*-5 * * * *":             "not a list",
		"TZ=UTC":                  "time_zone",
		"CRON_TZ=UTC 0 9 * * *":   "time_zone",
		"* * * * * *":             "once a minute",
		"0 9 * *":                 "five fields",
		"@every 1s":               "no fixed times",
		"@reboot":                 "descriptor",
		"60 * * * *":              "above maximum",
		"0 9 * * 8":               "above maximum",
		"*/0 * * * *":             "positive",
		"0 9 * * fri-mon":         "beyond end",
		"0 9 * * 1#2":             "not supported",
		"0 noon * * *":            "not a value for its field: noon",
		strings.Repeat("1,", 200): "longer than",
	} {
		_, err := recurrence.Parse(line, calendar.UTC)
		assert.ErrorContains(t, err, cause, line)
	}

	_, err := recurrence.Parse("@daily", "Mars/Base")
	assert.ErrorContains(t, err, "IANA")
}

func TestLinesAreDescribedInEnglish(t *testing.T) {
	for line, want := range map[string]string{
		"0 9 1 * *":         "At 09:00 on the 1st of every month",
		"@Monthly":          "At 00:00 on the 1st of every month",
		"0 9,17 15,L * *":   "At 09:00 and 17:00 on the 15th and last day of every month",
		"0 9 L 3,6,9,12 *":  "At 09:00 on the last day of March, June, September and December",
		"30 8 * * MON-FRI":  "At 08:30 every Monday to Friday",
		"0 9 * * 7":         "At 09:00 every Sunday",
		"0 9 * * fri-sun":   "At 09:00 every Sunday, Friday and Saturday",
		"0 9 * * 1-7/3":     "At 09:00 every Sunday, Monday and Thursday",
		"0 9 * * 2-7/3":     "At 09:00 every Tuesday and Friday",
		"0 9 13 * 5":        "At 09:00 on the 13th of every month, and also every Friday",
		"0 9 1-31 6-8 5":    "At 09:00 every day in June to August",
		"* * * * *":         "Every minute, every day",
		"* 9 * * *":         "Every minute of hour 9, every day",
		"*/5 * * * *":       "Every 5 minutes, every day",
		"*/15 9-17 * * 1-5": "Every 15 minutes of hours 9 to 17, every Monday to Friday",
		"*/25 * 2,23 * *":   "At minutes 0, 25 and 50 of every hour, on the 2nd and 23rd of every month",
		"@hourly":           "At minute 0 of every hour, every day",
	} {
		assert.Equal(t, want+" (Europe/Paris).", parse(t, line, "Europe/Paris").Describe())
	}
}

func TestSurprisingLinesAreWarnedOf(t *testing.T) {
	for line, want := range map[string]string{
		"0 9 31 * *": "The 31st is skipped in February, April, June, September and November.",
		"0 9 30 * *": "The 30th is skipped in February.",
		"0 9 29 * *": "except in leap years",
		"0 9 13 * 5": "either matches",
		"0 9 L * 5":  "either matches",
	} {
		warnings := parse(t, line, "").Warnings()
		require.Len(t, warnings, 1, line)
		assert.Contains(t, warnings[0], want)
	}

	for _, line := range []string{"0 9 28 * *", "0 9 L * *", "0 9 31 1,3 *", "0 9 * * 5"} {
		assert.Empty(t, parse(t, line, "").Warnings(), line)
	}
}

func FuzzParse(f *testing.F) {
	for _, line := range []string{"0 9 1,L * 5-7/2", "TZ=UTC", "@every 1h", "@daily", "*/7 ? 29 feb sun"} {
		f.Add(line)
	}

	f.Fuzz(func(t *testing.T, line string) {
		cron, err := recurrence.Parse(line, "America/Santiago")
		if err != nil {
			return
		}

		now := time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
		next := cron.Next(now)
		last, count := cron.Latest(now, next)
		assert.Equal(t, next, last)
		assert.Equal(t, 1, count)
		assert.NotContains(t, cron.Describe(), "  ")
	})
}

func BenchmarkLatestOverAYearOfMinutes(b *testing.B) {
	cron, from := parse(b, "* * * * *", "America/New_York"), time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	for b.Loop() {
		cron.Latest(from, from.AddDate(1, 0, 0))
	}
}
