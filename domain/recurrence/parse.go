package recurrence

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/tranche-billing/tranche/domain/calendar"
)

const maxLineBytes = 255

// The positions of a line's fields.
const (
	dayField     = 2
	weekdayField = 4
	fieldCount   = 5
)

// Parse reads a five-field cron line, or a descriptor such as @monthly. L is a month's last day,
// and 7 is Sunday. The empty zone is UTC. The error says why a line is refused.
func Parse(line string, zone calendar.Zone) (Cron, error) {
	if _, err := calendar.ParseZone(string(zone)); err != nil && zone != "" {
		return Cron{}, err
	}
	if len(line) > maxLineBytes {
		return Cron{}, fmt.Errorf("the line is longer than %d characters", maxLineBytes)
	}

	fields := strings.Fields(strings.ToLower(line))
	if err := checkShape(fields); err != nil {
		return Cron{}, err
	}

	var lastDay, onlyLastDay bool
	if len(fields) == fieldCount {
		days := strings.Split(fields[dayField], ",")
		lastDay = slices.Contains(days, "l")
		days = slices.DeleteFunc(days, func(day string) bool { return day == "l" })
		if onlyLastDay = len(days) == 0; onlyLastDay {
			days = []string{"31"} // It marks the field as restricted, and is cleared below.
		}
		fields[dayField] = strings.Join(days, ",")
		fields[weekdayField] = sevenAsSunday(fields[weekdayField])
	}

	spec, err := parseStandard(strings.Join(fields, " "))
	if err != nil {
		return Cron{}, err
	}
	if onlyLastDay {
		spec.Dom = 0
	}

	parsed := fromSpec(spec, zone, lastDay)
	if parsed.Next(time.Time{}).IsZero() {
		return Cron{}, errors.New("the line never fires: none of its months has any of its days")
	}
	return parsed, nil
}

// checkShape refuses what the library would panic on, misread, or refuse without saying why.
func checkShape(fields []string) error {
	const layout = "minute, hour, day of month, month and day of week, as in 0 9 1 * *"

	switch {
	case len(fields) == 0:
		return errors.New("the line is empty: give " + layout)
	case strings.Contains(fields[0], "="):
		return errors.New("a line cannot carry a TZ= prefix: give the zone as time_zone")
	case fields[0] == "@every":
		return errors.New("@every has no fixed times: write the line as " + layout + ", or make a plan with an interval")
	case strings.HasPrefix(fields[0], "@"):
		return nil
	case len(fields) > fieldCount:
		return errors.New("a line has five fields and no seconds, so that it fires at most once a minute: give " + layout)
	case len(fields) < fieldCount:
		return errors.New("a line has five fields: give " + layout)
	}

	for _, field := range fields {
		if slices.Contains(strings.Split(field, ","), "") || strings.Contains(field, "*-") || strings.Contains(field, "?-") {
			return fmt.Errorf("%q is not a list of values and ranges", field)
		}
	}
	if strings.ContainsAny(fields[weekdayField], "#l") || strings.Contains(fields[dayField], "w") {
		return errors.New("the marks W and # are not supported, and L only as a day of the month")
	}
	return nil
}

func parseStandard(line string) (*cron.SpecSchedule, error) {
	schedule, err := cron.ParseStandard(line)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ": strconv.")
		return nil, errors.New(strings.Replace(reason, "failed to parse int from", "not a value for its field:", 1))
	}

	spec, ok := schedule.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("the line has no fixed times")
	}
	return spec, nil
}

// sevenAsSunday rewrites the weekdays 7, 5-7 and fri-sun in the library's terms, where Sunday is only 0.
func sevenAsSunday(field string) string {
	items := strings.Split(field, ",")
	for i, item := range items {
		span, stepText, stepped := strings.Cut(item, "/")
		low, high, _ := strings.Cut(span, "-")
		if !stepped {
			stepText = "1"
		}

		switch {
		case item == "7" || item == "7-7":
			items[i] = "0"
		case high == "7" || high == "sun" && low != "sun" && low != "0":
			toSaturday := low + "-6/" + stepText
			spec, err := parseStandard("* * * * " + toSaturday)
			if err != nil {
				continue // The whole line's error will name it as it was written.
			}
			items[i] = toSaturday
			if step, _ := strconv.Atoi(stepText); setOf(spec.Dow).highest()+step == 7 {
				items[i] += ",0"
			}
		}
	}
	return strings.Join(items, ",")
}

func fromSpec(spec *cron.SpecSchedule, zone calendar.Zone, lastDay bool) Cron {
	parsed := Cron{
		zone:      zone,
		minutes:   setOf(spec.Minute),
		hours:     setOf(spec.Hour),
		days:      setOf(spec.Dom),
		months:    setOf(spec.Month),
		weekdays:  setOf(spec.Dow),
		lastDay:   lastDay,
		eitherDay: spec.Dom&star == 0 && spec.Dow&star == 0,
	}

	minutes := parsed.minutes.values()
	for _, hour := range parsed.hours.values() {
		for _, minute := range minutes {
			parsed.times = append(parsed.times, calendar.TimeOfDay(hour*60+minute))
		}
	}
	return parsed
}
