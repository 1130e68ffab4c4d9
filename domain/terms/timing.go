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
