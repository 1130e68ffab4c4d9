package imports

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/books"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/sheet"
)

const (
	paymentsPerChunk = 250
	// paymentsAtOnce is enough for a chunk's payments to share their commits.
	paymentsAtOnce = 32
)

var (
	valueDate       = sheet.Column{Name: "date", Aliases: []string{"value_date"}, Kind: sheet.Date}
	reference       = sheet.Column{Name: "reference"}
	paymentCurrency = sheet.Column{Name: "currency", Optional: true}

	paymentLayout = sheet.Layout{planID, amount, valueDate, reference, paymentCurrency}
)

// ImportedPayment is a cheque or a wire, as a file gives it.
type ImportedPayment struct {
	Plan      installment.PlanID `json:"plan_id"`
	Amount    money.Amount       `json:"amount"`
	Currency  money.Currency     `json:"currency"`
	Date      calendar.Date      `json:"date"`
	Reference string             `json:"reference"`
}

// account is what the check needs to remember of a plan.
type account struct {
	plan installment.Plan
	owed money.Amount
	// lines has the line of each reference in this file.
	lines map[string]int
}

func (s *Service) readPayments(ctx context.Context, rows *sheet.Reader, options Options, r *reading) error {
	var fresh []ImportedPayment

	accounts := map[installment.PlanID]*account{}

	err := rows.Each(ctx, func(row *sheet.Row) error {
		p := ImportedPayment{Date: row.Date(valueDate), Reference: row.Text(reference)}

		a, err := s.accountOf(ctx, row, accounts)
		if a == nil {
			return err
		}

		p.Plan, p.Currency, p.Amount = a.plan.ID, a.plan.Currency, positiveAmount(row, a.plan.Currency, r.Totals)

		switch posted := a.check(row, p, s.Ops.Today(), options.Overpay); {
		case !row.OK():
			return nil
		case posted:
			r.PaymentsUnchanged++
		default:
			fresh, a.owed = append(fresh, p), a.owed-p.Amount
		}

		if r.Totals[p.Currency] += p.Amount; len(r.Payments) < shownItems {
			r.Payments = append(r.Payments, p)
		}

		return nil
	})

	r.PaymentsPosted, r.items, r.chunks = len(fresh), len(fresh), chunked(fresh, paymentsPerChunk, func(ImportedPayment) int { return 1 })

	return err
}

// accountOf finds a row's plan by the caller's id for it, or else by ours. It is nil if there is none.
func (s *Service) accountOf(ctx context.Context, row *sheet.Row, accounts map[installment.PlanID]*account) (*account, error) {
	name := row.Text(planID)

	ours, err := s.Books.PlansByExternalID(ctx, []string{name})
	if err != nil {
		return nil, err
	}

	id := cmp.Or(ours[name], installment.PlanID(name))
	if accounts[id] != nil {
		return accounts[id], nil
	}

	book, err := s.Books.Book(ctx, id)
	if books.IsMissing(err) {
		row.Reject(planID, "there is no plan with this id")

		return nil, nil
	} else if err != nil {
		return nil, err
	}

	accounts[id] = &account{plan: book.Plan, owed: book.Balance(), lines: map[string]int{}}

	return accounts[id], nil
}

// check rejects what is wrong with a payment, and reports whether the plan has it already.
// One that was reversed counts, so that a cheque that bounced is not posted again.
func (a *account) check(row *sheet.Row, p ImportedPayment, today calendar.Date, overpay bool) (posted bool) {
	if row.Has(paymentCurrency) && row.Currency(paymentCurrency) != p.Currency {
		row.Reject(paymentCurrency, "the plan is in "+string(p.Currency))
	}

	if p.Date > today {
		row.Reject(valueDate, "must not be in the future")
	}

	for _, problem := range ops.CheckText(p.Reference) {
		row.Reject(reference, problem.Reason)
	}

	at := slices.IndexFunc(a.plan.Payments, p.sharesReference)
	posted = slices.ContainsFunc(a.plan.Payments, p.is)

	switch line := a.lines[spelling(p.Reference)]; {
	case !row.OK():
	case line != 0:
		row.Reject(reference, fmt.Sprintf("line %d has this reference for the same plan", line))
	case posted:
	case at >= 0:
		known := a.plan.Payments[at]
		row.Reject(reference, fmt.Sprintf("the plan has a payment with this reference, of %s on %s", p.Currency.Format(known.Amount), known.Date))
	case p.Amount > a.owed && !overpay:
		row.Reject(amount, fmt.Sprintf("is more than the %s that is owed: set overpay to book the rest as overpaid", p.Currency.Format(max(a.owed, 0))))
	}

	a.lines[spelling(p.Reference)] = row.Line

	return posted
}

// spelling is the same for references that differ only in case and spaces, as when one was pasted and one typed.
func spelling(reference string) string {
	return strings.ToLower(strings.Join(strings.Fields(reference), ""))
}

func (p ImportedPayment) is(known installment.Payment) bool {
	return spelling(known.Reference) == spelling(p.Reference) && known.Amount == p.Amount && known.Date == p.Date
}

func (p ImportedPayment) sharesReference(known installment.Payment) bool {
	return spelling(known.Reference) == spelling(p.Reference) && known.ReversedAt.IsZero()
}

// posted reports whether the plan has the payment now. It refuses one whose reference has been
// used since the check, as when a clerk has recorded the same cheque under another date.
func (s *Service) posted(ctx context.Context, p ImportedPayment) (bool, error) {
	plan, err := s.Books.Plan(ctx, p.Plan)

	switch {
	case err != nil || slices.ContainsFunc(plan.Payments, p.is):
		return err == nil, err
	case slices.ContainsFunc(plan.Payments, p.sharesReference):
		return false, overtaken("%s has got a payment with the reference %q", p.Plan, p.Reference)
	default:
		return false, nil
	}
}

// postPayments sends a chunk's payments to their plans' actors, and then deletes it.
func (s *Service) postPayments(ctx context.Context, chunk chunkRow, who string) error {
	var (
		payments []ImportedPayment
		refused  atomic.Int64
	)

	if err := json.Unmarshal(chunk.Items, &payments); err != nil {
		return err
	}

	group, posting := errgroup.WithContext(auth.With(ctx, auth.Principal{Name: who, Role: auth.Operator}))
	group.SetLimit(paymentsAtOnce)

	for _, p := range payments {
		group.Go(func() error {
			err := s.post(posting, p)
			if class, _ := ops.Classify(err); class == ops.BadInput || class == ops.Conflict {
				s.Log.WithField("plan", p.Plan).WithField("import", chunk.ImportID).WithError(err).Error("an imported payment was refused")
				refused.Add(1)

				return nil
			}

			return err
		})
	}

	if err := group.Wait(); err != nil {
		return err
	}

	return s.endChunk(ctx, chunk, len(payments), func(context.Context, *gorm.DB) (int, error) { return int(refused.Load()), nil })
}

// post is safe to repeat: the plan shows an earlier posting, and the key stops one that is under way on another node.
// The money has arrived whatever the plan owes by now, so any excess is booked as overpaid.
func (s *Service) post(ctx context.Context, p ImportedPayment) error {
	posted, err := s.posted(ctx, p)
	if err != nil || posted {
		return err
	}

	key := fmt.Sprintf("import-%x", sha256.Sum256(fmt.Appendf(nil, "%s %d %s %s", p.Plan, p.Amount, p.Date, p.Reference)))

	_, err = s.Ops.RecordPayment(ops.WithKey(ctx, key), p.Plan, ops.PaymentInput{
		Intent: ops.Intent{Reason: "Imported"}, Amount: p.Amount, Date: p.Date.String(), Reference: p.Reference, Overpay: true,
	})

	return err
}
