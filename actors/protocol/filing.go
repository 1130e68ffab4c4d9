package protocol

import (
	"time"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
)

// Present offers an installment a place in a bank file. It is answered with [Presented].
type Present struct {
	Filing installment.Filing `json:"filing"`
	File   string             `json:"file,omitzero"`
	Serial int                `json:"serial,omitzero"`
	DryRun bool               `json:"dry_run,omitzero"`
	// Until is when the offer of a place ends. A restored inbox can deliver it at any later time.
	Until time.Time `json:"until,omitzero"`
}

// Presented has no debit if the installment is not ready.
type Presented struct {
	Debit *installment.FiledDebit `json:"debit,omitzero"`
}

// OpenForFile asks a schedule to make the occurrences that a bank file would take, though their time has not come.
// It is answered with [OpenedForFile].
type OpenForFile struct {
	Filing installment.Filing `json:"filing"`
	// MaxAmount is the largest debit that the bank takes.
	MaxAmount money.Amount `json:"max_amount"`
	DryRun    bool         `json:"dry_run,omitzero"`
}

// OpenedForFile has the debits that the new occurrences would give. Each still needs its [Present].
type OpenedForFile struct {
	Debits []installment.FiledDebit `json:"debits,omitzero"`
}

// Filed records a debit's place in a file, in the commit that opens its attempt.
type Filed struct {
	File    string
	Serial  int
	Request installment.Request
	Method  installment.MethodID
}

// Presume says that a debit's return window has ended. It is answered with an empty Outcome.
type Presume struct {
	Reference string    `json:"reference"`
	PaidAt    time.Time `json:"paid_at"`
}

// Withdraw says that a debit's file never reached the bank. It is answered with an empty Outcome.
type Withdraw struct {
	Reference string `json:"reference"`
}

// NoteDebit tells a payment method of a debit under its mandate.
type NoteDebit struct {
	On calendar.Date `json:"on"`
}

// AmendMandate changes a mandate, unless it has changed since the revision in Consent.
type AmendMandate struct {
	Command
	Consent   installment.Consent `json:"consent"`
	KeepBlock bool                `json:"keep_block,omitzero"`
}

// RevokeMandate ends a mandate.
type RevokeMandate struct {
	Command
}

func (Present) MessageName() string       { return "billing.present" }
func (Presented) MessageName() string     { return "billing.presented" }
func (OpenForFile) MessageName() string   { return "schedule.open_for_file" }
func (OpenedForFile) MessageName() string { return "schedule.opened_for_file" }
func (Presume) MessageName() string       { return "billing.presume" }
func (Withdraw) MessageName() string      { return "billing.withdraw" }
func (NoteDebit) MessageName() string     { return "method.note_debit" }
func (AmendMandate) MessageName() string  { return "method.amend_mandate" }
func (RevokeMandate) MessageName() string { return "method.revoke_mandate" }
