package audit

import "time"

type row struct {
	ID            int64
	At            int64
	Who           string
	Action        string
	Subject       string
	Payer         string
	Plan          string
	Reason        string
	StateBefore   string
	StateAfter    string
	CorrelationID string
}

func (row) TableName() string { return "audit_entries" }

func toRow(entry Entry) row {
	if entry.At.IsZero() {
		entry.At = time.Now()
	}

	return row{
		At:            entry.At.UnixMicro(),
		Who:           entry.Who,
		Action:        entry.Action,
		Subject:       entry.Subject,
		Payer:         entry.Payer,
		Plan:          entry.Plan,
		Reason:        entry.Reason,
		StateBefore:   entry.Before,
		StateAfter:    entry.After,
		CorrelationID: entry.CorrelationID,
	}
}

func (r row) entry() Entry {
	return Entry{
		ID:            r.ID,
		At:            time.UnixMicro(r.At).UTC(),
		Who:           r.Who,
		Action:        r.Action,
		Subject:       r.Subject,
		Payer:         r.Payer,
		Plan:          r.Plan,
		Reason:        r.Reason,
		Before:        r.StateBefore,
		After:         r.StateAfter,
		CorrelationID: r.CorrelationID,
	}
}
