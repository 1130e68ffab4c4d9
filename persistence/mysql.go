package persistence

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"
	gormmysql "gorm.io/driver/mysql"
)

const (
	mysqlWriters = 16
	mysqlReaders = 16

	connectTimeout = 10 * time.Second

	// Strict, so that a value that does not fit is refused instead of cut short.
	everySession = "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,ONLY_FULL_GROUP_BY,NO_ENGINE_SUBSTITUTION'"

	readCommitted = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
)

// session is how the connections of one pool are set up.
type session struct {
	statements []string
	timeout    time.Duration // for one answer from the server; 0 is none
	idle       time.Duration // in the pool; well under wait_timeout, so that the client hangs up first
	writes     bool
}

var (
	// A frozen process must not keep its row locks, so the server drops a silent writer after 10 s.
	writerSession = session{
		statements: []string{
			everySession + ", wait_timeout = 10, net_read_timeout = 10, net_write_timeout = 10" +
				", innodb_lock_wait_timeout = 5, lock_wait_timeout = 5",
			readCommitted,
		},
		timeout: 30 * time.Second,
		idle:    5 * time.Second,
		writes:  true,
	}
	readerSession = session{
		statements: []string{everySession + ", wait_timeout = 600", readCommitted + ", READ ONLY"},
		timeout:    10 * time.Minute,
		idle:       time.Minute,
	}
	unhurriedSession = session{statements: []string{everySession, readCommitted}}
)

type mysqlDialector struct{ gormmysql.Dialector }

func (mysqlDialector) Translate(err error) error { return translate(err) }

func openMySQL(ctx context.Context, dsn string) (*DB, error) {
	config, err := parseMySQL(dsn)
	if err != nil {
		return nil, err
	}

	db := &DB{dialect: MySQL}
	db.openUnhurried = func() (*sql.DB, error) { return unhurriedSession.pool(config, new(primary)) }

	if err := db.connectMySQL(ctx, config); err != nil {
		_ = db.Close()
		return nil, explainMySQL(config, err)
	}

	return db, nil
}

func (db *DB) connectMySQL(ctx context.Context, config *mysql.Config) (err error) {
	written := new(primary)

	if db.writers, err = writerSession.pool(config, written); err != nil {
		return err
	}
	if db.readers, err = readerSession.pool(config, written); err != nil {
		return err
	}
	if err = db.readers.PingContext(ctx); err != nil {
		return err
	}

	// MariaDB has RETURNING and MySQL does not. Without it they run the same statements.
	settings := &gormmysql.Config{Conn: db.readers, DisableWithReturning: true}

	return db.start(mysqlDialector{gormmysql.Dialector{Config: settings}}, mysqlWriters, mysqlReaders)
}

// explainMySQL turns a failure to connect into advice.
func explainMySQL(config *mysql.Config, err error) error {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch refusal.Number {
		case 1044, 1045, 1698:
			return fmt.Errorf("MySQL at %s refused user %q: check the password, and the user's grants on %q",
				config.Addr, config.User, config.DBName)
		case 1049:
			return fmt.Errorf("MySQL at %s has no database %q: make it with CREATE DATABASE", config.Addr, config.DBName)
		}
	}

	return fmt.Errorf("cannot connect to MySQL at %s: %w; check that it is running, and the address and tls options",
		config.Addr, translate(err))
}

func (s session) pool(config *mysql.Config, written *primary) (*sql.DB, error) {
	config = config.Clone()
	config.ReadTimeout, config.WriteTimeout = s.timeout, s.timeout
	config.RejectReadOnly = s.writes // hang up on a former primary, so that a new connection finds the new one

	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}

	pool := sql.OpenDB(sessionConnector{Connector: connector, session: s, primary: written})
	pool.SetConnMaxIdleTime(s.idle)

	return pool, nil
}
