package books

import (
	"slices"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
)

// stalePlans are those whose sums over their installments a commit has to make again.
type stalePlans struct{ balance, cancelled []installment.PlanID }

// notice takes an installment's change. Before is nil for a new one.
func (s *stalePlans) notice(before, after *installment.Installment) {
	if before == nil || before.Balance != after.Balance {
		s.balance = append(s.balance, after.Plan)
	}

	if was := before != nil && before.Status() == installment.Cancelled; was != (after.Status() == installment.Cancelled) {
		s.cancelled = append(s.cancelled, after.Plan)
	}
}

func (s *stalePlans) write(tx *gorm.DB) error {
	if err := sumUp(tx, s.balance, "balance", "SUM(balance)"); err != nil {
		return err
	}

	return sumUp(tx, s.cancelled, "cancelled", "SUM(status = 'cancelled')")
}

func sumUp(tx *gorm.DB, plans []installment.PlanID, column, sum string) error {
	statement := "UPDATE plans SET " + column + " = (SELECT " + sum + " FROM installments WHERE plan_id = plans.id) WHERE id IN ?"

	for chunk := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(plans))), chunkSize(tx)) {
		if err := tx.Exec(statement, chunk).Error; err != nil {
			return err
		}
	}

	return nil
}

// summed is the row with its sums made from the book.
func (r planRow) summed(book *installment.Book) planRow {
	r.Balance, r.Cancelled = book.Balance(), 0

	for index := range book.Installments {
		if book.Installments[index].Status() == installment.Cancelled {
			r.Cancelled++
		}
	}

	return r
}
