package calendar

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Every zone loads on a host that has no zone files.
)

// Zone is the IANA name of a time zone.
type Zone string

// UTC is the default zone.
const UTC Zone = "UTC"

// zoneNames lists the zones in Go's lib/time/zoneinfo.zip. Asking the host instead would let
// through names that only some hosts know, such as "localtime" and "posix/Europe/Paris".
//
//go:embed zones.txt
var zoneNames string

type knownZone struct {
	name Zone
	load func() (*time.Location, error)
}

// knownZones holds each zone under its name in lower case.
var knownZones = sync.OnceValue(func() map[string]knownZone {
	zones := make(map[string]knownZone)
	for name := range strings.FieldsSeq(zoneNames) {
		load := sync.OnceValues(func() (*time.Location, error) { return time.LoadLocation(name) })
		zones[strings.ToLower(name)] = knownZone{Zone(name), load}
	}
	return zones
})

// ParseZone reads an IANA zone name in any case, and gives its proper spelling.
func ParseZone(text string) (Zone, error) {
	zone, known := knownZones()[strings.ToLower(text)]
	if !known {
		return "", fmt.Errorf("%.60q is not an IANA time zone, such as America/New_York or UTC", text)
	}
	if _, err := zone.load(); err != nil {
		return "", fmt.Errorf("load time zone %s: %w", zone.name, err)
	}
	return zone.name, nil
}

// Location gives the zone's rules, which are loaded once. It is UTC for the empty zone,
// and for any other that [ParseZone] refuses.
func (z Zone) Location() *time.Location {
	if z == "" || z == UTC {
		return time.UTC
	}
	if zone, known := knownZones()[strings.ToLower(string(z))]; known {
		if location, err := zone.load(); err == nil {
			return location
		}
	}
	return time.UTC
}
