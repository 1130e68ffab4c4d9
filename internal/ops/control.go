package ops

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/audit"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/gateway/remote"
	"github.com/tranche-billing/tranche/internal/switchboard"
	"github.com/tranche-billing/tranche/runtime"
)

// SwitchInput turns the stop-all switch.
type SwitchInput struct {
	Reason string `json:"reason,omitempty" doc:"Kept in the audit trail."`
}

// Collection is the state of the stop-all switch.
type Collection struct {
	Paused bool `json:"paused"`
}

// Collection reads the stop-all switch. A change made on another node shows within a second or so.
func (s *Service) Collection(ctx context.Context) (Collection, error) {
	return read(ctx, func() (Collection, error) { return Collection{Paused: s.parts.Node.Paused()}, nil })
}

// SetCollection turns the stop-all switch, for every node. Once it is paused no attempt starts.
func (s *Service) SetCollection(ctx context.Context, paused bool, input SwitchInput) (Collection, error) {
	principal, err := auth.Require(ctx, auth.Operator)
	if err != nil {
		return Collection{}, err
	}

	action := "collection.resume"
	if paused {
		action = "collection.pause"
	}

	var c check

	entry := audit.Entry{
		At: s.Now(), Who: principal.Name, Action: action, Reason: c.reason(input.Reason), CorrelationID: runtime.CorrelationID(ctx),
		Before: fmt.Sprintf(`{"paused":%t}`, s.parts.Node.Paused()), After: fmt.Sprintf(`{"paused":%t}`, paused),
	}

	claim, err := claimOf(ctx, action, "", input)
	if err = cmp.Or(err, c.err()); err != nil {
		return Collection{}, err
	}

	return once(ctx, s, claim, func() (Collection, error) {
		answer := Collection{Paused: paused}

		return answer, s.parts.Node.SetPaused(ctx, paused, func(ctx context.Context) error {
			if err := s.parts.Books.Audit(ctx, entry); err != nil {
				return err
			}

			return keep(ctx, s, claim, answer)
		})
	})
}

// ClockInput moves the test clock.
type ClockInput struct {
	Now string `json:"now" format:"date-time" example:"2027-02-01T00:00:00Z"`
	// Reason is accepted as on every action.
	Reason string `json:"reason,omitempty"`
}

// MoveClock moves a test clock forward, stopping at each timer on the way.
// It returns once nothing is left to do at that time.
func (s *Service) MoveClock(ctx context.Context, input ClockInput) (time.Time, error) {
	if _, err := auth.Require(ctx, auth.Operator); err != nil {
		return time.Time{}, err
	}

	if s.parts.Advance == nil {
		return time.Time{}, refuse(installment.Conflict, "business time is real time: a test store started with --clock has a clock that can be moved")
	}

	claim, err := claimOf(ctx, "clock.move", "", input)
	if err != nil {
		return time.Time{}, err
	}

	return once(ctx, s, claim, func() (time.Time, error) {
		s.clock.Lock()
		defer s.clock.Unlock()

		var c check

		to := c.instant("now", c.required("now", input.Now))
		if c.problems == nil && to.Before(s.Now()) {
			c.fail("now", "the clock only moves forward, and stands at %s", s.Now().Format(time.RFC3339Nano))
		}

		if c.problems != nil {
			return to, c.problems
		}

		if err := s.parts.Advance(ctx, to); err != nil {
			return to, err
		}

		return to, keep(ctx, s, claim, to)
	})
}

// Gateways says how each gateway is doing, as this node sees it.
func (s *Service) Gateways(ctx context.Context) ([]switchboard.Health, error) {
	return read(ctx, func() ([]switchboard.Health, error) { return s.parts.Board.Health(ctx) })
}

// ReceiveEvent takes a gateway's signed event, and returns once what it says is on disk.
// The signature stands in for a principal.
func (s *Service) ReceiveEvent(ctx context.Context, name string, header http.Header, body []byte) error {
	gateway, known := s.parts.Board.Gateway(name)
	if !known {
		return refuse(installment.Missing, "no gateway has that name")
	}

	charges, err := gateway.ReadEvent(ctx, header, body)
	if err != nil {
		return err
	}

	return s.parts.Board.Observe(ctx, name, charges)
}

// ReceiveFrame takes a remote actor's registration, quit notice or report. It is safe to repeat.
func (s *Service) ReceiveFrame(ctx context.Context, contentType string, body []byte) (remote.Receipt, error) {
	if _, err := auth.Require(ctx, auth.Operator); err != nil {
		return remote.Receipt{}, err
	}

	receipt, err := s.parts.Remote.Receive(ctx, contentType, body)
	if err != nil || receipt.Charge == nil {
		return receipt, err
	}

	return receipt, s.parts.Board.Observe(ctx, receipt.Gateway, []installment.Charge{*receipt.Charge})
}

// Stats are this node's counters.
func (s *Service) Stats(ctx context.Context) (runtime.Stats, error) {
	return read(ctx, func() (runtime.Stats, error) { return s.parts.Node.Stats(), nil })
}
