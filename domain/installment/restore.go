package installment

import (
	"slices"
	"strings"
	"time"

	"github.com/tranche-billing/tranche/domain/money"
)

// doubtedCharge is the problem shown on a placeholder attempt, which stands for a charge that may have been made after
// the backup was taken.
const doubtedCharge = "it fell due before the store was restored, and a gateway cannot say whether it was charged"

// FindingKind is what a gateway had, and a restored store lacked.
type FindingKind string

// The kinds of finding.
const (
	FoundCharge  FindingKind = "charge"
	FoundDecline FindingKind = "decline"
	FoundRefund  FindingKind = "refund"
	FoundReturn  FindingKind = "return"
	FoundDispute FindingKind = "dispute"
)

// Finding is one thing that a restored store learned from a gateway.
type Finding struct {
	Kind    FindingKind
	Gateway string
	// Reference is the gateway's name for the charge, the refund or the dispute.
	Reference string
	Payer     PayerID
	// Installment is empty when the store did not have it.
	Installment ID
	Amount      money.Amount
	Currency    money.Currency
}

// CouldBeOurs reports whether an id that a gateway gives begins as an installment's does.
func (id ID) CouldBeOurs() bool { return strings.HasPrefix(string(id), "inst_") }

// NeverAsked reports whether the charge, or a refund on it, was asked for under a key that these books never used.
// A key is on disk before a gateway hears of it, so only an old copy of the books can lack one.
func (i *Installment) NeverAsked(gateway string, charge Charge) bool {
	attempt := i.match(gateway, charge)
	if attempt == nil {
		return charge.Attempt > 0 && !slices.ContainsFunc(i.Attempts, func(a Attempt) bool {
			return a.Gateway == gateway && a.Request.Attempt == charge.Attempt
		})
	}

	return !attempt.Mismatched && slices.ContainsFunc(charge.Refunds, func(seen ChargeRefund) bool {
		ours := strings.HasPrefix(seen.Key, string(i.ID)+"-")

		return ours && !attempt.hasRefund(seen.ID) && attempt.refundWithKey(seen.Key) == nil
	})
}

// Made reports whether these books asked for the charge themselves, and have had the gateway's answer.
func (i *Installment) Made(gateway string, charge Charge) bool {
	attempt := i.match(gateway, charge)

	return attempt != nil && attempt.ChargeID == charge.ID && attempt.Request.Token != ""
}

// Lacks lists what a gateway's account of a charge has that the installment does not.
func (i *Installment) Lacks(gateway string, charge Charge) (findings []Finding) {
	found := func(kind FindingKind, reference string, amount money.Amount) {
		findings = append(findings, Finding{
			Kind: kind, Gateway: gateway, Reference: reference, Payer: i.Payer, Installment: i.ID,
			Amount: amount, Currency: i.Currency,
		})
	}

	known := i.match(gateway, charge)
	if known == nil {
		known = &Attempt{}
	}

	switch {
	case string(known.Status) == string(charge.Status):
	case charge.Status == ChargeReturned:
		found(FoundReturn, charge.ID, charge.Amount)
	case charge.Status == ChargeDeclined:
		found(FoundDecline, charge.ID, charge.Amount)
	default:
		found(FoundCharge, charge.ID, charge.Amount)
	}

	for _, refund := range charge.Refunds {
		if refund.Status != RefundFailed && !known.hasRefund(refund.ID) {
			found(FoundRefund, refund.ID, refund.Amount)
		}
	}

	for _, dispute := range charge.Disputes {
		same := func(d Dispute) bool { return d.ID == dispute.ID && d.Status == dispute.Status }
		if !slices.ContainsFunc(known.Disputes, same) {
			found(FoundDispute, dispute.ID, dispute.Amount)
		}
	}

	return findings
}

// mended reports whether the payer has put right what an attempt was declined for, since a later one on its method
// was paid. A restored store hears of the two in any order, and did not see the block that the later one passed.
func (i *Installment) mended(declined *Attempt) bool {
	return declined.Status == AttemptDeclined && declined.Decline.Retry == RetryCustomer &&
		slices.ContainsFunc(i.Attempts, func(a Attempt) bool {
			return a.Status == AttemptSucceeded && a.Method == declined.Method && a.Request.Attempt > declined.Request.Attempt
		})
}

// liftMendedBlock follows the success of an attempt that the lost store made, and that so has no token.
func (i *Installment) liftMendedBlock(step *Step, attempt *Attempt) {
	if attempt.Status != AttemptSucceeded || attempt.Request.Token != "" || attempt.Method == "" {
		return
	}

	if slices.ContainsFunc(i.Attempts, func(a Attempt) bool { return a.Method == attempt.Method && i.mended(&a) }) {
		step.notify(PaidDespiteBlock{Method: attempt.Method, StartedAt: step.Now})
	}
}

// AdoptUnmatched takes the payer's unmatched charges that were made for this installment.
func (i *Installment) AdoptUnmatched(step *Step, setting Setting) {
	if i.adoptUnmatched(step, setting) {
		i.touch()
	}
}

// Reckon runs after a restore that was noticed at one time, once every gateway has been heard at another.
// The installment adopts the charges that were made for it. The unlisted gateways cannot be asked, and any plan may
// have been moved to one, so whatever may have been sent there since the backup gets an unknown outcome.
func (i *Installment) Reckon(step *Step, setting Setting, noticed, heard time.Time, unlisted []string) {
	adopted := i.adoptUnmatched(step, setting)
	sent := i.presumeSent(setting)
	withheld := i.withhold(step, unlisted)

	if doubted := i.doubt(step, setting, noticed, heard, unlisted); adopted || sent || withheld || doubted {
		i.touch()
	}
}

// presumeSent assumes that a request which was still unsent in the backup has been sent since.
// It is then resent only while the gateway remembers its key.
func (i *Installment) presumeSent(setting Setting) (changed bool) {
	for index := range i.Attempts {
		attempt := &i.Attempts[index]
		if setting.Limits(attempt.Gateway).Lookups {
			continue
		}

		if attempt.Open() && !attempt.Sent {
			attempt.Sent, changed = true, true
		}

		for index := range attempt.Refunds {
			if refund := &attempt.Refunds[index]; refund.Status == RefundRequested && !refund.Sent {
				refund.Sent, changed = true, true
			}
		}
	}

	return changed
}

// anyOther reports whether there is a gateway among them besides that one.
func anyOther(gateways []string, gateway string) bool {
	return slices.ContainsFunc(gateways, func(name string) bool { return name != gateway })
}

// withhold keeps a request that the backup had open from being sent again. The lost store may have
// given it up and charged at an unlisted gateway, which neither its key nor a lookup would show.
func (i *Installment) withhold(step *Step, unlisted []string) bool {
	attempt := i.OpenAttempt()
	if attempt == nil || attempt.ChargeID != "" || attempt.Request.Token == "" || attempt.Withheld ||
		attempt.Status == AttemptPending || i.Balance == 0 || !anyOther(unlisted, attempt.Gateway) {
		return false
	}

	attempt.Withheld, attempt.Sent = true, true
	i.lose(step, attempt, doubtedCharge)
	i.flag(step, FlagUnresolved)

	return true
}

// doubt opens an attempt with no token, which is never sent, even after a lookup that finds nothing.
// A person or the gateway's own report settles it.
func (i *Installment) doubt(step *Step, setting Setting, noticed, heard time.Time, unlisted []string) bool {
	due := i.NextAttemptAt()
	if i.Status() == Paused && !i.Manual() {
		due = i.TryAt // the lost store may have had no such pause
	}

	// A new payment method is tried at once, so a retry that is still to come may have been made elsewhere.
	exposed := !due.After(later(step.Now, heard)) || i.Declines > 0 && anyOther(unlisted, i.Gateway)
	already := slices.ContainsFunc(i.Attempts, func(a Attempt) bool {
		return a.Problem == doubtedCharge && !a.StartedAt.Before(noticed)
	})

	if len(unlisted) == 0 || due.IsZero() || !exposed || already {
		return false
	}

	attempt := i.adopt(step, setting, i.Gateway, Charge{Attempt: i.lastNumber() + 1, Amount: i.Balance})
	attempt.Sent = true
	i.Forced, i.Delay = false, ""
	i.lose(step, attempt, doubtedCharge)
	i.flag(step, FlagUnresolved)

	return true
}
