package sandbox

import (
	"strings"
	"time"

	"github.com/tranche-billing/tranche/domain/installment"
)

// The tokens that the sandbox knows. Each may take a suffix, as in tok_decline_42.
// Any other token succeeds.
const (
	// OK succeeds.
	OK installment.Token = "tok_ok"
	// Decline always has insufficient funds.
	Decline installment.Token = "tok_decline"
	// DeclineOnce has insufficient funds on each installment's first attempt, and then succeeds.
	DeclineOnce installment.Token = "tok_decline_once"
	// Stolen is declined, never to be retried.
	Stolen installment.Token = "tok_stolen"
	// Expired is declined until the payer acts.
	Expired installment.Token = "tok_expired"
	// Pending settles after three days.
	Pending installment.Token = "tok_pending"
	// PendingFail has insufficient funds after three days.
	PendingFail installment.Token = "tok_pending_fail"
	// Lost succeeds, and loses its first answer.
	Lost installment.Token = "tok_lost"
	// Unknown never says what became of the money, and so waits for a person.
	Unknown installment.Token = "tok_unknown"
	// Returned succeeds. Each installment's first attempt is returned after five days.
	Returned installment.Token = "tok_returned"
	// Disputed succeeds, and is disputed after five days. The dispute stays open.
	Disputed installment.Token = "tok_disputed"
	// DisputeWon is like Disputed, and the dispute is won ten days later.
	DisputeWon installment.Token = "tok_dispute_won"
)

const (
	day          = 24 * time.Hour
	settleAfter  = 3 * day
	reverseAfter = 5 * day
	winAfter     = 15 * day
)

// knownTokens lists a token before any that it starts with.
var knownTokens = []installment.Token{
	DeclineOnce, Decline, Stolen, Expired, PendingFail, Pending, Lost, Unknown, Returned, Disputed, DisputeWon,
}

var insufficientFunds = installment.Decline{Code: "insufficient_funds", Retry: installment.RetryLater}

func withoutSuffix(token installment.Token) installment.Token {
	for _, known := range knownTokens {
		if rest, ok := strings.CutPrefix(string(token), string(known)); ok && (rest == "" || rest[0] == '_') {
			return known
		}
	}

	return OK
}

// stage is a state that a charge enters at a fixed age.
type stage struct {
	age     time.Duration
	status  installment.ChargeStatus
	decline installment.Decline
	dispute installment.DisputeStatus
}

// storyOf is all that will happen to a charge. It depends on the request alone.
func storyOf(request installment.Request) []stage {
	succeeded := stage{status: installment.ChargeSucceeded}
	pending := stage{status: installment.ChargePending}
	disputed := stage{age: reverseAfter, status: installment.ChargeSucceeded, dispute: installment.DisputeOpen}

	switch token := withoutSuffix(request.Token); {
	case token == Decline, token == DeclineOnce && request.Attempt == 1:
		return declined(insufficientFunds)
	case token == Stolen:
		return declined(installment.Decline{Code: "stolen_card", Retry: installment.RetryNever})
	case token == Expired:
		return declined(installment.Decline{Code: "expired_card", Retry: installment.RetryCustomer})
	case token == Pending:
		return []stage{pending, {age: settleAfter, status: installment.ChargeSucceeded}}
	case token == PendingFail:
		return []stage{pending, {age: settleAfter, status: installment.ChargeDeclined, decline: insufficientFunds}}
	case token == Unknown:
		return []stage{{status: installment.ChargeTroubled}}
	case token == Returned && request.Attempt == 1:
		return []stage{succeeded, {age: reverseAfter, status: installment.ChargeReturned, decline: insufficientFunds}}
	case token == Disputed:
		return []stage{succeeded, disputed}
	case token == DisputeWon:
		return []stage{succeeded, disputed, {age: winAfter, status: installment.ChargeSucceeded, dispute: installment.DisputeWon}}
	default:
		return []stage{succeeded}
	}
}

func declined(decline installment.Decline) []stage {
	return []stage{{status: installment.ChargeDeclined, decline: decline}}
}
