// Package limit keeps the API's callers to a rate, and their requests to the memory that there is.
package limit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// A request takes a unit of room, and one more for each 4 KiB of its body. So the memory of the
// requests in progress has a bound, whether they are many and small or few and large.
const (
	roomUnits    = 2048
	bytesPerUnit = 4 << 10
	roomPatience = 2 * time.Second
)

var errNoRoom = errors.New("the node has as many requests in progress as it takes, and nothing was changed")

// Limiter holds requests to a rate for each key, and to the room that there is.
type Limiter struct {
	perSecond int
	rates     sync.Map // of *rate.Limiter, by the key's id
	// Gateways' events come before any check of their sender, so they must not take the keys' room.
	keyed, unkeyed *semaphore.Weighted
}

// New returns a limiter that lets each key make so many requests a second.
func New(perSecond int) *Limiter {
	return &Limiter{perSecond: perSecond, keyed: semaphore.NewWeighted(roomUnits), unkeyed: semaphore.NewWeighted(roomUnits)}
}

// Admit returns the function that gives the room back, or why the caller must try again later.
func (l *Limiter) Admit(ctx context.Context, key string, size int64) (leave func(), _ error) {
	room := l.unkeyed

	if key != "" {
		room = l.keyed

		known, _ := l.rates.LoadOrStore(key, rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond))
		if !known.(*rate.Limiter).Allow() {
			return nil, fmt.Errorf("a key may make %d requests a second to each node", l.perSecond)
		}
	}

	ctx, cancel := context.WithTimeout(ctx, roomPatience)
	defer cancel()

	units := min(1+size/bytesPerUnit, roomUnits/2)
	if room.Acquire(ctx, units) != nil {
		return nil, errNoRoom
	}

	return func() { room.Release(units) }, nil
}
