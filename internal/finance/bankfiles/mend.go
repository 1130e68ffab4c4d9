package bankfiles

import (
	"context"
	"slices"
	"time"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway/bank"
	"github.com/tranche-billing/tranche/persistence/books"
	"github.com/tranche-billing/tranche/runtime"
)

// lateAsks is how long after a sealing began its debits are still looked for, if it came to nothing.
// Its messages can come late, after a kill or a restore, and lapse in half that time.
const lateAsks = 24 * time.Hour

// mend does what follows from the state of each of a gateway's files, and is safe to repeat. It needs the lock.
func (s *Service) mend(ctx context.Context, g *bank.Gateway) (bank.Standing, error) {
	standing, err := g.Compare(ctx)

	for index := 0; index < len(standing.Files) && err == nil; index++ {
		switch file := &standing.Files[index]; {
		case slices.Contains(standing.Lost, file.ID): // the backup caught it unsealed, and the record has it sealed
		case !file.Made():
			err = s.abandon(ctx, file)
		default:
			err = s.mirror(ctx, g, file, standing.Noted[file.ID])
		}
	}

	return standing, err
}

func (s *Service) set(ctx context.Context, file *books.BankFile, change func(*books.BankFile)) error {
	changed, err := s.Books.ChangeBankFile(ctx, file.ID, func(stored *books.BankFile) error {
		change(stored)

		return nil
	})
	if err == nil {
		*file = changed
	}

	return err
}

func done(file *books.BankFile) { file.Done = true }

// abandon withdraws the attempts of a file that was cut short. It first makes sure that the file is never sealed.
func (s *Service) abandon(ctx context.Context, file *books.BankFile) error {
	if file.State == books.FileGathering {
		err := s.set(ctx, file, func(stored *books.BankFile) {
			if stored.State == books.FileGathering {
				stored.State = books.FileAbandoned
			}
		})
		if err != nil {
			return err
		}
	}

	if file.Made() {
		return nil
	}

	return s.withdraw(ctx, file)
}

// mirror gives the books and the record what the other knows of a file. A void file's debits are withdrawn only then.
func (s *Service) mirror(ctx context.Context, g *bank.Gateway, file *books.BankFile, noted bank.Facts) error {
	if !file.Recorded {
		if err := s.record(ctx, g, file); err != nil {
			return err
		}
	}

	err := s.share(ctx, g, file, bank.Downloaded, noted.Downloaded, file.Downloaded, func(f *books.BankFile, mark books.Mark) {
		f.Downloaded = mark
	})
	if err != nil {
		return err
	}

	if err := s.share(ctx, g, file, bank.Voided, noted.Voided, file.Voided, markVoid); err != nil {
		return err
	}

	if file.State != books.FileVoid {
		return nil
	}

	return s.withdraw(ctx, file)
}

func markVoid(file *books.BankFile, mark books.Mark) {
	file.State, file.Voided, file.Done = books.FileVoid, mark, false
}

func (s *Service) record(ctx context.Context, g *bank.Gateway, file *books.BankFile) error {
	archive, err := s.Books.BankFileContent(ctx, file.ID)
	if err != nil {
		return err
	}

	if err := g.Record.Add(file.ID, archive); err != nil {
		return err
	}

	return s.set(ctx, file, func(stored *books.BankFile) { stored.Recorded = true })
}

// share copies a fact to the side that lacks it. noted is whether the record has it, and mark is the books'.
func (s *Service) share(
	ctx context.Context, g *bank.Gateway, file *books.BankFile,
	fact bank.Fact, noted bool, mark books.Mark, take func(*books.BankFile, books.Mark),
) error {
	switch {
	case noted == !mark.IsZero():
		return nil
	case !noted:
		return g.Record.Note(file.ID, fact, mark)
	}

	mark, err := g.Record.Mark(file.ID, fact)
	if err != nil {
		return err
	}

	return s.set(ctx, file, func(stored *books.BankFile) { take(stored, mark) })
}

func (s *Service) withdraw(ctx context.Context, file *books.BankFile) error {
	if file.Done {
		return nil
	}

	// Until the bank has reported, a debit that is paid is only presumed so.
	statuses := []installment.AttemptStatus{installment.AttemptPending, installment.AttemptUnknown}
	if !file.Reported {
		statuses = append(statuses, installment.AttemptSucceeded)
	}

	err := s.tellDebits(ctx, file.ID, func(reference string) runtime.Message { return protocol.Withdraw{Reference: reference} }, statuses...)
	if err != nil || s.Ops.Now().Sub(file.Sealed.At) < lateAsks {
		return err
	}

	return s.set(ctx, file, done)
}

// tellDebits sends a message for each of a file's debits that has one of the statuses.
func (s *Service) tellDebits(
	ctx context.Context, id string, message func(reference string) runtime.Message, statuses ...installment.AttemptStatus,
) error {
	for after := 0; ; {
		debits, err := s.Books.BankDebitsOfFile(ctx, id, after, asksAtOnce, statuses...)
		if err != nil || len(debits) == 0 {
			return err
		}

		letters := make([]letter, len(debits))
		for index, debit := range debits {
			to := protocol.Billing(installment.PayerIDOf(debit.Payer), debit.Installment)
			letters[index], after = letter{to, message(debit.Reference)}, debit.Serial
		}

		if _, err := ask[protocol.Outcome](ctx, s, letters); err != nil {
			return err
		}
	}
}
