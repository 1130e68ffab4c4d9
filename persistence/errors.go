package persistence

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"
)

// Errors to test for with [errors.Is].
var (
	// ErrDuplicate means that a row would have repeated a primary or unique key.
	ErrDuplicate = errors.New("duplicate key")

	// ErrUnavailable means that the database is unreachable, overloaded, read-only or full.
	// Nothing was written, and the same call may succeed later.
	ErrUnavailable = errors.New("the database is unavailable")

	// ErrCommitUnknown means that a commit got no answer. It may have happened, or may happen yet.
	ErrCommitUnknown = errors.New("the database did not confirm a commit")

	// ErrLocked means that another process holds the SQLite file's lock.
	ErrLocked = errors.New("in use by another process")

	// ErrSchemaNewer means that a later version of the program has migrated the database.
	ErrSchemaNewer = errors.New("the database is newer than this program")

	// ErrSchemaOlder means that the database lacks migrations, or was never set up.
	ErrSchemaOlder = errors.New("the database is not up to date")
)

// errContended marks a transaction that lost to another and is worth running again.
var errContended = fmt.Errorf("%w: transactions are contending", ErrUnavailable)

// sqlitePrimaryCode masks the detail off an extended result code.
const sqlitePrimaryCode = 0xff

// translate marks a driver's error with the kind that callers act on, and leaves others as they are.
func translate(err error) error {
	if err == nil || errors.Is(err, ErrDuplicate) || errors.Is(err, ErrUnavailable) || errors.Is(err, ErrCommitUnknown) {
		return err
	}

	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return translateMySQL(err, refusal)
	}
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok {
		return translateSQLite(err, refusal)
	}
	if isDisconnection(err) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}

	return err
}

func isDisconnection(err error) bool {
	_, network := errors.AsType[*net.OpError](err)

	return network || errors.Is(err, mysql.ErrInvalidConn) || errors.Is(err, driver.ErrBadConn) ||
		errors.Is(err, sql.ErrConnDone)
}

// blamesData tells whether the database refused a statement for its values.
func blamesData(err error) bool {
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok {
		switch refusal.Number {
		case 1265, 1364, 1366, 3819: // a value cut short, missing or malformed; a failed CHECK
			return true
		}
		class := string(refusal.SQLState[:2])

		return class == "22" || class == "23" || class == "45" // data, constraints, a trigger's SIGNAL
	}

	if refusal, ok := errors.AsType[*sqlite.Error](err); ok {
		code := refusal.Code() & sqlitePrimaryCode

		return code == sqlitecode.SQLITE_CONSTRAINT || code == sqlitecode.SQLITE_TOOBIG || code == sqlitecode.SQLITE_MISMATCH
	}

	return errors.Is(err, ErrDuplicate) || errors.Is(err, mysql.ErrPktTooLarge)
}

// blamesDatabase tells whether an error came from the database, and not for the values sent to it.
func blamesDatabase(err error) bool {
	_, fromMySQL := errors.AsType[*mysql.MySQLError](err)
	_, fromSQLite := errors.AsType[*sqlite.Error](err)

	return (fromMySQL || fromSQLite) && !blamesData(err) ||
		errors.Is(translate(err), ErrUnavailable) || errors.Is(err, ErrCommitUnknown) || errors.Is(err, sql.ErrTxDone)
}

func translateMySQL(err error, refusal *mysql.MySQLError) error {
	switch refusal.Number {
	case 1062: // The message quotes the value, which may be a secret. Keep only the key's name.
		key := refusal.Message[strings.LastIndexByte(refusal.Message, ' ')+1:]
		return fmt.Errorf("%w: %s", ErrDuplicate, key)

	case 1020, // a row changed under MariaDB's snapshot isolation
		1205, // lock wait time-out
		1213, // deadlock, or a lost Galera certification
		3101: // a lost Group Replication certification
		return fmt.Errorf("%w: %w", errContended, err)

	case 3, 1021, 1030, 1114, // the disk is full or failing
		1037, 1038, 1041, // out of memory
		1040, 1203, 1226, // too many connections
		1047,                   // a Galera node outside its quorum
		1053, 1317, 1927, 4031, // shut down, interrupted, killed or dropped as idle
		1158, 1159, 1160, 1161, // network trouble
		1290, 1836, // read-only, as a former primary is
		1969, 3024, // the server's limit on a statement's time
		3100: // a Group Replication member outside its quorum
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}

	return err
}

func translateSQLite(err error, refusal *sqlite.Error) error {
	switch refusal.Code() {
	case sqlitecode.SQLITE_CONSTRAINT_PRIMARYKEY, sqlitecode.SQLITE_CONSTRAINT_UNIQUE:
		return fmt.Errorf("%w: %w", ErrDuplicate, err)
	}

	switch refusal.Code() & sqlitePrimaryCode {
	case sqlitecode.SQLITE_BUSY, sqlitecode.SQLITE_LOCKED:
		return fmt.Errorf("%w: %w", errContended, err)
	case sqlitecode.SQLITE_FULL, sqlitecode.SQLITE_IOERR, sqlitecode.SQLITE_CANTOPEN, sqlitecode.SQLITE_NOMEM,
		sqlitecode.SQLITE_READONLY:
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}

	return err
}
