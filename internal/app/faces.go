package app

import (
	"context"
	"fmt"
	"regexp"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/oklog/ulid/v2"

	"github.com/tranche-billing/tranche/api"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/reports"
	"github.com/tranche-billing/tranche/runtime"
	"github.com/tranche-billing/tranche/web"
	"github.com/tranche-billing/tranche/web/payer"
)

func (a *App) makeFaces(context.Context) error {
	parts := ops.Parts{
		Books: a.Books, Node: a.Node, Board: a.board, Remote: a.remote, Post: a.store.Post,
		Zone: a.options.Config.TimeZone, Mode: a.options.Mode,
	}
	if a.options.Clock != nil {
		parts.Advance = a.advance
	}

	a.Ops = ops.New(parts)
	a.makeOutside()
	a.Reports = reports.New(a.DB, a.Books, reports.Options{Ops: a.Ops, Now: a.Ops.Now, Zone: parts.Zone, Accounts: a.options.Config.Accounts})

	e := echo.New()
	e.Use(correlate, middleware.RecoverWithConfig(middleware.RecoverConfig{DisableStackAll: true, LogErrorFunc: a.logPanic}))

	a.Handler = e
	system, log := a.Ops.System(a.store), a.options.Log

	api.Mount(e, api.Options{
		Ops: a.Ops, Reports: a.Reports, System: system, Auth: a.Auth, Log: log, Feed: a.Feed, Webhooks: a.Webhooks, Portal: a.Portal,
	})
	payer.Mount(e, a.Portal, log)

	return web.Mount(e, web.Options{
		Ops: a.Ops, Reports: a.Reports, System: system, Auth: a.Auth, Log: log, Webhooks: a.Webhooks, Portal: a.Portal, Config: a.options.Config,
	})
}

var plainID = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)

// correlate gives a request the id that its log lines, messages and audit lines carry.
func correlate(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		id := c.Request().Header.Get(echo.HeaderXRequestID)
		if !plainID.MatchString(id) {
			id = "req_" + ulid.Make().String()
		}

		c.Response().Header().Set(echo.HeaderXRequestID, id)
		c.SetRequest(c.Request().WithContext(runtime.WithCorrelationID(c.Request().Context(), id)))

		return next(c)
	}
}

func (a *App) logPanic(c echo.Context, err error, stack []byte) error {
	a.options.Log.WithField("correlation_id", runtime.CorrelationID(c.Request().Context())).
		WithField("stack", string(stack)).WithError(err).Error("a request panicked")

	return fmt.Errorf("panic: %w", err)
}
