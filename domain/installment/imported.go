package installment

import (
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/domain/terms"
)

// Imported is the detail of the event that tells of a plan which began in another system.
const Imported = "import"

// OpenImported makes the book of a plan that began elsewhere, with what has been paid of each row.
// That money is one payment, booked on the rows' due dates so that past days age as they did.
// It raises no event, since it is no news.
func OpenImported(step *Step, plan Plan, gateway string, rows []terms.Row, paid []money.Amount) Book {
	events := len(step.Events)
	book := Open(step, plan, gateway, rows)
	payment := Payment{ID: plan.ID.payment(1), Reference: "paid before the import", RecordedAt: step.Now}

	for index, amount := range paid {
		if each := &book.Installments[index]; amount > 0 {
			on := min(each.DueDate, step.today())
			each.receive(step, EntryPayment, amount, on, source{reference: string(payment.ID)})

			payment.Amount, payment.Date = payment.Amount+amount, max(payment.Date, on)
			payment.Parts = append(payment.Parts, Part{Number: each.Number, Amount: amount})
		}
	}

	if payment.Amount > 0 {
		book.Plan.Payments = []Payment{payment}
	}

	step.Events = step.Events[:events]
	book.Plan.tell(step, PlanCreated, plan.Total, Imported)

	return book
}
