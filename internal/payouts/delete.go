package payouts

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/ops"
)

// Deletion takes a payout away.
type Deletion struct {
	Reason string `json:"reason,omitempty" doc:"Kept in the audit trail."`
}

// Delete forgets a payout and its differences, as after a wrong file. The statement can then be matched afresh.
func (s *Service) Delete(ctx context.Context, id string, input Deletion) (Payout, error) {
	if _, err := auth.Require(ctx, auth.Operator); err != nil {
		return Payout{}, err
	}

	payout, err := ops.Once(ctx, s.Ops, "payout.delete", id, input, func(ctx context.Context) (Payout, error) {
		payout, err := s.Payout(ctx, id)
		if err != nil {
			return payout, err
		}

		return payout, errors.Join(s.DB.Read(ctx).Delete(&payoutRow{ID: id}).Error, s.Ops.Record(ctx, "payout.delete", id, input.Reason, ""))
	})

	for through, more := rowsPerStatement, true; err == nil && more; through += rowsPerStatement {
		err = s.DB.Write(ctx, func(_ context.Context, tx *gorm.DB) error {
			deleted := tx.Delete(&Line{}, "payout_id = ? AND number <= ?", id, through)
			more = deleted.RowsAffected > 0

			return deleted.Error
		})
	}

	return payout, err
}
