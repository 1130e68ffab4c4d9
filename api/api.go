// Package api serves the operations as a REST API: routes, JSON shapes and problems.
// It holds no rules of its own, and reaches storage only through the operations.
package api

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"
	"github.com/sirupsen/logrus"

	"github.com/tranche-billing/tranche/api/internal/limit"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/gateway"
	"github.com/tranche-billing/tranche/internal/notify/feed"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/internal/services"
)

// Options are the services behind the routes.
type Options struct {
	services.All

	Feed *feed.Feed
	Log  logrus.FieldLogger

	// GatewayRoutes are those that the gateway types bring.
	GatewayRoutes []gateway.Route

	Metrics http.Handler
	// RequestRate is the requests a second that one key may make.
	RequestRate int
}

type server struct {
	Options
	echo   *echo.Echo
	huma   huma.API
	limits *limit.Limiter
	posts  map[string]route
	// changeAnswers has, for each type of change, how its routes answer.
	changeAnswers map[reflect.Type]func(ops.Spec, any) answer[any]
}

const metricsPath = "/metrics"

// Mount adds /v1, the health checks, the metrics and /openapi.json.
func Mount(e *echo.Echo, options Options) {
	s := newServer(e, options, shapeless{newRegistry()})
	openAPI := sync.OnceValue(func() *huma.OpenAPI { return describe(options) })

	e.Use(s.guard)
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", s.ready)
	e.GET("/openapi.json", func(c echo.Context) error { return c.JSON(http.StatusOK, openAPI()) })
	e.GET(metricsPath, echo.WrapHandler(s.Metrics))
}

// newServer adds the routes under /v1.
func newServer(e *echo.Echo, options Options, schemas huma.Registry) *server {
	s := &server{Options: options, echo: e, limits: limit.New(options.RequestRate), posts: map[string]route{}}
	s.changeAnswers = map[reflect.Type]func(ops.Spec, any) answer[any]{}
	s.huma = humaecho.NewV4(e, humaConfig(schemas))

	s.installmentRoutes()
	s.planRoutes()
	s.offerRoutes()
	s.scheduleRoutes()
	s.payerRoutes()
	s.timelineRoutes()
	s.nextChargeRoutes()
	s.controlRoutes()
	s.gatewayRoutes()
	s.eventRoutes()
	s.webhookRoutes()
	s.payerLinkRoutes()
	s.documentRoutes()
	s.reportRoutes()
	s.exceptionRoutes()
	s.exportRoutes()
	s.importRoutes()
	s.bulkRoutes()
	s.payoutRoutes()
	s.bankReportRoutes()
	s.bankFileRoutes()
	s.approvalRoutes()
	s.auditRoutes()
	s.userRoutes()
	s.keyRoutes()
	s.systemRoutes()

	return s
}

func (s *server) ready(c echo.Context) error {
	if !s.Ops.Ready() {
		return c.String(http.StatusServiceUnavailable, "not ready\n")
	}

	return c.String(http.StatusOK, "ready\n")
}

// guard lets nothing under /v1 through without a key, not even the news that a route does not exist.
// Gateway events are signed instead.
func (s *server) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		if path := request.URL.Path; path != "/v1" && path != metricsPath && !strings.HasPrefix(path, "/v1/") {
			return next(c)
		}

		err := s.admit(c, next)
		if err != nil && !c.Response().Committed {
			return s.problemFor(request.Context(), err).write(c)
		}

		return err
	}
}

func (s *server) admit(c echo.Context, next echo.HandlerFunc) (err error) {
	var (
		request   = c.Request()
		ctx       = ops.WithKey(request.Context(), idempotencyKey(request.Header))
		principal auth.Principal
	)

	if c.Path() != gatewayEventsRoute {
		if principal, err = s.authenticate(ctx, request.Header.Get("Authorization")); err != nil {
			return err
		}

		ctx = auth.With(ctx, principal)
	}

	// Check the role before reading the body, so that a key cannot make the server read a large
	// body that its role may not send.
	var target route
	if known, ok := s.posts[c.Path()]; ok && request.Method == http.MethodPost {
		if _, err := auth.Require(ctx, known.role); err != nil {
			return err
		}

		target = known
	}

	leave, err := s.limits.Admit(ctx, principal.ID, target.room(request.ContentLength))
	if err != nil {
		return newProblem(http.StatusTooManyRequests, err.Error())
	}
	defer leave()

	c.SetRequest(request.WithContext(ctx))

	return next(c)
}

func (s *server) authenticate(ctx context.Context, header string) (auth.Principal, error) {
	scheme, key, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return auth.Principal{}, auth.ErrSignIn
	}

	return s.Auth.Authenticate(ctx, strings.TrimSpace(key))
}

// idempotencyKey takes the header bare, or quoted as its standard has it.
func idempotencyKey(header http.Header) string {
	key := header.Get("Idempotency-Key")
	if len(key) > 2 && key[0] == '"' && key[len(key)-1] == '"' {
		return key[1 : len(key)-1]
	}

	return key
}
