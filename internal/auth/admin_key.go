package auth

import (
	"context"
	"errors"
	"strings"
	"unicode"

	"gorm.io/gorm"

	"github.com/tranche-billing/tranche/persistence"
)

const (
	adminKeyVariable = "TRANCHE_ADMIN_KEY"
	startUp          = "start-up"

	// firstKeyID is fixed, so that of several nodes that start together only one makes the key.
	firstKeyID = keyIDPrefix + "first"
)

// EnsureAdminKey runs at every start. A key from the environment becomes an admin key, in place of
// the one that the environment gave before; if a person has revoked it, it stays revoked.
// Without one, a store that has never had a key gets one, whose secret is returned this once.
func (s *Service) EnsureAdminKey(ctx context.Context, fromEnvironment string) (made string, err error) {
	if secret := strings.TrimSpace(fromEnvironment); secret != "" {
		return "", s.adoptAdminKey(ctx, secret)
	}

	var keys int64
	if err := s.db.Read(ctx).Model(&keyRow{}).Count(&keys).Error; err != nil || keys > 0 {
		return "", err
	}

	row, secret := s.newKey(firstKeyID, "First admin key", Admin)
	switch err := s.insertKey(ctx, row, startUp, ""); {
	case errors.Is(err, persistence.ErrDuplicate):
		return "", nil
	case err != nil:
		return "", err
	}

	return secret, nil
}

func (s *Service) adoptAdminKey(ctx context.Context, secret string) error {
	if strings.ContainsFunc(secret, unicode.IsControl) {
		return errors.New(adminKeyVariable + " must be one line of text")
	}

	err := s.db.Write(ctx, func(ctx context.Context, tx *gorm.DB) error {
		if err := s.enableAdminKey(ctx, tx, digest(secret)); err != nil {
			return err
		}

		return s.replaceAdminKeys(ctx, tx, digest(secret))
	})
	if errors.Is(err, persistence.ErrDuplicate) {
		return nil // another node has just adopted the same key
	}

	return err
}

func (s *Service) enableAdminKey(ctx context.Context, tx *gorm.DB, keyDigest string) error {
	row, err := lock[keyRow](s, tx, "digest = ?", keyDigest)
	if errors.Is(err, ErrNotFound) {
		return s.insertKey(ctx, keyRow{
			ID:              newID(keyIDPrefix),
			Digest:          keyDigest,
			Name:            adminKeyVariable,
			Role:            Admin,
			FromEnvironment: true,
			CreatedAt:       s.now().UnixMicro(),
		}, startUp, "")
	}
	if err != nil {
		return err
	}

	if row.Role != Admin {
		return errors.New(adminKeyVariable + " is already the secret of a key that is not an admin's: set another")
	}
	if !row.Replaced {
		return nil
	}

	before := row.key()
	row.RevokedAt, row.Replaced = 0, false
	if err := tx.Save(&row).Error; err != nil {
		return err
	}

	return record(ctx, s, change[Key]{startUp, "key.restore", row.ID, adminKeyVariable + " was set back", &before, new(row.key())})
}

// replaceAdminKeys revokes every key from the environment but one.
func (s *Service) replaceAdminKeys(ctx context.Context, tx *gorm.DB, keptDigest string) error {
	var rows []keyRow
	if err := tx.Where("from_environment AND revoked_at = 0 AND digest <> ?", keptDigest).Find(&rows).Error; err != nil {
		return err
	}

	for _, row := range rows {
		before := row.key()
		row.RevokedAt, row.Replaced = s.now().UnixMicro(), true
		if err := tx.Save(&row).Error; err != nil {
			return err
		}

		err := record(ctx, s, change[Key]{startUp, "key.revoke", row.ID, adminKeyVariable + " was changed", &before, new(row.key())})
		if err != nil {
			return err
		}
	}

	return nil
}
