package terms

import (
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
)

// DefaultAt is the local time of collection where a plan names none: 09:00.
const DefaultAt calendar.TimeOfDay = 9 * 60

// Timing turns due dates into the instants at which they are collected.
type Timing struct {
	Zone     calendar.Zone      `json:"time_zone,omitempty"`
	At       calendar.TimeOfDay `json:"at"`
	Roll     calendar.Roll      `json:"roll,omitempty"`
	Calendar calendar.Calendar  `json:"calendar,omitempty"`
}

// CollectAt is the first charge time for a due date, in UTC, after any business-day roll.
func (t Timing) CollectAt(due calendar.Date) time.Time {
	return t.Calendar.Roll(due, t.Roll).At(t.At, t.Zone.Location())
}

// Validate refuses, with an [*Error], an unknown zone, time, roll or calendar. The empty zone is UTC.
func (t Timing) Validate() error {
	if _, err := calendar.ParseZone(string(t.Zone)); err != nil && t.Zone != "" {
		return refuse("schedule.time_zone", "%v", err)
	}
	if _, err := calendar.ParseTimeOfDay(t.At.String()); err != nil {
		return refuse("schedule.at", "%v", err)
	}
	if _, err := calendar.ParseRoll(string(t.Roll)); err != nil {
		return refuse("schedule.roll", "%v", err)
	}
	if _, err := calendar.ParseCalendar(string(t.Calendar)); err != nil {
		return refuse("schedule.calendar", "%v", err)
	}
	return nil
}
