package books

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/persistence"
	"github.com/tranche-billing/tranche/runtime"
)

// backupSetting marks a copy that the backup command made.
const backupSetting = "backup"

// Run is the store's record of when and where it was last served.
type Run struct {
	// At is business time. It is zero for a new store.
	At time.Time
	// Store tells this store and its copies from every other, and Beats rises each time that the record is written.
	Store string
	Beats int64
	// Bookmark is the path of the file that had the same record, for a store on SQLite.
	Bookmark string
	Server   Server
}

type runRow struct {
	ID           int
	RanAt        calendar.Micros
	Store        string
	Beats        int64
	Bookmark     string
	DatabaseName string
	DatabaseAt   calendar.Micros
	TablesAt     calendar.Micros
}

func (runRow) TableName() string { return "last_run" }

// LastRun reads the record. For a store that has none, the time is that of the last thing that it did.
func (s *Store) LastRun(ctx context.Context) (Run, error) {
	var row runRow

	if err := s.db.Read(ctx).Find(&row).Error; err != nil || row.ID != 0 {
		return Run{
			At: row.RanAt.Time(), Store: row.Store, Beats: row.Beats, Bookmark: row.Bookmark,
			Server: Server{Database: row.DatabaseName, Now: row.DatabaseAt.Time(), TablesMade: row.TablesAt.Time()},
		}, err
	}

	var listed, told sql.NullInt64

	err := errors.Join(
		s.db.Read(ctx).Raw("SELECT MAX(listed_at) FROM watermarks").Scan(&listed).Error,
		s.db.Read(ctx).Raw("SELECT MAX(at) FROM events WHERE id = (SELECT MAX(id) FROM events)").Scan(&told).Error,
	)

	return Run{At: calendar.Micros(max(listed.Int64, told.Int64)).Time()}, err
}

// SaveRun writes the record.
func (s *Store) SaveRun(ctx context.Context, run Run) error {
	return s.replace(ctx, &runRow{
		ID: 1, RanAt: calendar.MicrosOf(run.At), Store: run.Store, Beats: run.Beats, Bookmark: run.Bookmark,
		DatabaseName: run.Server.Database, DatabaseAt: calendar.MicrosOf(run.Server.Now),
		TablesAt: calendar.MicrosOf(run.Server.TablesMade),
	})
}

// IsBackup reports whether the store is marked as a backup.
func (s *Store) IsBackup(ctx context.Context) (bool, error) {
	var marks int64

	err := s.db.Read(ctx).Model(&settingRow{}).Where("name = ?", backupSetting).Count(&marks).Error

	return marks > 0, err
}

// SetBackup marks a store of any version as a backup, or takes the mark off.
func (s *Store) SetBackup(ctx context.Context, marked bool) error {
	if marked {
		return s.replace(ctx, &settingRow{Name: backupSetting})
	}

	return s.db.Write(ctx, func(_ context.Context, tx *gorm.DB) error {
		return tx.Delete(&settingRow{}, "name = ?", backupSetting).Error
	})
}

// Server is what a database server says of itself. It is zero for SQLite, which has none.
type Server struct {
	Now      time.Time
	Database string
	// TablesMade is when the oldest of the store's tables was made, to the second. Loading a dump makes them all anew.
	TablesMade time.Time
}

// Server asks the database about itself.
func (s *Store) Server(ctx context.Context) (Server, error) {
	if s.db.Dialect() != persistence.MySQL {
		return Server{}, nil
	}

	var row struct {
		Micros, Made calendar.Micros
		Name         string
	}

	err := s.db.Read(ctx).Raw(`SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) AS micros, DATABASE() AS name,
		CAST(COALESCE(UNIX_TIMESTAMP(MIN(create_time)), 0) AS SIGNED) * 1000000 AS made FROM information_schema.tables
		WHERE table_schema = DATABASE() AND table_name IN ('settings', 'watermarks', 'ledger')`).Scan(&row).Error

	return Server{Now: row.Micros.Time(), Database: row.Name, TablesMade: row.Made.Time()}, err
}

// LoadedSince reports whether the tables were created after the store was last seen on that server, as when a dump is
// loaded. Reaching another member of a replicated group does not count, since it had the tables while the store ran.
func (s Server) LoadedSince(was Server) bool {
	same := s.Database == was.Database && s.TablesMade.Equal(was.TablesMade)

	return was.Database != "" && !same && !s.TablesMade.Before(was.Now.Truncate(time.Second))
}

// DueSchedules lists the actors of the schedules whose next occurrence has come, or whose payer has an unmatched charge.
func (s *Store) DueSchedules(ctx context.Context, now time.Time) ([]runtime.Address, error) {
	var rows, astray []struct {
		ID      installment.ScheduleID
		PayerID installment.PayerID
	}

	err := s.db.Read(ctx).Model(&scheduleRow{}).Select("id, payer_id").
		Where("next_at > 0 AND next_at <= ?", calendar.MicrosOf(now)).Order("id").Scan(&rows).Error
	if err == nil {
		err = s.db.Read(ctx).Model(&scheduleRow{}).Select("id, payer_id").
			Where("payer_id IN (SELECT id FROM payers WHERE open_strays > 0)").
			Where("NOT (next_at > 0 AND next_at <= ?)", calendar.MicrosOf(now)).Order("id").Scan(&astray).Error
	}

	rows = append(rows, astray...)

	due := make([]runtime.Address, len(rows))
	for index, row := range rows {
		due[index] = protocol.Schedule(row.PayerID, row.ID)
	}

	return due, err
}

// PausedInstallments lists the actors of the installments in a pause that have fallen due, or have been tried.
func (s *Store) PausedInstallments(ctx context.Context, now time.Time) ([]runtime.Address, error) {
	var rows []struct {
		ID      installment.ID
		PayerID installment.PayerID
	}

	err := s.db.Read(ctx).Model(&installmentRow{}).Select("id, payer_id").
		Where("status = ? AND (try_at <= ? OR attempts > 0)", installment.Paused, calendar.MicrosOf(now)).Order("id").Scan(&rows).Error

	paused := make([]runtime.Address, len(rows))
	for index, row := range rows {
		paused[index] = protocol.Billing(row.PayerID, row.ID)
	}

	return paused, err
}
