package config

// Accounts are the names or codes that the journal gives its accounts.
type Accounts struct {
	// Receivable is what payers owe, and Overpaid what is held for them beyond that.
	Receivable, Overpaid string
	// Gateway takes the money that moves through gateways, and Bank the payments made elsewhere.
	Gateway, Bank string

	Revenue, Interest                          string
	Credits, Cancellations, WriteOffs, Refunds string

	// Suspense takes a transfer whose two sides fall on different days.
	Suspense string
}

var defaultAccounts = Accounts{
	Receivable: "Accounts receivable", Overpaid: "Payer overpayments", Gateway: "Gateway clearing", Bank: "Bank",
	Revenue: "Revenue", Interest: "Interest income", Credits: "Credits given", Cancellations: "Cancellations",
	WriteOffs: "Bad debt", Refunds: "Refunds", Suspense: "Suspense",
}

func (a *Accounts) read(section value) error {
	return section.fields(fields{
		"receivable":    into(&a.Receivable, parseText),
		"overpaid":      into(&a.Overpaid, parseText),
		"gateway":       into(&a.Gateway, parseText),
		"bank":          into(&a.Bank, parseText),
		"revenue":       into(&a.Revenue, parseText),
		"interest":      into(&a.Interest, parseText),
		"credits":       into(&a.Credits, parseText),
		"cancellations": into(&a.Cancellations, parseText),
		"write_offs":    into(&a.WriteOffs, parseText),
		"refunds":       into(&a.Refunds, parseText),
		"suspense":      into(&a.Suspense, parseText),
	})
}
