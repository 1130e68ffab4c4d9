package api

import (
	"context"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/tranche-billing/tranche/api/internal/strict"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/slice"
	"github.com/tranche-billing/tranche/persistence/books"
)

const maxBatchBytes = 8 << 20

func (s *server) installmentRoutes() {
	const one = "/v1/installments/{id}"

	batch := routeOf(ops.EnqueueBatch.Spec)
	batch.maxBytes = maxBatchBytes

	writeAs(s, s.Ops, ops.Enqueue, showItem)
	post(s, batch, s.enqueueBatch)
	changes(s, showItem, func(item books.Item) bool { return item.OpenAttempt() != nil })
	getList(s, route{id: "listInstallments", path: "/v1/installments", summary: "List installments"}, s.Ops.Installments, showItem)
	get(s, route{id: "getInstallment", path: one, summary: "Get an installment"}, s.getInstallment)
	get(s, route{id: "getSummary", path: "/v1/summary", summary: "Count installments by status"}, s.summary)
}

type batchInput struct {
	Items []rawItem `json:"items"`
}

// rawItem is decoded by itself, so that one bad item does not refuse the batch.
type rawItem struct{ body jsontext.Value }

func (r *rawItem) UnmarshalJSON(body []byte) error {
	r.body = jsontext.Value(body).Clone()

	return nil
}

func (rawItem) Schema(registry huma.Registry) *huma.Schema {
	return registry.Schema(reflect.TypeFor[ops.InstallmentInput](), true, "")
}

type batchJSON struct {
	Data []batchItemJSON `json:"data" nullable:"false"`
}

// batchItemJSON is an installment, or an error.
type batchItemJSON struct {
	*installmentJSON
	Error *problem `json:"error,omitempty"`
}

type batchErrorJSON struct {
	Error problem `json:"error"`
}

func (batchItemJSON) Schema(registry huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{
		registry.Schema(reflect.TypeFor[installmentJSON](), true, ""), registry.Schema(reflect.TypeFor[batchErrorJSON](), true, ""),
	}}
}

func (s *server) enqueueBatch(ctx context.Context, in posted[batchInput]) (answer[batchJSON], error) {
	items := slice.Map(in.Body.Items, func(raw rawItem) (item ops.BatchItem) {
		item.Unreadable = strict.Decode(raw.body, &item.Input)

		return item
	})

	results, err := ops.EnqueueBatch.Do(ctx, s.Ops, "", items)

	return answer[batchJSON]{Body: batchJSON{Data: slice.Map(results, func(result ops.Enqueued) batchItemJSON {
		if result.Err != nil {
			return batchItemJSON{Error: s.problemFor(ctx, result.Err)}
		}

		return batchItemJSON{installmentJSON: new(showItem(result.Item))}
	})}}, err
}

func (s *server) getInstallment(ctx context.Context, in *byID) (installmentJSON, error) {
	item, err := s.Ops.Installment(ctx, installment.ID(in.ID))
	if err != nil {
		return installmentJSON{}, err
	}

	shown := showItem(item)
	err = s.withholdBlocked(ctx, &shown)

	return shown, err
}

type summaryJSON struct {
	Installments map[installment.Status]int64 `json:"installments" doc:"The count in every status."`
}

func (s *server) summary(ctx context.Context, _ *noParams) (summaryJSON, error) {
	counts, err := s.Ops.Summary(ctx)

	return summaryJSON{Installments: counts}, err
}
