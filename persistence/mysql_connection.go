package persistence

import (
	"context"
	"database/sql/driver"
	"fmt"
	"sync/atomic"
)

// primary names the server that the latest writer reached. After a switchover the former one may
// stay up, and a reader that stayed with it would not see what is written.
type primary struct{ atomic.Pointer[string] }

// sessionConnector sets each new connection up for its pool.
type sessionConnector struct {
	driver.Connector
	session session
	primary *primary
}

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	bounded, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()

	conn, err := c.connect(bounded)
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}

	return conn, err
}

func (c sessionConnector) connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}

	conn := &serverConn{mysqlConn: opened.(mysqlConn), primary: c.primary}
	if err := conn.setUp(ctx, c.session.statements); err != nil {
		_ = conn.Close()
		return nil, err
	}

	if c.session.writes {
		c.primary.Store(&conn.server)
	}

	return conn, nil
}

// mysqlConn is all that the driver's connections offer to database/sql.
type mysqlConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// serverConn is a connection that knows which server it reached.
type serverConn struct {
	mysqlConn
	server  string
	primary *primary
}

func (c *serverConn) setUp(ctx context.Context, statements []string) error {
	for _, statement := range statements {
		if _, err := c.ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}

	rows, err := c.QueryContext(ctx, "SELECT CONCAT_WS(' ', @@hostname, @@port, @@server_id)", nil)
	if err != nil {
		return err
	}
	defer rows.Close()

	row := make([]driver.Value, 1)
	err = rows.Next(row)
	c.server = fmt.Sprintf("%s", row[0])

	return err
}

// ResetSession runs before a connection is used again, and gives it up if the primary has moved.
func (c *serverConn) ResetSession(ctx context.Context) error {
	if now := c.primary.Load(); now != nil && *now != c.server {
		return driver.ErrBadConn
	}

	return c.mysqlConn.ResetSession(ctx)
}
