package installment

// UseMethod changes the payment method, and retries what is overdue on the new one.
// An attempt that is open is first settled on the old one. The zero method makes the plan manual.
func (b *Book) UseMethod(step *Step, method Method) error {
	if b.Plan.Status == PlanCancelled {
		return conflict("the plan is cancelled")
	}

	return useMethod(step, []*Book{b}, method)
}

// UseMethod puts those of the books that are not cancelled on a payment method.
func UseMethod(step *Step, books []Book, method Method) error {
	var live []*Book

	for index := range books {
		if book := &books[index]; book.Plan.Status != PlanCancelled {
			live = append(live, book)
		}
	}

	return useMethod(step, live, method)
}

func useMethod(step *Step, books []*Book, method Method) error {
	var wereManual []*Book

	for _, book := range books {
		if book.Plan.Method == method.ID {
			continue
		}

		if book.Plan.Manual() {
			wereManual = append(wereManual, book)
		}

		if err := book.moveToMethod(step, method); err != nil {
			return err
		}
	}

	paceArrears(step, wereManual)

	return nil
}

func (b *Book) moveToMethod(step *Step, method Method) error {
	if refusal := method.CurrencyRefusal("payment_method.gateway", b.Plan.Currency); refusal != nil {
		return refusal
	}

	b.Plan.Method = method.ID

	for index := range b.Installments {
		each := &b.Installments[index]
		each.Gateway, each.Awaited = method.Gateway, b.Plan.awaited()

		if each.collectable() && each.failedOnMethod() {
			each.restart(later(step.Now, each.CollectAt))
		}

		each.touch()
	}

	b.changed(step, PlanChanged, 0, "payment_method")

	if b.Plan.Manual() {
		return b.stopCharging(step)
	}

	b.tendFees(step)

	return nil
}

// failedOnMethod reports whether another payment method may mend what went wrong. Every other stop
// waits for a person.
func (i *Installment) failedOnMethod() bool {
	switch i.Stop {
	case "":
		return i.Declines > 0
	case StopRetriesUsed, StopNetworkCap, StopMethodBlocked, StopDoNotRetry, StopTooSmall, StopTooLarge:
		return true
	default:
		return false
	}
}

// Release retries what was stopped by a block that has been lifted, or waits on a hold that has.
func (b *Book) Release(step *Step, unblocked MethodID) {
	for _, each := range b.oldestFirst((*Installment).collectable) {
		switch {
		case each.Stop == StopMethodBlocked && b.Plan.Method == unblocked:
			each.restart(later(step.Now, each.CollectAt))
		case each.Delay == DelayPayerHeld:
			each.tryFrom(step.Now)
		default:
			continue
		}

		each.touch()
	}

	b.tendFees(step)
}
