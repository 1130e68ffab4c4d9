package protocol

import "time"

// Replay tells a schedule whose time has passed that gateways have been heard. It is answered with an empty Outcome.
type Replay struct {
	// Heard are the gateways whose recent charges are in the books.
	Heard []string `json:"heard,omitzero"`
	// Doubted are the gateways whose schedules may have been charged where no listing shows it.
	Doubted []string `json:"doubted,omitzero"`
	// DoubtedUntil is the sender's time, if any are. That of the actor's own node may be standing still.
	DoubtedUntil time.Time `json:"doubted_until,omitzero"`
}

// Reckon tells an installment that the store was restored, and has heard from every gateway since.
// It is answered with an empty Outcome.
type Reckon struct {
	Noticed time.Time `json:"noticed,omitzero"`
	// Unlisted are the gateways that cannot list their charges.
	Unlisted []string `json:"unlisted,omitzero"`
	// Heard is the sender's time. That of the actor's own node may be standing still, under a wrong clock.
	Heard time.Time `json:"heard,omitzero"`
}

// AdoptUnmatched tells an installment that its payer has unmatched charges that were made for it.
// It is answered with an empty Outcome.
type AdoptUnmatched struct{}

func (AdoptUnmatched) MessageName() string { return "billing.adopt_strays" }
func (Replay) MessageName() string         { return "schedule.replay" }
func (Reckon) MessageName() string         { return "billing.reckon" }
