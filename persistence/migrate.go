package persistence

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/go-sql-driver/mysql"
)

// How long to wait for another process's lock on a SQLite file before giving up on migrating it.
const migrationLockWait = 30 * time.Second

// Migrate applies those of a set of migrations that the database lacks. Each set has a name and its
// own table of versions. Processes that start together migrate once. A database that has a version
// beyond the set's last is refused with [ErrSchemaNewer].
//
// The set is every file like 0001_accounts.sql in files, at any depth, numbered from 1. A statement ends
// at a line that ends in a semicolon, except between the lines "-- begin statement" and "-- end statement".
// One text serves every dialect, as a [text/template] with {{if .MySQL}}, {{if .SQLite}} and:
//
//	{{key 64}}      up to 64 characters, compared and sorted byte by byte; an index holds 768 in all
//	{{string 200}}  up to 200 characters of prose, in which LIKE ignores case
//	{{text}}        prose of any length
//	{{blob}}        bytes of any length
//	{{serial}}      a primary key that counts up, with gaps, and not in the order of commits
//	{{table}}       follows the closing bracket of CREATE TABLE
//	{{clustered}}   the same, for a table of small rows that is stored in the order of its primary key
//
// Only MySQL enforces the lengths. BIGINT, INTEGER and BOOLEAN are portable as they are; store an
// instant as a BIGINT of Unix microseconds.
//
// MySQL cannot roll a schema change back, so a migration that was cut short is run again from its
// top. Creating what exists and dropping what is gone are passed over; any other statement must be
// safe to repeat.
func (db *DB) Migrate(ctx context.Context, name string, files fs.FS) error {
	set, err := readMigrations(name, files, db.dialect)
	if err != nil {
		return err
	}

	started := time.Now()
	for {
		if err := db.checkVersion(ctx, set); !errors.Is(err, ErrSchemaOlder) {
			return err
		}

		err := db.migrateAlone(ctx, set)
		if !errors.Is(err, ErrLocked) || db.dialect == SQLite && time.Since(started) > migrationLockWait {
			return err
		}

		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// CheckSchema writes nothing. It returns [ErrSchemaOlder] or [ErrSchemaNewer] unless the database
// is exactly as [DB.Migrate] would leave it.
func (db *DB) CheckSchema(ctx context.Context, name string, files fs.FS) error {
	set, err := readMigrations(name, files, db.dialect)
	if err != nil {
		return err
	}

	return db.checkVersion(ctx, set)
}

func (db *DB) checkVersion(ctx context.Context, set migrationSet) error {
	version, err := db.version(ctx, set)

	switch latest := set.latest(); {
	case err != nil:
		return fmt.Errorf("cannot read the version of the %s schema: %w", set.name, err)
	case version > latest:
		return fmt.Errorf("%w: its %s schema is at version %d, not %d; upgrade the program",
			ErrSchemaNewer, set.name, version, latest)
	case version < latest:
		return fmt.Errorf("%w: its %s schema is at version %d, not %d; start the service once to migrate it",
			ErrSchemaOlder, set.name, version, latest)
	}

	return nil
}

// version is 0 for a database that has never seen the set.
func (db *DB) version(ctx context.Context, set migrationSet) (int64, error) {
	exists := "SELECT COUNT(*) FROM sqlite_master WHERE name = ?"
	if db.dialect == MySQL {
		exists = "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?"
	}

	var tables, version int64
	if err := db.Read(ctx).Raw(exists, set.table()).Scan(&tables).Error; err != nil || tables == 0 {
		return 0, err
	}
	err := db.Read(ctx).Table(set.table()).Select("COALESCE(MAX(version), 0)").Scan(&version).Error

	return version, err
}

// migrateAlone fails with ErrLocked while another process may be migrating.
func (db *DB) migrateAlone(ctx context.Context, set migrationSet) error {
	pool, err := db.openUnhurried()
	if err != nil {
		return err
	}
	defer pool.Close()

	unlock, err := db.lockSchema(ctx, pool)
	if err != nil {
		return err
	}
	defer unlock()

	if _, err := pool.ExecContext(ctx, "CREATE TABLE IF NOT EXISTS "+set.table()+" (version BIGINT NOT NULL PRIMARY KEY)"); err != nil {
		return translate(err)
	}

	version, err := db.version(ctx, set)
	for _, m := range set.migrations {
		if err == nil && m.version > version {
			err = m.apply(ctx, pool, set.table())
		}
	}
	if err != nil {
		return fmt.Errorf("cannot migrate the %s schema: %w", set.name, translate(err))
	}

	return db.checkVersion(ctx, set)
}

// apply runs the statements and records the version. Only on SQLite is that all or nothing.
func (m migration) apply(ctx context.Context, pool *sql.DB, versions string) error {
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()

	for i, statement := range m.statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil && !alreadyDone(err) {
			return fmt.Errorf("statement %d of %s: %w", i+1, m.file, err)
		}
	}

	if _, err := tx.ExecContext(ctx, "INSERT INTO "+versions+" VALUES (?)", m.version); err != nil {
		return err
	}

	return tx.Commit()
}

// lockSchema takes a lock that ends with the process. On MySQL it lasts until pool is closed.
func (db *DB) lockSchema(ctx context.Context, pool *sql.DB) (unlock func(), err error) {
	if db.lock != nil {
		return func() {}, nil
	}

	if db.dialect == SQLite {
		lock, err := lockFile(db.path)

		return func() { _ = lock.Unlock() }, err
	}

	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, translate(err)
	}

	var locked sql.NullBool
	err = conn.QueryRowContext(ctx, "SELECT GET_LOCK(LEFT(CONCAT('migrate ', DATABASE()), 64), 1)").Scan(&locked)
	if err == nil && !locked.Bool {
		err = ErrLocked
	}
	if err != nil {
		_ = conn.Close()
		return nil, translate(err)
	}

	return func() { _ = conn.Close() }, nil
}

// alreadyDone tells whether MySQL refused a schema change because an earlier run had made it.
func alreadyDone(err error) bool {
	refusal, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return false
	}

	switch refusal.Number {
	case 1050, 1060, 1061, 1359, 1826, // the table, column, index, trigger or constraint exists
		1051, 1091, 1360: // the table, column, index or trigger is gone
		return true
	}

	return false
}
