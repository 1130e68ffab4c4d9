package installment

// Token is a gateway's name for a stored card or bank account. It stays out of logs.
type Token string

// MethodKind is the network that a payment method runs on.
type MethodKind string

// The kinds of payment method.
const (
	Card MethodKind = "card"
	ACH  MethodKind = "ach"
	SEPA MethodKind = "sepa"
)
