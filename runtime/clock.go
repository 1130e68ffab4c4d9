package runtime

import (
	"sync/atomic"
	"time"
)

// Clock tells two times, and is called from many goroutines.
type Clock interface {
	// Now is business time, for turns, durable timers and restarts.
	Now() time.Time
	// Real is real time, for leases, polls, rates, volatile timers and the deadlines of callers.
	Real() time.Time
}

// SystemClock tells the system's time for both.
type SystemClock struct{}

// Now implements [Clock].
func (SystemClock) Now() time.Time { return time.Now().UTC() }

// Real implements [Clock].
func (SystemClock) Real() time.Time { return time.Now() }

// ManualClock holds business time still until it is set. Its real time is the system's.
type ManualClock struct {
	now atomic.Pointer[time.Time]
}

// NewManualClock returns a clock that stands at now.
func NewManualClock(now time.Time) *ManualClock {
	clock := &ManualClock{}
	clock.Set(now)

	return clock
}

// Now implements [Clock].
func (c *ManualClock) Now() time.Time { return *c.now.Load() }

// Real implements [Clock].
func (c *ManualClock) Real() time.Time { return time.Now() }

// Set jumps to a business time. [Handle.AdvanceTo] stops at each timer on the way.
func (c *ManualClock) Set(now time.Time) {
	now = now.UTC()
	c.now.Store(&now)
}
