package books

import "github.com/tranche-billing/tranche/persistence"

const primaryKey = "PRIMARY"

// Index follows a table's name, and makes a query use that index. Left to itself, a planner with no
// statistics prefers the one on status, which can lead it through half of the table.
func (s *Store) Index(name string) string {
	switch {
	case s.db.Dialect() == persistence.MySQL:
		return " FORCE INDEX (" + name + ") "
	case name == primaryKey:
		return " NOT INDEXED "
	default:
		return " INDEXED BY " + name + " "
	}
}

// ThenJoin is a join that reads its tables in the order written.
func (s *Store) ThenJoin() string {
	if s.db.Dialect() == persistence.MySQL {
		return " STRAIGHT_JOIN "
	}

	return " CROSS JOIN "
}
