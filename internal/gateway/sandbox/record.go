package sandbox

import (
	"slices"
	"time"

	"github.com/tranche-billing/tranche/domain/installment"
)

// record is one charge.
type record struct {
	id        string
	request   installment.Request
	createdAt time.Time
	story     []stage
	refunds   []installment.ChargeRefund
	// announced is the last stage that an answer or Changes has told of.
	announced int
}

func chargeID(request installment.Request) string {
	return "ch_" + request.Key()
}

func (r *record) stageAt(now time.Time) int {
	index := 0
	for index+1 < len(r.story) && !now.Before(r.createdAt.Add(r.story[index+1].age)) {
		index++
	}

	return index
}

func (r *record) at(now time.Time) installment.Charge {
	return r.inStage(r.stageAt(now))
}

func (r *record) inStage(index int) installment.Charge {
	stage := r.story[index]
	enteredAt := r.createdAt.Add(stage.age).UTC()

	charge := installment.Charge{
		ID:          r.id,
		Installment: r.request.Installment,
		Attempt:     r.request.Attempt,
		Payer:       r.request.Payer,
		Amount:      r.request.Amount,
		Currency:    r.request.Currency,
		Status:      stage.status,
		Decline:     stage.decline,
		ChangedAt:   enteredAt,
		Refunds:     slices.Clone(r.refunds),
	}

	if stage.status == installment.ChargeTroubled {
		charge.Problem = "The sandbox will never say what became of this charge."
	}

	if stage.dispute != "" {
		charge.ChangedAt = r.createdAt.UTC()
		charge.Disputes = []installment.ChargeDispute{
			{ID: "dp_" + r.request.Key(), Amount: r.request.Amount, Status: stage.dispute, ChangedAt: enteredAt},
		}
	}

	return charge
}

// remember stores a new charge, and forgets the oldest when the memory is full.
func (g *Gateway) remember(request installment.Request, createdAt time.Time) *record {
	if len(g.records) == g.capacity {
		delete(g.byID, g.records[0].id)
		g.records[0] = nil
		g.records = g.records[1:]
		g.forgotten++
	}

	created := &record{id: chargeID(request), request: request, createdAt: createdAt, story: storyOf(request)}
	g.records = append(g.records, created)
	g.byID[created.id] = created

	return created
}
