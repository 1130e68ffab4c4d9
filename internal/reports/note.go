package reports

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/audit"
	"github.com/tranche-billing/tranche/internal/auth"
	"github.com/tranche-billing/tranche/internal/books"
)

const maxNoteLength = 2000

// AddNote adds a note to an open exception, and returns the exception.
func (s *Service) AddNote(ctx context.Context, id, text string) (exception Exception, err error) {
	principal, err := auth.Require(ctx, auth.Operator)
	if err != nil {
		return exception, err
	}

	text = strings.TrimSpace(text)
	if text == "" || !utf8.ValidString(text) || utf8.RuneCountInString(text) > maxNoteLength {
		return exception, invalid("text", "must be text of 1 to %d characters", maxNoteLength)
	}

	open, err := s.ExceptionsByID(ctx, []string{id})
	if err != nil {
		return exception, err
	}

	if len(open) == 0 {
		return exception, notOpen(id)
	}

	exception = open[0]
	note := Note{At: s.now().UTC(), Who: principal.Name, Text: text}
	exception.Notes = append(exception.Notes, note)

	return exception, s.books.Write(ctx, func(ctx context.Context) error {
		err := s.books.AddNote(ctx, books.Note{Subject: id, Payer: exception.Payer.ID, At: note.At, Who: note.Who, Text: text})
		if err != nil {
			return err
		}

		// The trail is kept for ever, so the text, which may be personal, stays out of it.
		subject, _, _ := strings.Cut(id, ":")

		return s.books.Audit(ctx, audit.Entry{
			At: note.At, Who: note.Who, Action: "exception.note", Subject: subject, Payer: string(exception.Payer.ID), Plan: string(exception.Plan),
		})
	})
}

// Notes lists the notes on an exception, open or not, the oldest first. An installment's id is its exception's.
func (s *Service) Notes(ctx context.Context, id string) ([]Note, error) {
	return read(ctx, s, func(ctx context.Context, _ *gorm.DB) ([]Note, error) {
		notes, err := s.books.Notes(ctx, []string{id})

		return each(notes, func(n books.Note) Note { return Note{At: n.At, Who: n.Who, Text: n.Text} }), err
	})
}

func notOpen(id string) *installment.Refusal {
	return &installment.Refusal{Kind: installment.Missing, Reason: fmt.Sprintf("there is no open exception with the id %.80q", id)}
}
