package bankfiles

import (
	"cmp"
	"context"
	"slices"

	"github.com/tranche-billing/tranche/actors/protocol"
	"github.com/tranche-billing/tranche/domain/calendar"
	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/gateway/bank"
	"github.com/tranche-billing/tranche/internal/ops"
	"github.com/tranche-billing/tranche/persistence/books"
)

const (
	// maxDebits bounds a file. What is beyond it stays ready for the next.
	maxDebits = 500_000
	// outlookAsks is how many candidates an outlook asks.
	outlookAsks = 2000
)

type candidate struct {
	ID    installment.ID
	Payer installment.PayerID
}

// candidates are the gateway's installments that are to be tried by the end of that day, by id.
// Each one's actor has the last word.
func (s *Service) candidates(ctx context.Context, g *bank.Gateway, through calendar.Date) (all []candidate, _ error) {
	for partition := range protocol.Partitions {
		lane := protocol.ReadDue{
			Partition: partition, Gateway: g.Name, Now: through.AddDays(1).At(0, g.Zone).Add(-1), Limit: 4 * asksAtOnce,
		}

		for more := true; more; {
			page, err := s.Books.Due(ctx, lane)
			if err != nil {
				return nil, err
			}

			for _, due := range page.Due {
				all = append(all, candidate{due.ID, due.Payer})
			}

			if more = len(page.Due) == lane.Limit; more {
				lane.After = page.Due[lane.Limit-1]
			}
		}
	}

	slices.SortFunc(all, func(a, b candidate) int { return cmp.Compare(a.ID, b.ID) })

	return slices.Compact(all), nil
}

// present sends each candidate the message, with the next serial, and hands over the debits of those that are ready.
func (s *Service) present(
	ctx context.Context, candidates []candidate, message protocol.Present,
	take func(ctx context.Context, serial int, debit *installment.FiledDebit) error,
) error {
	for some := range slices.Chunk(candidates, asksAtOnce) {
		letters, first := make([]letter, len(some)), message.Serial+1

		for index, due := range some {
			message.Serial++
			letters[index] = letter{protocol.Billing(due.Payer, due.ID), message}
		}

		answers, err := ask[protocol.Presented](ctx, s, letters)

		for index := 0; index < len(answers) && err == nil; index++ {
			if debit := answers[index].Debit; debit != nil {
				err = take(ctx, first+index, debit)
			}
		}

		if err != nil {
			return err
		}
	}

	return nil
}

// gather fills a file that has only its id, its dates and the serial to count on from.
func (s *Service) gather(
	ctx context.Context, g *bank.Gateway, file books.BankFile, candidates []candidate, dryRun bool,
) (*bank.Draft, error) {
	draft := g.Draft(file, len(candidates))

	return draft, s.present(ctx, candidates, protocol.Present{
		Filing: installment.Filing{Gateway: g.Name, On: file.CollectOn}, File: file.ID, Serial: file.LastSerial, DryRun: dryRun,
		Until: file.Sealed.At.Add(lateAsks / 2),
	}, draft.Add)
}

// blank is the file that would be begun now.
func (s *Service) blank(g *bank.Gateway) books.BankFile {
	now := s.Ops.Now()

	return books.BankFile{
		Gateway: g.Name, State: books.FileGathering, Currency: g.Method.Currency(), CollectOn: g.CollectOn(now),
		Sealed: books.Mark{At: now},
	}
}

// preview shows a draft that is not to be sealed.
func (s *Service) preview(draft *bank.Draft) File {
	file := s.show(draft.File)
	file.Status, file.Sealed, file.DryRun, file.Fingerprint = Ready, books.Mark{}, true, draft.Fingerprint()

	return file
}

// Outlook is what a gateway's next file would hold.
type Outlook struct {
	File
	// Debits are the first few.
	Debits []Debit
	// Waiting are due, and kept out by a notice, a block or their turn. Unasked are the rest of a long queue.
	Waiting, Unasked int
	// Obstacle is why no file can be made now, if none can. Disagrees is true if that is the record.
	Obstacle  string
	Disagrees bool
}

// Outlook changes nothing.
func (s *Service) Outlook(ctx context.Context, g *bank.Gateway) (Outlook, error) {
	return ops.Read(ctx, func() (outlook Outlook, _ error) {
		standing, err := g.Compare(ctx)
		if err != nil {
			return outlook, err
		}

		file := s.blank(g)

		candidates, err := s.candidates(ctx, g, file.CollectOn)
		if err != nil {
			return outlook, err
		}

		asked := min(len(candidates), outlookAsks)
		draft, err := s.gather(ctx, g, file, candidates[:asked], true)
		outlook.Waiting = asked - draft.File.Count

		if err == nil {
			outlook.Unasked, err = s.rehearseOccurrences(ctx, g, draft, outlookAsks-asked)
		}

		outlook.Unasked += len(candidates) - asked
		outlook.File, outlook.Disagrees = s.preview(draft), !standing.Agrees()

		for _, entry := range draft.First {
			outlook.Debits = append(outlook.Debits, debitOf(entry))
		}

		err = cmp.Or(s.obstacle(ctx, g, standing), err)
		if class, _ := ops.Classify(err); class == ops.Conflict || class == ops.Unavailable {
			outlook.Obstacle, err = err.Error(), nil
		}

		return outlook, err
	})
}
