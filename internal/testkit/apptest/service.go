// Package apptest runs the whole service inside a test: a real store, the real actors and API, a
// test clock, and a fake gateway on loopback that keeps its own record. Only tests import it.
package apptest

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"runtime/debug"
	"sync"
	"testing"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/internal/app"
	"github.com/tranche-billing/tranche/internal/config"
	"github.com/tranche-billing/tranche/internal/gateway/httpgateway"
	"github.com/tranche-billing/tranche/internal/testkit/fakegateway"
	"github.com/tranche-billing/tranche/internal/testkit/testdb"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/persistence/books/verify"
	"github.com/tranche-billing/tranche/runtime"
)

// AdminKey is the key of every service that tests start.
const AdminKey = "admin-key-for-tests"

// Options describe a service. The zero value is SQLite, with the clock at 2027-01-01T00:00:00Z.
type Options struct {
	DSN string
	// Now is where the clock starts, in RFC 3339. RealTime has no test clock.
	Now      string
	RealTime bool
	// Acme may change the settings of the gateway "acme", and Configure anything else.
	Acme      func(*config.Gateway)
	Configure func(*app.Options)
}

// Service is a running node. Its Client calls it as an admin.
type Service struct {
	Client

	App   *app.App
	Clock *runtime.ManualClock
	// Gateway is the other end of "acme". It outlives restarts.
	Gateway *fakegateway.Server
	// Options are those of the next Restart.
	Options app.Options

	log  *logBuffer
	stop func()
}

// Start returns a settled service that stops with the test.
func Start(t testing.TB, options Options) *Service {
	t.Helper()

	s := &Service{Client: Client{T: t, Key: AdminKey}, log: &logBuffer{}}
	now := time.Now

	if !options.RealTime {
		s.Clock = runtime.NewManualClock(Time(t, cmp.Or(options.Now, "2027-01-01T00:00:00Z")))
		now = s.Clock.Now
	}

	own := &httpgateway.Options{Secret: fakegateway.Secret, Lookups: true}
	acme := config.Gateway{
		Type: "http", Own: own, Concurrency: 1024, Timeout: 30 * time.Second, KeyLifetime: 24 * time.Hour,
	}
	if options.Acme != nil {
		options.Acme(&acme)
	}

	s.Gateway = fakegateway.New(fakegateway.Options{Now: now, KeyLifetime: acme.KeyLifetime})
	own.URL = Serve(t, s.Gateway)
	t.Cleanup(s.Gateway.Release)

	s.Options = app.Options{DSN: options.DSN, Config: config.Default(), Mode: books.Test, Clock: s.Clock, AdminKey: AdminKey, Log: logrus.New()}
	s.Options.Log.SetOutput(s.log)
	s.Options.OutcomePatience = time.Minute // so that what a page says does not depend on the machine's speed
	s.Options.Config.Gateways["acme"] = acme
	s.Options.Config.Outbound.Allow = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}

	// No test cuts the power, or needs a small heap. Benchmarks measure the service as it is run.
	if _, measured := t.(*testing.B); !measured {
		s.Options.Throwaway = true

		debug.SetGCPercent(400)
	}

	if s.Options.DSN == "" {
		s.Options.DSN = testdb.SQLite(t)
	}

	if options.Configure != nil {
		options.Configure(&s.Options)
	}

	makeTables(t, s.Options.DSN)

	t.Cleanup(func() {
		s.Gateway.Release()

		s.Stop()
		if t.Failed() {
			log := s.Log()
			t.Logf("the end of the service's log:\n%s", log[max(0, len(log)-4000):])
		}
	})
	s.start()

	return s
}

// Serve serves a handler on loopback until the test ends, and returns its URL.
func Serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)

	return server.URL
}

func (s *Service) start() {
	s.T.Helper()

	opened, err := app.Open(s.T.Context(), s.Options)
	require.NoError(s.T, err)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.T, err)

	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)

	go func() { served <- opened.Serve(ctx, listener) }()

	s.App, s.URL = opened, "http://"+listener.Addr().String()
	s.stop = func() {
		httpClient.CloseIdleConnections()
		cancel()
		require.NoError(s.T, <-served)
		require.NoError(s.T, opened.Close())
	}

	Eventually(s.T, func() (bool, any) { return s.Get("/readyz").Status == http.StatusOK, "the node is not ready" })
	s.Settle()
}

// Stop stops the node as SIGTERM would.
func (s *Service) Stop() {
	if stop := s.stop; stop != nil {
		s.stop = nil
		stop()
	}
}

// Restart stops the node and starts it again with the clock at that time, if one is given: the time between is downtime.
func (s *Service) Restart(at string) {
	s.T.Helper()
	s.Stop()

	if at != "" {
		s.Clock.Set(Time(s.T, at))
	}

	s.start()
}

// Settle waits until nothing is left to do at the present time.
func (s *Service) Settle() {
	s.T.Helper()

	ctx, cancel := context.WithTimeout(s.T.Context(), time.Minute)
	defer cancel()

	require.NoError(s.T, s.App.Settle(ctx))
}

// Advance moves the clock to an instant, or to the start of a day in UTC, doing all that falls on the way.
func (s *Service) Advance(to string) {
	s.T.Helper()
	s.Post("/v1/test/clock", Object{"now": Time(s.T, to)}).Expect(http.StatusOK)
}

// Wait moves the clock on by a span.
func (s *Service) Wait(span time.Duration) {
	s.T.Helper()
	s.Advance(s.Clock.Now().Add(span).Format(time.RFC3339Nano))
}

// Verify fails the test unless the books are consistent.
func (s *Service) Verify() {
	s.T.Helper()

	findings, err := verify.Findings(s.T.Context(), s.App.DB)
	require.NoError(s.T, err)
	require.Empty(s.T, findings)
}

// Exec runs a statement behind the service's back.
func (s *Service) Exec(statement string, values ...any) {
	s.T.Helper()
	require.NoError(s.T, s.App.DB.Write(s.T.Context(), func(_ context.Context, tx *gorm.DB) error { return tx.Exec(statement, values...).Error }))
}

// Log is everything that the service has logged.
func (s *Service) Log() string { return s.log.String() }

// Time reads an instant, or a day as its start in UTC.
func Time(t testing.TB, text string) time.Time {
	t.Helper()

	if len(text) == len(time.DateOnly) {
		text += "T00:00:00Z"
	}

	at, err := time.Parse(time.RFC3339Nano, text)
	require.NoError(t, err)

	return at
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()

	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()

	return b.text.String()
}

// Deaf listens on loopback until the test ends, and hangs up on every caller.
func Deaf(t testing.TB) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })

	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = connection.Close()
		}
	}()

	return listener.Addr().(*net.TCPAddr)
}
