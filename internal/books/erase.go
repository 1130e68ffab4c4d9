package books

import (
	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/domain/installment"
	"github.com/tranche-billing/tranche/internal/protocol"
)

// noticeErasure takes a payer's change. Before may be nil.
func (b *batch) noticeErasure(before, after *installment.Payer) {
	if before != nil && !after.ErasedAt.Equal(before.ErasedAt) && !after.ErasedAt.IsZero() {
		b.erased = append(b.erased, after.ID)
	}
}

// erase removes the personal details that stand outside a payer's own row. It runs after the
// receipts are inserted, since the answer to an erasure holds what was erased.
func (b *batch) erase(tx *gorm.DB) error {
	if len(b.erased) == 0 {
		return nil
	}

	receipts, err := find[receiptRow](tx, "payer_id", b.erased)
	if err != nil {
		return err
	}

	for _, receipt := range receipts {
		if err := scrub(tx, receipt); err != nil {
			return err
		}
	}

	return tx.Delete(&noteRow{}, "payer_id IN ?", b.erased).Error
}

// scrub keeps the receipt, so that a repeat of its request does not bring the details back.
func scrub(tx *gorm.DB, receipt receiptRow) error {
	var outcome protocol.Outcome
	if err := unpack(string(receipt.Answer), &outcome); err != nil {
		return err
	}

	for _, payer := range []*installment.Payer{outcome.Before.Payer, outcome.After.Payer} {
		if payer != nil {
			payer.Name, payer.Email = "", ""
		}
	}

	return tx.Model(&receiptRow{}).Where("key_hash = ?", receipt.KeyHash).Update("answer", []byte(pack(outcome))).Error
}
