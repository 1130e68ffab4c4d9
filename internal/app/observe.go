package app

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/oklog/ulid/v2"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/runtime"
)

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

// measure names a request by its route's pattern, never by its path, which may hold a payer's token.
func (a *App) measure(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		route, started := "other", time.Now()
		if method := c.Request().Method; c.Path() != "" && (method == "GET" || method == "POST") {
			route = method + " " + c.Path()
		}

		ctx, end := a.traces.Request(c.Request(), route)
		c.SetRequest(c.Request().WithContext(ctx))

		if err := next(c); err != nil {
			c.Error(err)
		}

		end(c.Response().Status)
		a.metrics.Request(route, c.Response().Status, time.Since(started))

		return nil
	}
}

func (a *App) callGateway(ctx context.Context, payer installment.PayerID, call installment.Call) installment.Result {
	started := time.Now()
	result := a.board.Call(ctx, payer, call)

	a.metrics.Call(result, time.Since(started))
	a.traces.Call(ctx, result, started)

	return result
}

func (a *App) logPanic(c echo.Context, err error, stack []byte) error {
	a.options.Log.WithField("correlation_id", runtime.CorrelationID(c.Request().Context())).
		WithField("stack", string(stack)).WithError(err).Error("a request panicked")

	return fmt.Errorf("panic: %w", err)
}
