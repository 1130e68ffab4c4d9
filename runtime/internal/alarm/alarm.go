// Package alarm keeps functions to be called at given times. It has no clock and no goroutine of its own, and
// imports only the standard library.
package alarm

import (
	"container/heap"
	"time"
)

// Queue holds alarms. Those for one instant ring in the order that they were set. The zero value is empty.
type Queue struct {
	alarms alarms
	count  uint64
}

// Alarm is a call that has been set.
type Alarm struct {
	queue *Queue
	at    time.Time
	ring  func()
	order uint64
	index int
}

// Set arranges a call.
func (q *Queue) Set(at time.Time, ring func()) *Alarm {
	q.count++
	alarm := &Alarm{queue: q, at: at, ring: ring, order: q.count}
	heap.Push(&q.alarms, alarm)

	return alarm
}

// Next gives the time of the earliest alarm.
func (q *Queue) Next() (time.Time, bool) {
	if len(q.alarms) == 0 {
		return time.Time{}, false
	}

	return q.alarms[0].at, true
}

// Ring calls up to limit alarms that are due, and returns how many.
func (q *Queue) Ring(now time.Time, limit int) int {
	rung := 0
	for ; rung < limit && len(q.alarms) > 0 && !q.alarms[0].at.After(now); rung++ {
		alarm := q.alarms[0]
		alarm.Cancel()
		alarm.ring()
	}

	return rung
}

// Cancel removes the alarm, unless it is nil or has rung.
func (a *Alarm) Cancel() {
	if a != nil && a.queue != nil {
		heap.Remove(&a.queue.alarms, a.index)
		a.queue = nil
	}
}

type alarms []*Alarm

func (h *alarms) Len() int { return len(*h) }

func (h *alarms) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	if order := a.at.Compare(b.at); order != 0 {
		return order < 0
	}

	return a.order < b.order
}

func (h *alarms) Swap(i, j int) {
	all := *h
	all[i], all[j] = all[j], all[i]
	all[i].index, all[j].index = i, j
}

func (h *alarms) Push(item any) {
	alarm := item.(*Alarm)
	alarm.index = len(*h)
	*h = append(*h, alarm)
}

func (h *alarms) Pop() any {
	last := len(*h) - 1
	alarm := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]

	return alarm
}
