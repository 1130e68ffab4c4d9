package mail

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/books"
)

const (
	lettersPerRound = 100
	// roundTime is the real time after which a round starts no more messages.
	roundTime = 2 * time.Second

	// These are in business time. The wait for a failing server doubles from the first to the second.
	minServerDelay = time.Minute
	maxServerDelay = time.Hour
	recipientDelay = 30 * time.Minute
)

// draft is a letter that is still worth sending.
type draft struct {
	letter
	facts facts
	to    string
}

// outcome sorts a round's letters. Those in neither list stay due.
type outcome struct {
	done, deferred []letter
	serverErr      error
}

// send sends first and records after: a crash between repeats a message, under the same Message-ID.
func (m *Mailer) send(ctx context.Context, state stateRow) error {
	now := m.parts.Now()

	var letters []letter

	err := m.parts.DB.Read(ctx).Where("send_at BETWEEN 1 AND ?", now.UnixMicro()).Order("send_at, expires_at, sequence").Limit(lettersPerRound).Find(&letters).Error
	if err != nil || len(letters) == 0 {
		return err
	}

	drafts, stale, err := m.draft(ctx, letters, now)
	if err != nil {
		return err
	}

	result := outcome{done: stale}
	if len(drafts) > 0 {
		if err := m.transmit(ctx, drafts, &result); err != nil {
			return err
		}
	}

	if state.RetryAt = 0; result.serverErr == nil {
		state.FailingSince = 0
	} else {
		m.parts.Log.WithError(result.serverErr).Warn("mail waits: the SMTP server is failing")

		state.FailingSince = cmp.Or(state.FailingSince, now.UnixMicro())
		state.RetryAt = now.Add(min(max(now.Sub(time.UnixMicro(state.FailingSince)), minServerDelay), maxServerDelay)).UnixMicro()
	}

	return m.parts.DB.Write(ctx, func(_ context.Context, tx *gorm.DB) error {
		return errors.Join(
			tx.Model(&letter{}).Where("id IN ?", idsOf(result.done)).Update("send_at", 0).Error,
			tx.Model(&letter{}).Where("id IN ?", idsOf(result.deferred)).Update("send_at", now.Add(recipientDelay).UnixMicro()).Error,
			// A schedule's next change is news again.
			tx.Where("id IN ? AND kind = ?", idsOf(result.done), scheduleMail).Delete(&letter{}).Error,
			tx.Select("failing_since", "retry_at").Updates(&state).Error,
		)
	})
}

func idsOf(letters []letter) []string {
	ids := make([]string, len(letters))
	for index, l := range letters {
		ids[index] = l.ID
	}

	return ids
}

// draft reads each letter's facts from the books as they are now.
func (m *Mailer) draft(ctx context.Context, letters []letter, now time.Time) (drafts []draft, stale []letter, err error) {
	payers, err := m.payersOf(ctx, letters)
	if err != nil {
		return nil, nil, err
	}

	for _, l := range letters {
		payer := payers[l.PayerID]
		d, holds := draft{letter: l, to: payer.Email}, false

		if payer.Email != "" && l.ExpiresAt > now.UnixMicro() && m.templates[l.Kind] != nil {
			if d.facts, holds, err = m.factsOf(ctx, l, now); err != nil && !books.IsMissing(err) {
				return nil, nil, err
			}
		}

		if d.facts.Name, d.facts.Business = oneLine(payer.Name), cmp.Or(m.parts.Name, m.parts.SMTP.From.Name); holds {
			drafts = append(drafts, d)
		} else {
			stale = append(stale, l)
		}
	}

	return drafts, stale, nil
}

func (m *Mailer) factsOf(ctx context.Context, l letter, now time.Time) (f facts, holds bool, err error) {
	if l.PlanID != "" {
		book, err := m.books.Book(ctx, l.PlanID)
		if err != nil {
			return f, false, err
		}

		f, holds = planFacts(l, &book, now)
	} else {
		schedule, err := m.books.Schedule(ctx, l.ScheduleID)
		if err != nil {
			return f, false, err
		}

		f, holds = scheduleFacts(l, &schedule, time.Duration(m.parts.SMTP.RemindDays)*24*time.Hour)
	}

	if holds {
		var method installment.Method

		method, err = m.books.Method(ctx, f.method)
		f.Mandate = method.Mandate
		holds = l.Kind != reminderMail || !method.IsBlocked() // no debit will be tried
	}

	return f, holds, err
}
