// Package schema knows every package that keeps tables, so that a store is migrated as a whole.
package schema

import (
	"context"

	"github.com/tranche-billing/tranche/internal/audit"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/books"
	"github.com/tranche-billing/tranche/internal/feed"
	"github.com/tranche-billing/tranche/internal/imports"
	"github.com/tranche-billing/tranche/internal/mail"
	"github.com/tranche-billing/tranche/internal/payouts"
	"github.com/tranche-billing/tranche/internal/portal"
	"github.com/tranche-billing/tranche/internal/webhook"
	"github.com/tranche-billing/tranche/persistence"
)

// Migrate brings every table up to date, and returns the runtime's store.
func Migrate(ctx context.Context, db *persistence.DB) (*persistence.Store, error) {
	for _, migrate := range []func(context.Context, *persistence.DB) error{
		books.Migrate, audit.Migrate, auth.Migrate, feed.Migrate, webhook.Migrate, portal.Migrate, mail.Migrate,
		imports.Migrate, payouts.Migrate,
	} {
		if err := migrate(ctx, db); err != nil {
			return nil, err
		}
	}

	return persistence.NewStore(ctx, db)
}
