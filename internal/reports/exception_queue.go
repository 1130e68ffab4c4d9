package reports

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/domain/money"
	"github.com/tranche-billing/tranche/internal/books"
)

// Order is the order of the queue.
type Order string

// The orders. Amounts are compared in minor units, whatever their currency.
const (
	ByAmount Order = "amount" // the largest first, and then the oldest
	ByAge    Order = "age"    // the oldest first, and then the largest
)

// ExceptionFilter picks exceptions. A zero field matches all, and the order is by amount unless given.
type ExceptionFilter struct {
	Kind     ExceptionKind
	Currency money.Currency
	Order    Order
}

func (f ExceptionFilter) matches(e Exception) bool {
	return cmp.Or(f.Kind, e.Kind) == e.Kind && cmp.Or(f.Currency, e.Currency) == e.Currency
}

// place is where an exception stands in the queue, and so a cursor.
type place struct {
	First, Second int64
	ID            string
}

func (o Order) placeOf(e Exception) place {
	if o == ByAge {
		return place{int64(e.Since), -int64(e.Amount), e.ID}
	}

	return place{-int64(e.Amount), int64(e.Since), e.ID}
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.First, other.First), cmp.Compare(p.Second, other.Second), cmp.Compare(p.ID, other.ID))
}

func (p place) cursor() string {
	encoded, _ := json.Marshal(p) // numbers and a string cannot fail

	return base64.RawURLEncoding.EncodeToString(encoded)
}

func placeAt(cursor string) (place, error) {
	after := place{First: math.MinInt64 + 1}
	if cursor == "" {
		return after, nil
	}

	if encoded, err := base64.RawURLEncoding.DecodeString(cursor); err != nil || json.Unmarshal(encoded, &after) != nil {
		return after, errCursor
	}

	return after, nil
}

// Exceptions lists a page of the one queue of all that needs a person.
func (s *Service) Exceptions(ctx context.Context, filter ExceptionFilter, paging books.Paging) (books.Page[Exception], error) {
	return s.exceptions(ctx, filter, paging.Cursor, limitOf(paging))
}

func (s *Service) exceptions(ctx context.Context, filter ExceptionFilter, cursor string, limit int) (books.Page[Exception], error) {
	return read(ctx, s, func(ctx context.Context, tx *gorm.DB) (page books.Page[Exception], err error) {
		if filter.Order != "" && filter.Order != ByAmount && filter.Order != ByAge {
			return page, invalid("order", "must be amount or age")
		}

		after, err := placeAt(cursor)
		if err != nil {
			return page, err
		}

		troubled, err := s.firstTroubled(ctx, tx, filter, after, limit+1)
		if err != nil {
			return page, err
		}

		others, err := s.fromSources(ctx)
		if err != nil {
			return page, err
		}

		placeOf := filter.Order.placeOf
		all := slices.DeleteFunc(append(troubled, others...), func(e Exception) bool {
			return !filter.matches(e) || placeOf(e).compare(after) <= 0
		})
		slices.SortFunc(all, func(a, b Exception) int { return placeOf(a).compare(placeOf(b)) })

		page = pageOf(all, limit, func(e Exception) string { return placeOf(e).cursor() })

		return page, s.complete(ctx, page.Items)
	})
}

func (s *Service) firstTroubled(ctx context.Context, tx *gorm.DB, filter ExceptionFilter, after place, limit int) ([]Exception, error) {
	order := "-amount, since, id"
	if filter.Order == ByAge {
		order = "since, -amount, id"
	}

	var ids []installment.ID

	query := tx.Table("("+s.troubledQuery()+") AS troubled").Where("("+order+") > (?, ?, ?)", after.First, after.Second, after.ID)

	err := books.Where(books.Where(query, "kind = ?", filter.Kind), "currency = ?", filter.Currency).Order(order).Limit(limit).Pluck("id", &ids).Error
	if err != nil {
		return nil, err
	}

	items, err := s.books.Items(ctx, ids)

	return each(items, exceptionOf), err
}

// ExceptionTotal is the size of the queue for one kind and currency.
type ExceptionTotal struct {
	Kind     ExceptionKind  `json:"kind"`
	Currency money.Currency `json:"currency"`
	Sum
}

// ExceptionTotals sizes the whole queue. A blocked method's amount includes its failed installments',
// so amounts of different kinds should not be added.
func (s *Service) ExceptionTotals(ctx context.Context) ([]ExceptionTotal, error) {
	return read(ctx, s, func(ctx context.Context, tx *gorm.DB) ([]ExceptionTotal, error) {
		type group struct {
			Kind     ExceptionKind
			Currency money.Currency
			Count    int64
			Amount   exact
		}

		var groups []group

		err := tx.Raw("SELECT kind, currency, COUNT(*) AS count, SUM(amount) AS amount FROM (" + s.troubledQuery() +
			") AS troubled GROUP BY kind, currency").Scan(&groups).Error
		if err != nil {
			return nil, err
		}

		others, err := s.fromSources(ctx)
		groups = append(groups, each(others, func(e Exception) group { return group{e.Kind, e.Currency, 1, exact(e.Amount)} })...)
		slices.SortFunc(groups, func(a, b group) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Currency, b.Currency)) })

		var sums adder

		totals := []ExceptionTotal{}

		for index, g := range groups {
			if index == 0 || g.Kind != groups[index-1].Kind || g.Currency != groups[index-1].Currency {
				totals = append(totals, ExceptionTotal{Kind: g.Kind, Currency: g.Currency})
			}

			sums.count(&totals[len(totals)-1].Sum, g.Count, g.Amount)
		}

		return totals, cmp.Or(err, sums.err)
	})
}

// ExceptionsByID reads those of the exceptions that are still open, in the order asked for.
func (s *Service) ExceptionsByID(ctx context.Context, ids []string) ([]Exception, error) {
	return read(ctx, s, func(ctx context.Context, _ *gorm.DB) ([]Exception, error) {
		items, err := s.books.Items(ctx, each(ids, func(id string) installment.ID { return installment.ID(id) }))
		if err != nil {
			return nil, err
		}

		open := slices.DeleteFunc(each(items, exceptionOf), func(e Exception) bool { return e.Kind == "" })

		if len(open) < len(ids) {
			others, err := s.fromSources(ctx)
			if err != nil {
				return nil, err
			}

			open = append(open, slices.DeleteFunc(others, func(e Exception) bool { return !slices.Contains(ids, e.ID) })...)
		}

		slices.SortFunc(open, func(a, b Exception) int { return cmp.Compare(slices.Index(ids, a.ID), slices.Index(ids, b.ID)) })

		return open, s.complete(ctx, open)
	})
}
