package calendar

import (
	"fmt"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/ecb"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/us"
)

// Roll says where a date goes when banks are closed on it. The empty roll leaves it alone.
type Roll string

// The rolls.
const (
	Following         Roll = "following"          // the next business day
	Preceding         Roll = "preceding"          // the business day before
	ModifiedFollowing Roll = "modified_following" // the next, unless that is in another month
)

// ParseRoll reads a roll's name, which may be empty.
func ParseRoll(text string) (Roll, error) {
	switch roll := Roll(text); roll {
	case "", Following, Preceding, ModifiedFollowing:
		return roll, nil
	default:
		return "", fmt.Errorf("%.30q is not following, preceding or modified_following", text)
	}
}

// Calendar names the days on which banks are closed. The empty calendar is [Weekends].
type Calendar string

// The calendars. Each is closed on Saturdays and Sundays.
const (
	Weekends Calendar = "weekends"
	USFed    Calendar = "us-fed" // the Federal Reserve, and so ACH
	Target   Calendar = "target" // the euro area's TARGET system, and so SEPA
	GB       Calendar = "gb"     // England and Wales, and so Bacs
)

var holidays = map[Calendar][]*cal.Holiday{
	"":       nil,
	Weekends: nil,
	USFed:    federalReserveHolidays(),
	Target:   ecb.Holidays,
	GB:       gb.Holidays,
}

// federalReserveHolidays differ from the government's: the Fed stays open on the Friday before a Saturday holiday.
func federalReserveHolidays() []*cal.Holiday {
	sundayToMonday := &cal.Holiday{Observed: []cal.AltDay{{Day: time.Sunday, Offset: 1}}}
	days := make([]*cal.Holiday, len(us.Holidays))
	for i, holiday := range us.Holidays {
		days[i] = holiday.Clone(sundayToMonday)
	}
	return days
}

// ParseCalendar reads a calendar's name, which may be empty.
func ParseCalendar(text string) (Calendar, error) {
	if _, known := holidays[Calendar(text)]; !known {
		return "", fmt.Errorf("%.30q is not weekends, us-fed, target or gb", text)
	}
	return Calendar(text), nil
}

// IsOpen reports whether a date is a business day.
func (c Calendar) IsOpen(date Date) bool {
	if weekday := date.Weekday(); weekday == time.Saturday || weekday == time.Sunday {
		return false
	}

	year, _, _ := date.YearMonthDay()
	for _, holiday := range holidays[c] {
		if _, observed := holiday.Calc(year); NewDate(observed.Date()) == date {
			return false
		}
	}
	return true
}

// Roll moves a date to a business day. One that is a business day already stays.
func (c Calendar) Roll(date Date, roll Roll) Date {
	switch roll {
	case Following:
		return c.firstOpen(date, 1)
	case Preceding:
		return c.firstOpen(date, -1)
	case ModifiedFollowing:
		if next := c.firstOpen(date, 1); next <= date.EndOfMonth() {
			return next
		}
		return c.firstOpen(date, -1)
	default:
		return date
	}
}

func (c Calendar) firstOpen(date Date, step int) Date {
	for !c.IsOpen(date) {
		date = date.AddDays(step)
	}
	return date
}
