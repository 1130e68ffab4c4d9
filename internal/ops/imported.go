package ops

import (
	"context"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
	"github.com/tranche-billing/tranche/internal/books"
)

// ImportedPlan is a plan as a file gives it.
type ImportedPlan struct {
	ExternalID   string         `json:"plan_id"`
	Currency     money.Currency `json:"currency"`
	Payer        PayerInput     `json:"payer"`
	Method       MethodInput    `json:"payment_method"`
	Installments []ImportedRow  `json:"installments" doc:"By due date."`
}

// ImportedRow is one of its installments.
type ImportedRow struct {
	DueDate calendar.Date `json:"due_date"`
	Amount  money.Amount  `json:"amount"`
	Paid    money.Amount  `json:"paid"`
}

// CheckImported applies to a plan's id, payer and payment method the checks of every other create.
func (s *Service) CheckImported(plan *ImportedPlan) Invalid {
	var c check

	c.text("external_id", plan.ExternalID)
	s.checkMethod(&c, s.checkPayer(&c, &plan.Payer).ID, &plan.Method)

	return c.problems
}

// OpenImported inserts plans that were checked and accepted, in the transaction of the context.
// It checks nothing again, since a change of configuration must not stop an import halfway.
func (s *Service) OpenImported(ctx context.Context, plans []ImportedPlan) error {
	var (
		opening books.Opening
		ignored check
	)

	step := s.step()
	timing := terms.Timing{Zone: ignored.zone("", "", s.parts.Zone), At: terms.DefaultAt}

	for _, each := range plans {
		payer := s.checkPayer(&ignored, &each.Payer)
		method := s.checkMethod(&ignored, payer.ID, &each.Method)
		plan := installment.Plan{
			ID: newPlanID(), ExternalID: each.ExternalID, Payer: payer.ID, Method: method.ID, Currency: each.Currency,
			Timing: timing, RetryDays: ignored.retryDays(nil), CatchUp: installment.OneADay,
		}

		rows, paid := make([]terms.Row, len(each.Installments)), make([]money.Amount, len(each.Installments))
		for index, row := range each.Installments {
			rows[index], paid[index] = terms.Row{DueDate: row.DueDate, Amount: row.Amount}, row.Paid
			plan.Total += row.Amount
		}

		opening.Payers, opening.Methods = append(opening.Payers, payer), append(opening.Methods, method)
		opening.Books = append(opening.Books, installment.OpenImported(step, plan, method.Gateway, rows, paid))
	}

	opening.Entries, opening.Events = step.Entries, step.Events

	return s.open(ctx, opening)
}
