package ops

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tranche-billing/tranche/internal/audit"
	"github.com/tranche-billing/tranche/internal/auth"
)

// Collection is the state of the stop-all switch.
type Collection struct {
	Paused bool `json:"paused"`
}

// Collection reads the stop-all switch. A change made on another node shows within a second or so.
func (s *Service) Collection(ctx context.Context) (Collection, error) {
	return read(ctx, func() (Collection, error) { return Collection{Paused: s.parts.Node.Paused()}, nil })
}

// SetCollection turns the stop-all switch, for every node. Once it is paused no attempt starts.
func (s *Service) SetCollection(ctx context.Context, paused bool, input Remark) (Collection, error) {
	if _, err := auth.Require(ctx, auth.Operator); err != nil {
		return Collection{}, err
	}

	entry := SwitchEntry(s.parts.Node.Paused(), paused, input.Reason)

	claim, err := claimOf(ctx, entry.Action, "", input)
	if err = cmp.Or(err, CheckReason(input.Reason)); err != nil {
		return Collection{}, err
	}

	return once(ctx, s, claim, func() (Collection, error) {
		answer := Collection{Paused: paused}

		return answer, s.parts.Node.SetPaused(ctx, paused, func(ctx context.Context) error {
			if err := s.Record(ctx, entry); err != nil {
				return err
			}

			return keep(ctx, s, claim, answer)
		})
	})
}

// SwitchEntry is what the audit trail says of a turn of the stop-all switch.
func SwitchEntry(was, paused bool, reason string) audit.Entry {
	entry := audit.Entry{
		Action: "collection.resume", Reason: reason, Before: fmt.Sprintf(`{"paused":%t}`, was), After: fmt.Sprintf(`{"paused":%t}`, paused),
	}
	if paused {
		entry.Action = "collection.pause"
	}

	return entry
}
