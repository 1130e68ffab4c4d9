package installment

// Stop is why automatic collection of a failed installment has stopped.
type Stop string

// The causes of a stop.
const (
	StopRetriesUsed   Stop = "retries_used"
	StopNetworkCap    Stop = "network_cap"
	StopMethodBlocked Stop = "method_blocked"
	// StopDoNotRetry is a decline that rules out retries of this installment alone.
	StopDoNotRetry  Stop = "do_not_retry"
	StopTooSmall    Stop = "too_small"
	StopTooLarge    Stop = "too_large"
	StopDisputed    Stop = "disputed"
	StopDisputeLost Stop = "dispute_lost"
	// StopCancelled is money that came back after the installment or its plan was cancelled.
	StopCancelled Stop = "cancelled"
	// StopWrittenOff is money that came back after the plan was written off.
	StopWrittenOff Stop = "written_off"
	// StopScheduleCancelled is what was unpaid when its schedule was cancelled, or came back afterwards.
	StopScheduleCancelled Stop = "schedule_cancelled"
)

// Delay is why an attempt that was due has been put off.
type Delay string

// The causes of a delay.
const (
	DelayCatchUp    Delay = "catch_up"
	DelayNetworkCap Delay = "network_cap"
	DelayPayerHeld  Delay = "unmatched_charge"
	// DelayGatewayLimit is a limit of the business's own account at the gateway.
	DelayGatewayLimit Delay = "gateway_limit"
	// DelayNotCharged follows a remote actor's word that it could not try the charge.
	DelayNotCharged Delay = "not_charged"
	// DelayNotice is a bank debit's days of notice, and DelayMail a notice that has yet to be sent.
	DelayNotice Delay = "notice"
	DelayMail   Delay = "mail"
	// DelayInstallmentFirst is a fee's wait until the installment that it is for is paid.
	DelayInstallmentFirst Delay = "installment_first"
)

// Flag is something that a person should look at. It stays until one clears it.
type Flag string

// The flags.
const (
	FlagPaidAfterCancel Flag = "paid_after_cancel"
	FlagUnexpected      Flag = "unexpected_payment"
	FlagMismatch        Flag = "amount_mismatch"
	FlagContradicted    Flag = "resolution_contradicted"
	FlagReturned        Flag = "returned"
	FlagRefundFailed    Flag = "refund_failed"
	// FlagGatewayLimit is a delay of that kind, or of not_charged, that has outlasted a week.
	// It clears itself when an attempt gets through.
	FlagGatewayLimit Flag = "gateway_limit"
	// FlagUnresolved is an outcome that no call can settle. It clears itself if one does.
	FlagUnresolved Flag = "unresolved"
)

func (i *Installment) stop(step *Step, cause Stop) {
	i.Forced, i.Delay = false, ""

	if i.Balance > 0 && i.Stop != cause {
		i.Stop = cause
		i.tell(step, InstallmentFailed, i.Balance, string(cause))
	}
}

func (i *Installment) flag(step *Step, flag Flag) {
	if i.Flag != flag {
		i.Flag = flag
		i.tell(step, InstallmentFlagged, 0, string(flag))
	}
}

// unflag uncovers a failed refund that nobody has dealt with, since a later flag takes the place of its own.
// [FlagUnresolved] stays until the last outcome that it stands for is known.
func (i *Installment) unflag(flag Flag) {
	if i.Flag != flag || flag == FlagUnresolved && i.awaitsPerson() {
		return
	}

	i.Flag = ""

	if unmet, _ := i.UnmetRefund(); unmet > 0 && flag != FlagRefundFailed {
		i.Flag = FlagRefundFailed
	}
}

// awaitsPerson reports whether an outcome is unknown, and no call will follow it up. A later flag, such as that of a
// return, may be in the place of [FlagUnresolved].
func (i *Installment) awaitsPerson() bool {
	for _, refund := range i.eachRefund {
		if refund.awaitsPerson() {
			return true
		}
	}

	open := i.OpenAttempt()

	return open != nil && open.Status == AttemptUnknown && open.CheckAt.IsZero()
}

// ClearFlag records that a person has looked.
func (i *Installment) ClearFlag() error {
	switch i.Flag {
	case "":
		return conflict("the installment is not flagged")
	case FlagUnresolved:
		return conflict("the outcome is still unknown: resolve it instead")
	case FlagRefundFailed:
		unmet, _ := i.UnmetRefund()
		i.meetRefunds(unmet)
	default:
		i.unflag(i.Flag)
	}

	if i.Flag == "" && !i.Calling && i.awaitsPerson() {
		i.Flag = FlagUnresolved
	}

	i.touch()

	return nil
}
