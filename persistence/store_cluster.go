package persistence

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/runtime"
)

// clusterRow is the table's only row. Its lock puts creating the partitions and pausing them in order.
type clusterRow struct {
	ID     int `gorm:"primaryKey;autoIncrement:false"`
	Paused bool
}

// SetPaused implements [runtime.Store]. The flag also holds for partitions that are created later.
func (s *Store) SetPaused(ctx context.Context, paused bool, within func(context.Context) error) error {
	return s.writeAndApply(ctx, func(tx *gorm.DB) error {
		err := tx.Table(clusterTable).Clauses(replacing("id", "paused")).Create(&clusterRow{ID: 1, Paused: paused}).Error
		if err != nil {
			return err
		}

		return tx.Exec("UPDATE runtime_partitions SET paused = ?", paused).Error
	}, within)
}

// Paused reports the flag as [Store.SetPaused] last set it, on any node.
func (s *Store) Paused(ctx context.Context) (bool, error) { return readPaused(s.db.Read(ctx)) }

func readPaused(tx *gorm.DB) (bool, error) {
	var cluster clusterRow
	err := tx.Table(clusterTable).Find(&cluster).Error

	return cluster.Paused, err
}

// ensurePartitions creates the partitions on first use, and otherwise checks their number.
func (s *Store) ensurePartitions(ctx context.Context, partitions int) error {
	if exist, err := checkPartitions(s.db.Read(ctx), partitions); exist || err != nil {
		return err
	}

	return s.write(ctx, func(tx *gorm.DB) error {
		if err := tx.Table(clusterTable).Clauses(skipExisting).Create(&clusterRow{ID: 1}).Error; err != nil {
			return err
		}
		if exist, err := checkPartitions(tx, partitions); exist || err != nil {
			return err
		}

		paused, err := readPaused(tx)
		if err != nil {
			return err
		}

		var rows []partitionRow
		for partition := range partitions {
			rows = append(rows, partitionRow{Part: partition, Paused: paused})
		}

		return insertRows(tx, partitionsTable, rows)
	})
}

func checkPartitions(tx *gorm.DB, partitions int) (exist bool, err error) {
	var count int64
	if err := tx.Table(partitionsTable).Count(&count).Error; err != nil || count == 0 {
		return false, err
	}
	if int(count) != partitions {
		return true, fmt.Errorf("%w: the store has %d partitions, not %d", runtime.ErrRejected, count, partitions)
	}

	return true, nil
}
