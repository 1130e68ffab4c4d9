package imports

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/ops"
)

// Confirm checks a held import against the books as they are now, and accepts it. It does not wait for it to finish.
func (s *Service) Confirm(ctx context.Context, id string, input ops.Remark) (Import, error) {
	if _, err := auth.Require(ctx, auth.Operator); err != nil {
		return Import{}, err
	}

	held, err := s.Import(ctx, id)
	if err != nil {
		return held, err
	}

	if held.Status == Held {
		if err := s.checkAgain(ctx, held); err != nil {
			return held, err
		}
	}

	held.Status = Running

	confirmed, err := ops.Once(ctx, s.Ops, "import.confirm", id, input, func(ctx context.Context) (Import, error) {
		return held, s.accept(ctx, held.Result, Held, input.Reason)
	})

	select {
	case s.accepted <- struct{}{}:
	default:
	}

	return confirmed, err
}

func (s *Service) checkAgain(ctx context.Context, held Import) error {
	check := s.checkPlansAgain
	if held.Kind == Payments {
		check = s.checkPaymentsAgain
	}

	for after := 0; ; {
		chunk, found, err := s.nextChunk(ctx, held.ID, after)
		if err != nil || !found {
			return err
		}

		if err := check(ctx, chunk); err != nil {
			return err
		}

		after = chunk.Number
	}
}

func (s *Service) checkPlansAgain(ctx context.Context, chunk chunkRow) error {
	var plans []ops.ImportedPlan
	if err := json.Unmarshal(chunk.Items, &plans); err != nil {
		return err
	}

	standings, err := s.standings(ctx, plans)
	if clash := slices.Index(standings, different); clash >= 0 {
		return overtaken("plan %q has been made with other rows", plans[clash].ExternalID)
	}

	return err
}

func (s *Service) checkPaymentsAgain(ctx context.Context, chunk chunkRow) error {
	var payments []ImportedPayment
	if err := json.Unmarshal(chunk.Items, &payments); err != nil {
		return err
	}

	for _, p := range payments {
		if _, err := s.posted(ctx, p); err != nil {
			return err
		}
	}

	return nil
}

func overtaken(format string, values ...any) error {
	return &installment.Refusal{Kind: installment.Conflict, Reason: fmt.Sprintf(format, values...) + " since this file was checked: upload it again"}
}
