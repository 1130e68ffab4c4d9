package persistence

import (
	"cmp"
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/tranche-billing/tranche/runtime"
)

// Statements stay within SQLite's 32,766 placeholders and, even if escaping doubles them, within
// MariaDB's 16 MiB packet. A larger row goes alone, and one that no packet can hold is rejected.
const (
	rowsPerStatement  = 500
	bytesPerStatement = 4 << 20
	bytesPerRow       = 15 << 20
)

// row tells the size of its unbounded columns.
type row interface{ bytes() int }

var skipExisting = clause.OnConflict{DoNothing: true}

func replacing(key string, columns ...string) clause.OnConflict {
	return clause.OnConflict{Columns: []clause.Column{{Name: key}}, DoUpdates: clause.AssignmentColumns(columns)}
}

// insertRows writes rows in their order, in as few statements as the limits allow.
func insertRows[R row](tx *gorm.DB, table string, rows []R, clauses ...clause.Expression) error {
	for len(rows) > 0 {
		count, size := 1, rows[0].bytes()
		if size > bytesPerRow {
			return fmt.Errorf("%w: a row of %s has %d bytes, and the limit is %d", runtime.ErrRejected, table, size, bytesPerRow)
		}

		for count < min(len(rows), rowsPerStatement) && size+rows[count].bytes() <= bytesPerStatement {
			size += rows[count].bytes()
			count++
		}

		if err := tx.Table(table).Clauses(clauses...).Create(rows[:count]).Error; err != nil {
			return err
		}
		rows = rows[count:]
	}

	return nil
}

// deleteRows deletes by primary key, in its order, and returns how many rows there were.
func deleteRows[K cmp.Ordered](tx *gorm.DB, table, column string, keys []K) (int, error) {
	deleted := 0

	for chunk := range slices.Chunk(sortedSet(keys), rowsPerStatement) {
		statement := "DELETE FROM " + table + " WHERE " + column + " IN ?"
		if Dialect(tx.Name()) == MySQL {
			// Left alone, they scan a small table and wait for other nodes' uncommitted rows. The order
			// and limit keep MySQL to the keys; safe updates, which only MariaDB reads here, do so for it.
			statement = fmt.Sprintf("/*M! SET STATEMENT sql_safe_updates = 1 FOR */ %s ORDER BY %s LIMIT %d",
				statement, column, len(chunk))
		}

		result := tx.Exec(statement, chunk)
		if result.Error != nil {
			return 0, result.Error
		}
		deleted += int(result.RowsAffected)
	}

	return deleted, nil
}

// findRows runs a query whose one placeholder is a list, on any number of keys.
func findRows[R any, K cmp.Ordered](tx *gorm.DB, query string, keys []K) ([]R, error) {
	var all []R

	for chunk := range slices.Chunk(sortedSet(keys), rowsPerStatement) {
		var rows []R
		if err := tx.Raw(query, chunk).Find(&rows).Error; err != nil {
			return nil, err
		}
		all = append(all, rows...)
	}

	return all, nil
}

func sortedSet[K cmp.Ordered](keys []K) []K {
	keys = slices.Clone(keys)
	slices.Sort(keys)

	return slices.Compact(keys)
}

func convert[From, To any](items []From, to func(From) To) []To {
	if len(items) == 0 {
		return nil
	}

	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = to(item)
	}

	return converted
}

// sortedBy sorts rows in place. Writing in key order touches fewer pages, and takes locks in one order.
func sortedBy[R any, K cmp.Ordered](rows []R, key func(R) K) []R {
	slices.SortStableFunc(rows, func(a, b R) int { return cmp.Compare(key(a), key(b)) })

	return rows
}
