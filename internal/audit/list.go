package audit

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/persistence"
)

const (
	defaultLimit = 100
	maxLimit     = 1000
)

// ErrCursor means that a cursor did not come from [List].
var ErrCursor = errors.New("the cursor is not one that this list gave")

// Filter picks entries. An empty field matches all.
type Filter struct {
	Subject, Plan, Payer, Who, Action string

	From, To time.Time // From is included, and To is not
	Cursor   string
	Limit    int // 100 by default, and at most 1,000
}

// List returns a page of entries, newest first, and the next page's cursor, or "" after the last.
func List(ctx context.Context, db *persistence.DB, filter Filter) (entries []Entry, next string, err error) {
	query := filter.narrow(db.Read(ctx))
	if filter.Cursor != "" {
		before, err := strconv.ParseInt(filter.Cursor, 10, 64)
		if err != nil {
			return nil, "", ErrCursor
		}
		query = query.Where("id < ?", before)
	}

	limit := min(filter.Limit, maxLimit)
	if limit <= 0 {
		limit = defaultLimit
	}

	var rows []row
	if err := query.Order("id DESC").Limit(limit + 1).Find(&rows).Error; err != nil {
		return nil, "", fmt.Errorf("read the audit trail: %w", err)
	}
	if len(rows) > limit {
		rows = rows[:limit]
		next = strconv.FormatInt(rows[limit-1].ID, 10)
	}

	entries = make([]Entry, len(rows))
	for i, r := range rows {
		entries[i] = r.entry()
	}

	return entries, next, nil
}

func (f Filter) narrow(query *gorm.DB) *gorm.DB {
	query = query.Where(&row{Subject: f.Subject, Plan: f.Plan, Payer: f.Payer, Who: f.Who, Action: f.Action})

	if !f.From.IsZero() {
		query = query.Where("at >= ?", f.From.UnixMicro())
	}
	if !f.To.IsZero() {
		query = query.Where("at < ?", f.To.UnixMicro())
	}

	return query
}
