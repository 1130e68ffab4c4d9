package installment

import (
	"slices"
	"time"
)

// Token is a gateway's name for a stored card or bank account. It stays out of logs.
type Token string

// End is enough of the token to tell a payer's methods apart, and never more than half of it.
func (t Token) End() string {
	runes := []rune(t)

	return string(runes[len(runes)-min(4, len(runes)/2):])
}

// MethodKind is the network that a payment method runs on.
type MethodKind string

// The kinds of payment method.
const (
	Card MethodKind = "card"
	ACH  MethodKind = "ach"
	SEPA MethodKind = "sepa"
)

// The networks' caps on retries.
const (
	cardRetries     = 15
	cardRetriesADay = 10
	cardRetryWindow = 30 * 24 * time.Hour
	achPresentments = 3 // the debit and two re-presentments
)

// Method is a way to charge a payer.
type Method struct {
	ID      MethodID
	Payer   PayerID
	Gateway string
	Token   Token
	Kind    MethodKind
	Mandate string
	// Blocked is the decline that stopped automatic attempts, if BlockedAt is set.
	Blocked   Decline
	BlockedAt time.Time
	// Retries are the latest retries on a card, in any plan, oldest first.
	Retries   []time.Time
	CreatedAt time.Time
}

// IsBlocked reports whether a hard decline has stopped automatic attempts.
func (m *Method) IsBlocked() bool { return !m.BlockedAt.IsZero() }

// Block stops automatic attempts in every plan. A block for good is never softened.
func (m *Method) Block(step *Step, decline Decline) {
	if m.IsBlocked() && (m.Blocked.Retry == RetryNever || decline.Retry != RetryNever) {
		return
	}

	m.Blocked, m.BlockedAt = decline, step.Now
	step.tell(Event{Type: MethodBlocked, Payer: m.Payer, Subject: string(m.ID), Detail: decline.Code})
}

// Unblock lets attempts start again.
func (m *Method) Unblock(step *Step) error {
	if !m.IsBlocked() {
		return conflict("the payment method is not blocked")
	}

	m.Blocked, m.BlockedAt = Decline{}, time.Time{}
	step.tell(Event{Type: MethodUnblocked, Payer: m.Payer, Subject: string(m.ID)})

	return nil
}

// CountRetry notes a retry against the card's cap.
func (m *Method) CountRetry(step *Step) {
	kept := m.Retries[max(0, len(m.Retries)-cardRetries+1):]
	m.Retries = append(slices.Clone(kept), step.Now)
}

// retryAllowedAt is the first moment at which one more retry stays within the card's caps.
func (m *Method) retryAllowedAt() time.Time {
	within := func(most int, window time.Duration) time.Time {
		if m.Kind != Card || len(m.Retries) < most {
			return time.Time{}
		}

		return m.Retries[len(m.Retries)-most].Add(window + time.Minute)
	}

	return later(within(cardRetries, cardRetryWindow), within(cardRetriesADay, 24*time.Hour))
}
