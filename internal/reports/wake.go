package reports

import (
	"database/sql"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/internal/protocol"
)

// awaitingAttempt is the FROM and WHERE of a query for the installments whose next attempt is set,
// to which a caller adds a range of wake_at. It names every partition and gateway, so that the
// monitors' index serves and billing has no other to keep up.
func (s *Service) awaitingAttempt(tx *gorm.DB, parameters named) (string, error) {
	gateways, err := s.wakeGateways(tx)

	parts := make([]int, protocol.Partitions)
	for part := range parts {
		parts[part] = part
	}

	parameters["parts"], parameters["gateways"] = parts, gateways

	return " FROM installments" + s.books.Index("installments_by_wake") +
		"WHERE part IN @parts AND wake_gateway IN @gateways AND wake_follow_up = 0 AND wake_at IS NOT NULL ", err
}

// wakeGateways lists the gateways that something waits for, by stepping through the index from one to the next.
// The list starts with the empty name, so it is never empty.
func (s *Service) wakeGateways(tx *gorm.DB) ([]string, error) {
	steps := make([]string, protocol.Partitions)
	for part := range steps {
		steps[part] = fmt.Sprintf(`SELECT (SELECT wake_gateway FROM installments %s
			WHERE part = %d AND wake_gateway > @after AND wake_at IS NOT NULL ORDER BY wake_gateway LIMIT 1) AS name`,
			s.books.Index("installments_by_wake"), part)
	}

	query := "SELECT MIN(name) FROM (" + strings.Join(steps, " UNION ALL ") + ") AS steps"

	for gateways := []string{""}; ; {
		var next sql.NullString

		if err := tx.Raw(query, named{"after": gateways[len(gateways)-1]}).Scan(&next).Error; err != nil || !next.Valid {
			return gateways, err
		}

		gateways = append(gateways, next.String)
	}
}
