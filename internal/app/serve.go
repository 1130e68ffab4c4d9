package app

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"
)

// Limits on slow clients. An answer has none, since an export or a move of the test clock may be long.
const (
	headerTimeout = 10 * time.Second
	bodyTimeout   = 2 * time.Minute
	idleTimeout   = 2 * time.Minute
	// lastRequests is how long requests in progress get to finish at a stop.
	lastRequests = 5 * time.Second
)

// maxConnections bounds those that are open. More wait in the listener's queue.
const maxConnections = 8192

// Serve runs the node and its HTTP server until ctx ends.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: a.Handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: 64 << 10,
	}
	group, ctx := errgroup.WithContext(ctx)

	group.Go(func() error { return a.Run(ctx) })
	group.Go(func() error {
		// Connections wait in the listener's queue, so the first request finds a node that is ready.
		a.awaitReady(ctx)

		if err := server.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
			return err
		}

		return nil
	})
	group.Go(func() error {
		<-ctx.Done()

		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastRequests)
		defer cancel()

		if server.Shutdown(grace) != nil {
			return server.Close()
		}

		return nil
	})

	return group.Wait()
}

// awaitReady gives up after a while, so that the health checks can say that the node is not.
func (a *App) awaitReady(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()

	for ticks := time.Tick(2 * time.Millisecond); !a.Node.Ready(); {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
