package recurrence

import "math/bits"

// set holds the values of one cron field, a bit for each.
type set uint64

// star is the bit by which robfig/cron marks a field written as * or ?.
const star = 1 << 63

func setOf(parsed uint64) set { return set(parsed &^ star) }

func (s set) has(value int) bool { return s>>value&1 == 1 }

func (s set) size() int { return bits.OnesCount64(uint64(s)) }

func (s set) highest() int { return bits.Len64(uint64(s)) - 1 }

func (s set) values() (values []int) {
	for value := range s.highest() + 1 {
		if s.has(value) {
			values = append(values, value)
		}
	}
	return values
}
