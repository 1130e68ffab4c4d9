package typed

import (
	"regexp"
	"strings"
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// clock is the time that may follow a date.
type clock struct {
	at      calendar.TimeOfDay
	seconds time.Duration
	zone    *time.Location // nil if none is written
}

var clockPattern = regexp.MustCompile(
	`^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)? ?([ap]m)? ?(z|utc|gmt)?(?: ?([+-])([01]\d)(?::?([0-5]\d))?)?$`)

// splitClock parts a date from the time after it, and puts both in lower case.
func splitClock(text string) (date, clock string) {
	if len(text) > maxBytes {
		return "", ""
	}
	text = strings.ToLower(plain(text))

	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, ""
	}
	date = strings.TrimRight(text[:colon], digits)
	return strings.TrimSpace(strings.TrimSuffix(date, "t")), text[len(date):]
}

func parseClock(text string) (clock, bool) {
	if text == "" {
		return clock{}, true
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return clock{}, false
	}

	hour, half, named, sign := small(parts[1]), parts[4], parts[5], parts[6]
	switch {
	case hour > 23 || half != "" && hour > 12:
		return clock{}, false
	case half == "am":
		hour %= 12
	case half == "pm":
		hour = hour%12 + 12
	}

	parsed := clock{at: calendar.TimeOfDay(hour*60 + small(parts[2])), seconds: time.Duration(small(parts[3])) * time.Second}
	if named != "" || sign != "" {
		offset := small(parts[7])*60*60 + small(parts[8])*60
		if sign == "-" {
			offset = -offset
		}
		parsed.zone = time.FixedZone("", offset)
	}
	return parsed, true
}
