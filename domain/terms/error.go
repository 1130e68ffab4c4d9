package terms

import "fmt"

// Error is a refusal of terms.
type Error struct {
	Field  string // as the API spells it, such as schedule.items[2].amount
	Reason string
}

func (e *Error) Error() string { return e.Field + ": " + e.Reason }

func refuse(field, format string, arguments ...any) error {
	return &Error{Field: field, Reason: fmt.Sprintf(format, arguments...)}
}
