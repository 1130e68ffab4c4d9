package installment

import (
	"cmp"
	"time"

	"github.com/tranche-billing/tranche/domain/money"
)

// AttemptStatus is where an attempt stands.
type AttemptStatus string

// The statuses of an attempt. The first three are open, and are then the installment's status too.
const (
	AttemptCharging                = AttemptStatus(Charging)
	AttemptPending                 = AttemptStatus(Pending)
	AttemptUnknown                 = AttemptStatus(Unknown)
	AttemptSucceeded AttemptStatus = "succeeded"
	AttemptDeclined  AttemptStatus = "declined"
	AttemptReturned  AttemptStatus = "returned"
	// AttemptVoid is one that is known never to have run at the gateway.
	AttemptVoid AttemptStatus = "not_charged"
)

// Attempt is one try at charging an installment, under one idempotency key.
type Attempt struct {
	Request Request       `json:"Request"`
	Method  MethodID      `json:"Method"`
	Gateway string        `json:"Gateway"`
	Status  AttemptStatus `json:"Status"`
	FollowUp

	// ChargeID is the gateway's name for the charge.
	ChargeID   string    `json:"ChargeID"`
	Decline    Decline   `json:"Decline"`
	FinishedAt time.Time `json:"FinishedAt"`
	// Problem is why the outcome is, or was, unknown.
	Problem   string            `json:"Problem"`
	Resources map[string]string `json:"Resources"`
	// Mismatched is true when the gateway spoke of another amount or currency. Only a person settles that.
	Mismatched bool `json:"Mismatched"`
	// Resolution is the reference that a person gave for the outcome.
	Resolution string `json:"Resolution"`
	// DespiteBlock is true when a person asked for the attempt while its payment method was blocked.
	DespiteBlock bool `json:"DespiteBlock"`
	// Undone is true when a person has put its decline down to the gateway, so that it counts against nobody.
	Undone bool `json:"Undone"`
	// Unpresented is true when the gateway declined it without asking the payer's bank.
	Unpresented bool `json:"Unpresented"`
	// Withheld is true when a restore has left it to a person, so that it is never sent again.
	Withheld bool `json:"Withheld"`
	// ChargedBefore is what earlier charges counted for when it was asked for. It does not ask for that again.
	ChargedBefore money.Amount `json:"ChargedBefore,omitempty"`

	Refunds  []Refund  `json:"Refunds"`
	Disputes []Dispute `json:"Disputes"`
}

// FollowUp is what is needed to pursue a request until it has an outcome.
type FollowUp struct {
	// StartedAt is the request's commit. The key's lifetime counts from it, never from a resend.
	StartedAt time.Time `json:"started_at"`
	// Sent is false only while the gateway surely has not run the request.
	Sent bool `json:"sent,omitempty"`
	// CheckAt is the next resend, lookup or poll, and Checks counts those so far.
	CheckAt time.Time `json:"check_at,omitzero"`
	Checks  int       `json:"checks,omitempty"`
}

// Open reports whether the attempt may still move money.
func (a *Attempt) Open() bool {
	return a.Status == AttemptCharging || a.Status == AttemptPending || a.Status == AttemptUnknown
}

// reference is the gateway's name for the charge, or else the one that a person gave.
func (a *Attempt) reference() string { return cmp.Or(a.ChargeID, a.Resolution) }

// GivenName is the reference that a person gave for a charge that the gateway has never named. It is otherwise empty.
func (a *Attempt) GivenName() string {
	if a.ChargeID != "" {
		return ""
	}

	return a.Resolution
}

// InFile reports whether the attempt is a debit in a bank file.
func (a *Attempt) InFile() bool { return !a.Request.CollectOn.IsZero() }

// namedByFile is InFile, and true as well of a debit that a restored store has taken from a file's record, with no day.
func (a *Attempt) namedByFile() bool { return a.InFile() || a.ChargeID == a.Request.Reference() }

// presented reports whether the attempt counts against its network's caps.
func (a *Attempt) presented() bool { return a.Status != AttemptVoid && !a.Undone && !a.Unpresented }

// refundable is what the charge brought in, less what has gone back or is being refunded.
func (a *Attempt) refundable() money.Amount {
	if a.Status != AttemptSucceeded {
		return 0
	}

	left := a.Request.Amount - a.disputed()

	for _, refund := range a.Refunds {
		if refund.Status != RefundFailed {
			left -= refund.Amount
		}
	}

	return max(left, 0)
}

// OpenAttempt is the attempt that may still move money, or nil.
func (i *Installment) OpenAttempt() *Attempt {
	for index := range i.Attempts {
		if i.Attempts[index].Open() {
			return &i.Attempts[index]
		}
	}

	return nil
}

// lastNumber is the highest attempt number so far. Adopted charges come in any order.
func (i *Installment) lastNumber() int {
	last := 0
	for index := range i.Attempts {
		last = max(last, i.Attempts[index].Request.Attempt)
	}

	return last
}

// attemptOf finds the attempt that a call was about.
// Several adopted charges can share one request; the call was then about the one whose check was due first.
func (i *Installment) attemptOf(call Call) *Attempt {
	var found *Attempt

	for index := range i.Attempts {
		switch attempt := &i.Attempts[index]; {
		case attempt.Gateway != call.Gateway || attempt.Request != call.Request:
		case found == nil, attempt.Open() && (!found.Open() || attempt.CheckAt.Before(found.CheckAt)):
			found = attempt
		}
	}

	return found
}

func (a *Attempt) finish(status AttemptStatus, at time.Time) {
	a.Status, a.FinishedAt, a.CheckAt = status, at, time.Time{}
}
