package calendar

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAtFollowsTheClockChangeRules(t *testing.T) {
	for name, c := range map[string]struct {
		zone           Zone
		date, at, want string
	}{
		"summer":              {"America/New_York", "2026-10-15", "09:00", "2026-10-15T13:00:00Z"},
		"winter":              {"America/New_York", "2026-11-15", "09:00", "2026-11-15T14:00:00Z"},
		"gap":                 {"America/New_York", "2026-03-08", "02:30", "2026-03-08T07:00:00Z"},
		"overlap":             {"America/New_York", "2026-11-01", "01:30", "2026-11-01T05:30:00Z"},
		"overlap in the east": {"Europe/Paris", "2026-10-25", "02:30", "2026-10-25T00:30:00Z"},
		"no midnight":         {"America/Santiago", "2026-09-06", "00:00", "2026-09-06T04:00:00Z"},
		"half-hour gap":       {"Australia/Lord_Howe", "2026-10-04", "02:10", "2026-10-03T15:30:00Z"},
		"no such day":         {"Pacific/Apia", "2011-12-30", "09:00", "2011-12-30T10:00:00Z"},
		"a far gap":           {"America/New_York", "2100-03-14", "02:59", "2100-03-14T07:00:00Z"},
	} {
		var at TimeOfDay
		require.NoError(t, at.UnmarshalText([]byte(c.at)))
		assert.Equal(t, c.at, at.String())
		assert.Equal(t, c.want, date(t, c.date).At(at, c.zone.Location()).Format(time.RFC3339), name)
	}
}

func TestParseTimeOfDayRefusesOtherForms(t *testing.T) {
	for _, text := range []string{"", "24:00", "09:60", "9", "9:5", "09:00:00", "9am", "-1:00"} {
		_, err := ParseTimeOfDay(text)
		assert.Error(t, err, text)
	}
}

func TestEveryListedZoneLoads(t *testing.T) {
	for name := range strings.FieldsSeq(zoneNames) {
		zone, err := ParseZone(strings.ToUpper(name))
		require.NoError(t, err)
		assert.Equal(t, name, string(zone))
		assert.Equal(t, name, zone.Location().String())
	}
}

func TestParseZoneRefusesNamesThatDependOnTheHost(t *testing.T) {
	for _, text := range []string{"", "Local", "localtime", "posixrules", "posix/Europe/Paris", "Europe//Paris", "Europe", "+02:00", "Mars/Base"} {
		_, err := ParseZone(text)
		assert.ErrorContains(t, err, "IANA", text)
	}
}
