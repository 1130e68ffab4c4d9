package runtimetest

import (
	"sync"
	"time"
)

// Clock is a [runtime.Clock] on which neither time moves until it is told to.
type Clock struct {
	mutex     sync.Mutex
	now, real time.Time
}

// NewClock returns a clock with both times at now.
func NewClock(now time.Time) *Clock { return &Clock{now: now, real: now} }

// Now is the business time.
func (c *Clock) Now() time.Time {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	return c.now
}

// Real is the real time.
func (c *Clock) Real() time.Time {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	return c.real
}

// Set jumps to a business time.
func (c *Clock) Set(now time.Time) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	c.now = now
}

// AdvanceReal jumps real time forward.
func (c *Clock) AdvanceReal(span time.Duration) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	c.real = c.real.Add(span)
}
