package reports

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/audit"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/books"
	"github.com/tranche-billing/tranche/internal/ops"
)

// Closing is a month that was closed, and with it every earlier one.
type Closing struct {
	Month    string        `json:"month"`
	Through  calendar.Date `json:"through"`
	ClosedAt time.Time     `json:"closed_at"`
	ClosedBy string        `json:"closed_by"`
}

func closingOf(c books.Closing) Closing {
	return Closing{Month: MonthOf(c.Through).Month(), Through: c.Through, ClosedAt: c.At, ClosedBy: c.By}
}

// Closings lists the closings, the latest first.
func (s *Service) Closings(ctx context.Context) ([]Closing, error) {
	return read(ctx, s, func(ctx context.Context, _ *gorm.DB) ([]Closing, error) {
		closings, err := s.books.Closings(ctx)

		return each(closings, closingOf), err
	})
}

// CloseMonth closes a month that has ended, written as 2027-01, and all before it. It cannot be undone.
// From then on, an entry for one of those days lands on the first open day.
func (s *Service) CloseMonth(ctx context.Context, month, reason string) (Closing, error) {
	principal, err := auth.Require(ctx, auth.Operator)
	if err = cmp.Or(err, ops.CheckReason(reason)); err != nil {
		return Closing{}, err
	}

	period, err := ParseMonth(month)
	if err != nil {
		return Closing{}, err
	}

	if period.To >= s.Date() {
		return Closing{}, &installment.Refusal{Kind: installment.Conflict, Reason: fmt.Sprintf("%s has not ended yet in %s", month, s.zone)}
	}

	const action = "month.close"

	return ops.Once(ctx, s.ops, action, month, reason, func(ctx context.Context) (Closing, error) {
		closing, err := s.books.Close(ctx, period.To, s.now(), principal.Name)
		if err != nil {
			return Closing{}, err
		}

		return closingOf(closing), s.ops.Record(ctx, audit.Entry{
			At: closing.At, Action: action, Subject: month, Reason: reason,
			Before: `{"status":"open"}`, After: `{"status":"closed"}`,
		})
	})
}

func (s *Service) isClosed(ctx context.Context, day calendar.Date) (bool, error) {
	closings, err := s.books.Closings(ctx)

	return len(closings) > 0 && day <= closings[0].Through, err
}
